"""The zip that `rlgrade pack` writes: what goes into it, and how it is known again."""

import re

from rlgrade.common import outputs
from rlgrade.spec.assignment import Assignment
from rlgrade.submission import imports
from rlgrade.submission.copies import essence

LABEL = "A submission, "  # Starts the zip's comment, which the seal ends.
NOT_DATA = ("requirements.txt", "pytest.ini")  # Every handout has these.
# Code with one of these may load a file that no import statement names.
HIDDEN_IMPORT = re.compile(
    rb"importlib|__import__|runpy|pkgutil|pickle|torch\.load|\bsys\.path\b|addsitedir"
    rb"|\bfrom sys import\b|\bimport sys as\b|(?<![\w.])(?:exec|eval)\s*\("
)


def is_packed(data: bytes) -> bool:
    """Tell whether this is a zip that `rlgrade pack` wrote, and that has not changed since."""
    comment = data[-len(LABEL + outputs.BLANK_SEAL) :]
    return comment.startswith(LABEL.encode()) and outputs.is_intact(data)


def started_parts(files: dict[str, bytes], assignment: Assignment) -> set[str]:
    """Find the parts whose files hold more than the handout's stub."""
    return {
        part
        for part, stub in assignment.outline.stubs.items()
        if essence(files.get(f"{part}.py", b"")) not in (b"", essence(stub.encode()))
    }


def unread(files: dict[str, bytes], parts: list[str]) -> set[str]:
    """Find those of a submission's files that the grading of these parts has no use for."""
    modules = {module for part in parts for module in imports.imported(files, part)}
    code = {path for path in files if path.endswith(".py")}
    scripts = {path for path in code if imports.top_module_at(path) not in modules}
    if any(map(HIDDEN_IMPORT.search, imports.sources(files, modules))):
        scripts = set(filter(is_test, scripts))
    return scripts.union(NOT_DATA)


def is_test(path: str) -> bool:
    return path.rpartition("/")[2].startswith(("test_", "conftest."))
