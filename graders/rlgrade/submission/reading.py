"""A submission, as the grader holds it, and how it is found among what a student sent."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from rlgrade.submission.archives import MB, File, Refused, disk_file, list_folder, list_zip
from rlgrade.submission.copies import (
    MAX_FILE_BYTES,
    choose_copy,
    essence,
    is_edited_core,
    likely_work,
    other_versions,
    some_of,
)
from rlgrade.common.errors import CommandError
from rlgrade.submission.filenames import (
    BACKUP,
    MAX_NAME,
    OTHER_ARCHIVES,
    is_zip,
    module_of,
    without_marks,
    without_prefix,
)
from rlgrade.common.locations import PARTS

MAX_HELPERS = 200
MAX_HELPER_BYTES = 10 * MB
MAX_ZIPS = 5

DATA = tuple(".cfg .csv .dat .ini .json .npy .npz .pkl .pt .pth .toml .tsv .txt .yaml .yml".split())
# Paths that any disk can hold. Folders have no dot, so none has the name of a file.
PORTABLE = re.compile(r"(?:[\w -]{1,60}/){0,8}[\w (),+.-]{1,60}")
TAKEN = sys.stdlib_module_names | {"numpy", "torch", "rlgrade"}


@dataclass(frozen=True)
class Submission:
    """The files that a worker gets, under the names by which they import each other."""

    files: dict[str, bytes]  # Such as "envs.py" or "helpers/maths.py". Never core.py.
    problems: dict[str, str] = field(default_factory=dict)  # Why a part's file is not there.
    notes: list[str] = field(default_factory=list)  # For the top of the report.
    folder: Path | None = None  # Where the parts lie, if they came from a folder.
    # For a part, files that were not graded but may hold the work that was meant.
    passed_over: dict[str, list[str]] = field(default_factory=dict)


def read_submission(path: Path) -> Submission:
    """Read a folder, a zip or a single file. A student's fault ends up in `problems`."""
    try:
        return assemble(list_folder(path) if path.is_dir() else [disk_file(path)])
    except Refused as error:
        return refusal(str(error))
    except OSError as error:
        raise CommandError(f"Cannot read {error.filename or path}: {error.strerror}") from None


def refusal(cause: str) -> Submission:
    """Return a submission of which nothing can be graded."""
    return Submission({}, dict.fromkeys(PARTS, cause), [cause])


def assemble(listed: Iterable[File]) -> Submission:
    """Pick the parts and their helpers from all that was sent."""
    with ExitStack() as stack:
        files, refused = _open_zips(listed, stack)
        notes = list(refused.values())
        copies = _copies(files)
        if not copies.keys() & PARTS.keys():
            return refusal(notes[0] if notes else _why_no_parts(files))
        contents, problems, chosen = {}, {}, {}
        for part in PARTS:
            try:
                if part not in copies:
                    raise Refused(_why_missing(part, files))
                chosen[part], contents[f"{part}.py"] = choose_copy(part, copies[part], notes)
            except Refused as error:
                problems[part] = str(error)
        if not chosen:
            return Submission({}, problems, notes)

        home = Counter(file.folder for file in chosen.values()).most_common(1)[0][0]
        for part, file in chosen.items():
            if file.folder != home or without_prefix(file.name) != f"{part}.py":
                notes.append(f"{file} was read as {part}.py.")
        if any(file.folder == home and is_edited_core(file) for file in copies.get("core", [])):
            notes.append("Your core.py differs from the course's. The course's own was used.")
        prefixed = any(without_prefix(file.name) != file.name for file in chosen.values())
        others = [file for file in files if file not in chosen.values()]
        contents |= _read_helpers(_helpers(others, home, prefixed), notes)
        disk = next(file.disk for file in chosen.values() if file.folder == home)
        unused = [file for file in [*others, *refused] if not module_of(file.name)]
        passed_over = {
            part: other_versions(part, contents[f"{part}.py"], copies[part])
            + likely_work(part, contents, unused)
            for part in chosen
        }
        return Submission(contents, problems, notes, disk and disk.parent, passed_over)


