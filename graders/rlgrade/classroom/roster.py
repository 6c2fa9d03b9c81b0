"""Brings the class's list of submissions and students up to date, before any grading."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rlgrade.classroom import store
from rlgrade.classroom.entries import Entry, Student
from rlgrade.classroom.exports.opening import Export
from rlgrade.classroom.exports.tree import Reader
from rlgrade.classroom.merge import merge
from rlgrade.classroom.record import Record
from rlgrade.classroom.sites.matching import match_entries, match_kept, refuse_clashes
from rlgrade.classroom.sites.worksheet import Worksheet
from rlgrade.classroom.summary import say_list
from rlgrade.common.errors import CommandError
from rlgrade.common.outputs import digest
from rlgrade.key.cache import assignment_digest
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings


def add_export(
    record: Record,
    export: Export,
    sheet: Worksheet | None,
    assignment: Assignment,
    settings: Settings,
    force: bool,
) -> list[Student]:
    """Return those whose submission was left out, since it may be older than the class's."""
    new = export.entries
    record.wrappers = sorted({*record.wrappers, *export.wrappers})
    # Rows that came of reading this very export in the wrong format are nobody's.
    misread = (new[0].source, export.mistaken_for)
    held = [entry for entry in record.entries if (entry.source, entry.format) != misread]
    if sheet:
        held = match_kept(sheet, held)
        if export.format == "moodle":
            new = match_entries(sheet, new)
    if not force:
        new = refuse_clashes(held, new)
    merged = merge(held, list(_all_inspected(new, held, assignment, settings)), force)
    record.entries = merged.entries
    say_list(
        "Skipped, as the class has a later submission or this has no upload (--replace takes it):",
        [student.label for student in merged.outdated],
    )

    if sheet:
        enrolled = [replace(row.student, late="") for row in sheet.rows]
    else:
        enrolled = [Student(name, user) for user, name in record.gradebook.names.items()]
    present = {
        student.id
        for entry in record.entries
        if entry.format == ("moodle" if sheet else "canvas") and not entry.unmatched
        for student in entry.students
    }
    by_id = {student.id: student for student in [*record.absent, *enrolled]}
    record.absent = [student for student in by_id.values() if student.id not in present]
    return merged.undated


def _all_inspected(
    new: list[Entry], held: list[Entry], assignment: Assignment, settings: Settings
) -> Iterator[Entry]:
    """Finding the code in a notebook is slow, so what has been read before is not read again."""
    known = {entry.sent: entry for entry in held if entry.sent}
    read_by = [assignment_digest(assignment.manifest), *settings.points, *settings.skip]
    for entry in new:
        files = entry.read.digest() if isinstance(entry.read, Reader) else ""
        sent = digest(f"{files} {read_by}".encode()) if files else ""
        if entry.is_refused:
            yield entry
        elif old := known.get(sent):
            yield replace(
                entry, digest=old.digest, unread=old.unread, problems=old.problems, sent=sent
            )
        else:
            yield _inspected(entry, settings, sent)


def _inspected(entry: Entry, settings: Settings, sent: str) -> Entry:
    """Read an entry's files once, for their digest. One that cannot be read gets no grade."""
    assert entry.read
    try:
        submission = entry.read()
    except CommandError as error:
        return replace(entry, fault=error.message)
    problems = [why for part, why in submission.problems.items() if part in settings.points]
    return replace(
        entry,
        digest=store.digest_of(submission),
        unread=store.digest_of_unread(submission),
        problems=tuple(dict.fromkeys(problems)),
        sent=sent,
    )


def drop_rows(record: Record, names: Sequence[str]) -> None:
    """Take rows that the export lacks out of the class, each by its name or its id."""
    present = {(student.name, student.id) for student in record.students}
    record.dropped = [each for each in record.dropped if (each.name, each.id) not in present]
    for name in names:
        rows = [student for entry in record.entries if entry.is_kept for student in entry.students]
        found = [each for each in [*rows, *record.absent] if name in (each.name, each.id)]
        if not found:
            if any(name in (each.name, each.id) for each in record.dropped):
                continue
            raise CommandError(
                f"--drop {name!r}: no row that this export lacks has that name or id."
            )
        if len(found) > 1:
            raise CommandError(f"--drop {name!r}: {len(found)} rows have that name or id.")
        entries = [
            replace(entry, students=tuple(each for each in entry.students if each is not found[0]))
            for entry in record.entries
        ]
        record.entries = [entry for entry in entries if entry.students]
        record.absent = [each for each in record.absent if each is not found[0]]
        record.dropped.append(Student(found[0].name, found[0].id))
