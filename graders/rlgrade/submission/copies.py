"""Choosing among the files that could be one part, and noting those that were passed over."""

import codecs
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from rlgrade.common.text import listing
from rlgrade.submission.archives import MB, File, Refused
from rlgrade.submission.filenames import BACKUP, OTHER_ARCHIVES, module_of

MAX_FILE_BYTES = 1 * MB  # A solution has about 5 kB a file.
MAX_COPIES = 20  # Of one part. Those nearest the top are compared.
MAX_NAMED = 4  # Files in one message.
ARCHIVES = (".zip", *OTHER_ARCHIVES)
CODE = (".py", ".ipynb", ".txt", "")


class Choice(NamedTuple):
    """The file that is graded as a part."""

    file: File
    content: bytes
    is_stub: bool
    other_versions: list[str]  # The copies that hold other work.
    notes: list[str]


def copies_of(files: list[File], modules: list[str]) -> dict[str, list[File]]:
    """Find the files that could be each of these modules."""
    copies = defaultdict(list)
    for file in files:
        if module := module_of(file.name, modules):
            copies[module].append(file)
    return dict(copies)


def choose_copy(part: str, stubs: set[str], copies: list[File]) -> Choice:
    """Prefer work to the untouched stub, then what is not a backup, then the topmost."""
    untouched, texts = {b"", *(essence(stub.encode()) for stub in stubs)}, _texts(copies)

    def rank(file: File) -> tuple[bool, int, int]:
        return texts[file] in untouched, backups_around(file), len(file.path)

    best = min(texts, key=lambda file: (rank(file), file.name != f"{part}.py"))
    content = best.read(MAX_FILE_BYTES)
    differing = [file for file in texts if texts[file] != texts[best]]
    work = [file for file in differing if texts[file] not in untouched]
    if rivals := [file for file in work if rank(file) == rank(best)]:
        raise Refused(
            f"{listing([best, *rivals], MAX_NAMED)} differ, and each could be your {part}.py. Keep"
            " only one."
        )
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Refused(f"{best} is saved as UTF-16, which Python cannot run. Save it as UTF-8.")
    deeper = [file for file in differing if rank(file)[:2] == rank(best)[:2]]
    notes = [f"{best} was graded, not {listing(deeper, MAX_NAMED)}."] if deeper else []
    return Choice(best, content, texts[best] in untouched, list(map(str, work)), notes)


def backups_around(file: File) -> int:
    """Count the folders on a file's path that are named like backups."""
    return sum(bool(BACKUP.search(name)) for name in file.folder)


def likely_work(
    part: str, is_stub: bool, contents: dict[str, bytes], unused: list[File]
) -> list[str]:
    """List archives, code that is named after a part and, if the part is a stub, any other code."""
    graded_names = {path.rpartition("/")[2] for path in contents}
    found = []
    for file in unused:
        name = file.name.lower()
        is_code = Path(name).suffix in CODE and not name.startswith("test")
        is_unread = name.endswith((".py", ".ipynb")) and file.name not in graded_names
        if name.endswith(ARCHIVES) or (
            is_code and (part.lower() in name or (is_stub and is_unread))
        ):
            found.append(str(file))
    return found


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


def is_edited(file: File, original: bytes) -> bool:
    try:
        return essence(file.read(MAX_FILE_BYTES)) != essence(original)
    except Refused:
        return False