def _open_zips(listed: Iterable[File], stack: ExitStack) -> tuple[list[File], dict[File, str]]:
    """Look into zips, and zips in zips, while a part is still missing. Say which were refused."""
    files, refusals = _in_order(listed), {}
    for _ in range(MAX_ZIPS):
        zips = [file for file in files if is_zip(file.name)]
        # Zips that lie side by side are rivals, so none of them may win by coming first.
        found = _copies(file for file in files if zips and len(file.path) <= len(zips[0].path))
        if not zips or found.keys() >= PARTS.keys():
            break
        files.remove(zips[0])
        try:
            files = _in_order(files + list_zip(zips[0], stack))
        except Refused as error:
            refusals[zips[0]] = str(error)
    return files, refusals


def _in_order(files: Iterable[File]) -> list[File]:
    usable = (file for file in files if len(file.name) <= MAX_NAME)
    return sorted(usable, key=lambda file: (len(file.path), file.path))


def _copies(files: Iterable[File]) -> dict[str, list[File]]:
    copies = defaultdict(list)
    for file in files:
        if module := module_of(file.name):
            copies[module].append(file)
    return dict(copies)


def _helpers(files: list[File], home: tuple[str, ...], prefixed: bool) -> dict[str, list[File]]:
    """Map each path that the parts could import or open to the files that could be meant."""
    exact: dict[str, list[File]] = defaultdict(list)
    renamed: dict[str, list[File]] = defaultdict(list)
    for file in files:
        folder = file.folder[len(home) :]
        if file.folder[: len(home)] != home or any(map(BACKUP.search, folder)):
            continue
        if module_of(f"{folder[0]}.py" if folder else file.name):
            continue  # It would take the place of a part.
        name = without_prefix(file.name) if prefixed else file.name
        original = without_marks(name)
        if original == name or not original.endswith(".py"):
            exact["/".join([*folder, name])].append(file)
        if original != name:
            renamed["/".join([*folder, original])].append(file)
    return {
        path: candidates
        for path, candidates in (renamed | exact).items()
        if PORTABLE.fullmatch(path) and (path.endswith(".py") or path.lower().endswith(DATA))
    }


def _read_helpers(helpers: dict[str, list[File]], notes: list[str]) -> dict[str, bytes]:
    taken = {name for name in TAKEN if {f"{name}.py", f"{name}/__init__.py"} & helpers.keys()}
    for name in sorted(taken):
        notes.append(f"`import {name}` gives the library of that name, not yours. Rename yours.")
    paths = [path for path in helpers if path.split("/")[0].removesuffix(".py") not in taken]
    paths.sort(key=lambda path: (not path.endswith(".py"), path.count("/"), path))
    contents: dict[str, bytes] = {}
    left_out, room = [], MAX_HELPER_BYTES
    for number, path in enumerate(paths):
        size = sum(file.size for file in helpers[path])
        if number >= MAX_HELPERS or size > min(room, MAX_FILE_BYTES):
            left_out.append(helpers[path][0])
            continue
        room -= size
        try:
            versions = [file.read(MAX_FILE_BYTES) for file in helpers[path]]
        except Refused as error:
            notes.append(str(error))
            continue
        if len(set(map(essence, versions))) == 1:
            contents[path] = versions[0]
        elif path.endswith(".py"):
            notes.append(f"{some_of(helpers[path])} differ, so none is your {path}. Keep only one.")
    if left_out:
        notes.append(
            f"Left out: {some_of(left_out)}. Helper and data files may have"
            f" {MAX_FILE_BYTES // MB} MB each and {MAX_HELPER_BYTES // MB} MB together, in"
            f" {MAX_HELPERS} files."
        )
    return contents


def _why_no_parts(files: list[File]) -> str:
    for file in files:
        if file.name.lower().endswith(OTHER_ARCHIVES):
            return f"{file} is a kind of archive that cannot be opened here. Hand in a .zip."
    for file in files:
        if file.name.lower().endswith(".ipynb"):
            return f"{file} is a notebook. Put your code in the handout's .py files instead."
    if not files:
        return "The submission holds no files."
    return f"The submission holds none of the handout's .py files, only {some_of(files)}."


def _why_missing(part: str, files: list[File]) -> str:
    for file in files:
        name = file.name.lower()
        if name.endswith(".ipynb") and part in name:
            return f"{part}.py is missing, and {file} is a notebook. Put your code in {part}.py."
        if name.endswith(".py") and part in name and not name.startswith("test"):
            return f"{part}.py is missing. If {file} is meant, rename it."
    return f"{part}.py is missing."
