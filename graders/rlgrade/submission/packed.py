"""The zip that `rlgrade pack` writes: what goes into it, and how it is known again."""

import re

from rlgrade.common import outputs
from rlgrade.spec.assignment import Assignment
from rlgrade.submission import imports
from rlgrade.submission.archives import MB, File, Refused
from rlgrade.submission.filenames import is_zip
from rlgrade.submission.source import has_syntax_error
from rlgrade.submission.stubs import stubs_of

# The zip's comment, with which it ends: the parts that it has work on, and the seal.
LABEL = re.compile(rb"parts=(?P<parts>[\w,]+); " + outputs.SEAL.pattern + rb"\Z")
MAX_COMMENT = 4000
MAX_PACKED_BYTES = 30 * MB  # Well over what the limits on helpers and code allow.
NOT_DATA = ("requirements.txt", "pytest.ini")  # Every handout has these.
# Code with one of these may load a file that no import statement names.
HIDDEN_IMPORT = re.compile(
    rb"importlib|__import__|runpy|pkgutil|pickle|torch\.load|\bsys\.path\b|addsitedir"
    rb"|\bfrom sys import\b|\bimport sys as\b|(?<![\w.])(?:exec|eval)\s*\("
)


def label_for(parts: set[str]) -> str:
    return f"parts={','.join(sorted(parts))}; "


def parts_packed(data: bytes) -> set[str]:
    """Find the parts that a zip has work on, if `pack` wrote it and it has not changed since."""
    label = LABEL.search(data[-MAX_COMMENT:])
    return set(label["parts"].decode().split(",")) if label and outputs.is_intact(data) else set()


def is_packed(data: bytes) -> bool:
    return bool(parts_packed(data))


def parts_in_zip(file: File) -> set[str]:
    """Do as `parts_packed` for any file of a submission."""
    try:
        return parts_packed(file.read(MAX_PACKED_BYTES)) if is_zip(file.name) else set()
    except Refused:
        return set()


def is_leftover(packed: set[str], started: set[str], missing: set[str]) -> bool:
    """Tell whether a zip with work on the `packed` parts only repeats the files around it.

    A few parts may have gone `missing` since. If most have, the zip is the submission, and the
    files around it are corrections.
    """
    lacking = packed - started
    return lacking <= missing and len(lacking) < len(packed) / 2


def started_parts(files: dict[str, bytes], assignment: Assignment) -> set[str]:
    """Find the parts that hold more than the handout's stubs."""
    stubs = stubs_of(assignment)
    sources = {part: files.get(f"{part}.py", b"") for part in assignment.parts}
    return {
        part
        for part, source in sources.items()
        if stubs.written_in(part, source) or has_syntax_error(source)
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
