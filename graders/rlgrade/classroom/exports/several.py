"""Tells an export from one student's work, which may also have several folders or notebooks."""

from pathlib import Path

from rlgrade.classroom.entries import Entry
from rlgrade.classroom.exports.levels import may_be_student
from rlgrade.classroom.exports.opening import Export, open_export
from rlgrade.common.errors import CommandError
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.packed import started_parts


def owners_if_export(path: Path, assignment: Assignment) -> list[str]:
    """Name those whose submissions an export holds. Anything else gives an empty list."""
    try:
        with open_export(path, assignment) as export:
            is_export = _holds_several(export, assignment)
            return [entry.label for entry in export.entries] if is_export else []
    except CommandError:  # It cannot be read as an export.
        return []


def _holds_several(export: Export, assignment: Assignment) -> bool:
    def work(entry: Entry) -> set[str]:
        assert entry.read
        return started_parts(entry.read().files, assignment)

    if export.format == "gradescope":
        return True
    if len(export.entries) == 1:
        return False
    if export.format != "plain":
        return any(map(work, export.entries))
    # One student may spread the parts over folders. Two have each written the same part.
    written: set[str] = set()
    for entry in export.entries:
        parts = work(entry) if may_be_student(entry.label, assignment) else set()
        if parts & written:
            return True
        written |= parts
    return False
