"""The real command on tests/engine/tiny, the small assignment that the engine's tests use."""

import shutil
from pathlib import Path

import support
from rlgrade.key.opening import open_assignment

TINY = support.ROOT / "tests" / "engine" / "tiny"
REFERENCE = TINY / "reference"


def assignment():
    return open_assignment(TINY)


def rlgrade(command, *args, **options):
    return support.rlgrade(command, "--assignment", TINY, *args, **options)


def graded(folder, *args, command="grade"):
    return support.graded(folder, "--assignment", TINY, *args, command=command)


def right_copy(tmp_path, name="submission"):
    """Return a folder with a right solution in it."""
    return support.copy_of(REFERENCE, tmp_path, name)


def stubs(tmp_path, name="submission"):
    """Return a folder as a student first has it."""
    folder = right_copy(tmp_path, name)
    for part, stub in assignment().outline.stubs.items():
        (folder / f"{part}.py").write_text(stub, "utf-8")
    return folder


def own_assignment(tmp_path):
    """Return a copy of the whole assignment, to edit."""
    ignored = shutil.ignore_patterns("__pycache__")
    return Path(shutil.copytree(TINY, tmp_path / "assignment", ignore=ignored))
