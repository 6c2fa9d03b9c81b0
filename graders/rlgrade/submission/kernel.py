"""What is defined in a running notebook, as a submission."""

import contextlib
import os
import re
from dataclasses import replace
from pathlib import Path

from rlgrade.spec.assignment import Assignment
from rlgrade.submission.archives import File, Refused, disk_file, is_litter, list_folder
from rlgrade.submission.cells import Cell
from rlgrade.submission.copies import MAX_FILE_BYTES
from rlgrade.submission.helpers import helpers_among
from rlgrade.submission.notebook_files import notebooks_run_by, read_saved, with_run_notebooks
from rlgrade.submission.notebooks import Notebook
from rlgrade.submission.reading import Submission, with_cells
from rlgrade.submission.stubs import stubs_of


def read_kernel(cells: list[Cell], folder: Path, assignment: Assignment) -> Submission:
    """Take the cells in the order in which they ran, and the files in the kernel's folder."""
    stubs, on_disk = stubs_of(assignment), {}
    for path in folder.glob("*.py"):
        if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
            content = path.read_bytes()
            if path.stem not in assignment.parts or stubs.written_in(path.stem, content):
                on_disk[path.name] = content
    cut = Notebook(with_run_notebooks(cells, _run_notebooks(cells, folder)), stubs, on_disk).cut(
        assignment.parts
    )
    words = set(re.findall(r"\w+", b" ".join(cut.files.values()).decode(errors="replace")))
    helpers, notes = helpers_among(_files_near(folder, words), assignment)
    return with_cells(Submission(helpers, {}, notes, folder), cut)


def _run_notebooks(cells: list[Cell], folder: Path) -> dict[str, list[Cell]]:
    found = {}
    for name in set(notebooks_run_by(cells)):
        with contextlib.suppress(OSError, Refused):  # Then `%run` has failed too, and said why.
            found[name] = read_saved(disk_file(folder / name), f"{name}, ").cells
    return found


def _files_near(folder: Path, words: set[str]) -> list[File]:
    """List a folder's own files, and those of each folder in it that the code mentions.

    A kernel may run in a home folder or beside a mounted drive, which would take minutes to list.
    """
    files = []
    for path in folder.iterdir():
        if is_litter(path.name):
            continue
        if path.is_file():
            files.append(disk_file(path))
        elif path.is_dir() and path.name in words - {"rlgrade"} and not os.path.ismount(path):
            try:
                inside = list_folder(path, [])
            except Refused:
                continue
            files += [replace(file, path=(path.name, *file.path)) for file in inside]
    return files
