"""Finding the modules and data files that a student sent along with the parts."""

import re
import sys
from collections import defaultdict
from collections.abc import Collection

from rlgrade.common.text import listing
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.archives import MB, File, Refused
from rlgrade.submission.copies import MAX_FILE_BYTES, MAX_NAMED, essence
from rlgrade.submission.filenames import BACKUP, module_of, without_marks, without_prefix

LENT = "_lent_"  # Starts the name of each file that the grader adds, and so of no helper.
MAX_HELPERS = 200
MAX_HELPER_BYTES = 10 * MB

DATA = tuple(".cfg .csv .dat .ini .json .npy .npz .pkl .pt .pth .toml .tsv .txt .yaml .yml".split())
# Paths that any disk can hold. Folders have no dot, so none has the name of a file.
PORTABLE = re.compile(r"(?:[\w -]{1,60}/){0,8}[\w (),+.-]{1,60}")
TAKEN = sys.stdlib_module_names | {"numpy", "rlgrade"}


def helpers_among(
    files: list[File], assignment: Assignment, home: tuple[str, ...] = (), prefixed: bool = False
) -> tuple[dict[str, bytes], list[str]]:
    """Return the contents of the helpers in and below `home`, and notes on those left out."""
    modules = [*assignment.parts, *assignment.manifest.given_modules]
    return _read(_find(files, home, prefixed, modules), assignment.outline.libraries)


def _find(
    files: list[File], home: tuple[str, ...], prefixed: bool, modules: Collection[str]
) -> dict[str, list[File]]:
    """Map each path that the parts could import or open to the files that could be meant."""
    exact: dict[str, list[File]] = defaultdict(list)
    renamed: dict[str, list[File]] = defaultdict(list)
    for file in files:
        folder = file.folder[len(home) :]
        if file.folder[: len(home)] != home or any(map(BACKUP.search, folder)):
            continue
        if module_of(f"{folder[0]}.py" if folder else file.name, modules):
            continue  # It would take the place of a part, or of a given module.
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
        if not path.startswith(LENT)
    }


def _read(
    helpers: dict[str, list[File]], libraries: frozenset[str]
) -> tuple[dict[str, bytes], list[str]]:
    notes = []
    taken = {
        name for name in TAKEN | libraries if {f"{name}.py", f"{name}/__init__.py"} & helpers.keys()
    }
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
            notes.append(
                f"{listing(helpers[path], MAX_NAMED)} differ, so none is your {path}."
                " Keep only one."
            )
    if left_out:
        notes.append(
            f"Left out: {listing(left_out, MAX_NAMED)}. Helper and data files may have"
            f" {MAX_FILE_BYTES // MB} MB each and {MAX_HELPER_BYTES // MB} MB together, in"
            f" {MAX_HELPERS} files."
        )
    return contents, notes
