"""Choosing among the files that could be one part, and noting those that were passed over."""

import codecs
from pathlib import Path

from rlgrade.submission.archives import MB, File, Refused
from rlgrade.submission.filenames import BACKUP, OTHER_ARCHIVES
from rlgrade.common.locations import REFERENCE, TEMPLATE
from rlgrade.common.text import listing

MAX_FILE_BYTES = 1 * MB  # A solution has about 5 kB a file.
MAX_COPIES = 20  # Of one part. Those nearest the top are compared.
ARCHIVES = (".zip", *OTHER_ARCHIVES)
CODE = (".py", ".ipynb", ".txt", "")


def choose_copy(part: str, copies: list[File], notes: list[str]) -> tuple[File, bytes]:
    """Prefer work to the untouched template, then what is not a backup, then the topmost."""
    untouched, texts = _untouched(part), _texts(copies)

    def rank(file: File) -> tuple[bool, int, int]:
        backups = sum(bool(BACKUP.search(name)) for name in file.folder)
        return texts[file] in untouched, backups, len(file.path)

    best = min(texts, key=lambda file: (rank(file), file.name != f"{part}.py"))
    data = best.read(MAX_FILE_BYTES)
    differing = [file for file in texts if texts[file] != texts[best]]
    if rivals := [file for file in differing if rank(file) == rank(best) and not rank(file)[0]]:
        raise Refused(
            f"{some_of([best, *rivals])} differ, and each could be your {part}.py. Keep only one."
        )
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Refused(f"{best} is saved as UTF-16, which Python cannot run. Save it as UTF-8.")
    if deeper := [file for file in differing if rank(file)[:2] == rank(best)[:2]]:
        notes.append(f"{best} was graded, not {some_of(deeper)}.")
    return best, data


def other_versions(part: str, graded: bytes, copies: list[File]) -> list[str]:
    known = {essence(graded), *_untouched(part)}
    return [str(file) for file, text in _texts(copies).items() if text not in known]


def likely_work(part: str, contents: dict[str, bytes], unused: list[File]) -> list[str]:
    """List archives, code that is named after a part and, if the part is a stub, any other code."""
    is_stub = essence(contents[f"{part}.py"]) in _untouched(part)
    graded_names = {path.rpartition("/")[2] for path in contents}
    found = []
    for file in unused:
        name = file.name.lower()
        is_code = Path(name).suffix in CODE and not name.startswith("test")
        is_unread = name.endswith((".py", ".ipynb")) and file.name not in graded_names
        if name.endswith(ARCHIVES) or (is_code and (part in name or (is_stub and is_unread))):
            found.append(str(file))
    return found


def _untouched(part: str) -> set[bytes]:
    return {b"", _course_copy(TEMPLATE / f"{part}.py")}


def _texts(copies: list[File]) -> dict[File, bytes | None]:
    texts: dict[File, bytes | None] = {}
    for file in copies[:MAX_COPIES]:
        try:
            texts[file] = essence(file.read(MAX_FILE_BYTES))
        except Refused:
            texts[file] = None  # This matters only if it is the one.
    return texts


def essence(source: bytes) -> bytes:
    """Drop what an editor may change by merely saving the file."""
    lines = source.removeprefix(codecs.BOM_UTF8).splitlines()
    return b"\n".join(line.rstrip() for line in lines).strip()


def _course_copy(path: Path) -> bytes:
    return essence(path.read_bytes()) if path.exists() else b""


def is_edited_core(file: File) -> bool:
    try:
        return essence(file.read(MAX_FILE_BYTES)) != _course_copy(REFERENCE / "core.py")
    except Refused:
        return False


def some_of(files: list[File], most: int = 4) -> str:
    names = [str(file) for file in files[:most]]
    return listing(names + ([f"{len(files) - most:,} more"] if len(files) > most else []))
