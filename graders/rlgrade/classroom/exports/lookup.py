"""Finds one student's submission in an export, by what staff know them as."""

import difflib
import re
import shlex
import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import NamedTuple

from rlgrade.classroom.entries import Entry, Student
from rlgrade.classroom.exports.opening import Export
from rlgrade.classroom.record import Record
from rlgrade.common.errors import CommandError
from rlgrade.common.text import printable

MAX_LISTED = 12
NEAR = 0.75  # How alike a misspelt name is, at least, on difflib's scale.
OUTPUTS = (".json", ".html")  # The files that grade-class writes for each submission.
MOODLE_ADVICE = (
    "Moodle's export has no addresses, and of a team only the team's name. To use those in"
    " grades.csv, add --class with the folder that holds it."
)


class Row(NamedTuple):
    """A student, and their submission if they have one."""

    student: Student
    entry: Entry | None

    @property
    def file_name(self) -> str:
        """Their results file, without .json."""
        return (self.entry.results or self.entry.id) if self.entry else ""

    @property
    def description(self) -> str:
        student = self.student
        id = f"id {student.id}" if student.id not in ("", student.label) else ""
        details = ", ".join(filter(None, [id, student.email, student.group]))
        return " ".join(f"{student.label} ({details})".removesuffix(" ()").split())


def find_student(wanted: str, export: Export, record: Record | None = None) -> Row:
    """Return the row of the only submission that fits. Otherwise raise, and list what may be meant.

    The class's `record` knows the students of whom the export has only a team or a number.
    """
    rows = _rows(export, record or Record())
    found = _fitting(wanted, rows)
    if not found:
        raise CommandError(_nobody(wanted, rows, export.format == "moodle" and not record))
    if not _share_a_submission(found):
        raise CommandError(
            f"{wanted!r} fits more than one student. Choose one:\n{_choices(found, rows)}"
        )
    row = found[0]
    if row.entry and len(found) > 1:  # A whole group was asked for.
        row = Row(Student(row.entry.label, group=row.student.group), row.entry)
    who, entry = printable(row.description), row.entry
    if not entry:
        raise CommandError(f"{who} handed nothing in.")
    if entry.is_kept:
        source = f" It came from {printable(entry.source)}." if entry.source else ""
        raise CommandError(f"The class's submission of {who} is not in this export.{source}")
    if entry.is_refused:
        raise CommandError(f"grade-class would refuse this one too: {printable(entry.fault)}")
    return row


def _rows(export: Export, record: Record) -> list[Row]:
    """List the export's students as the class knows them, and then the rest of the class."""
    entries = {(entry.format, entry.id): entry for entry in export.entries}
    others = []
    for known in record.entries:
        if entry := entries.get((known.format, known.id)):
            is_team = known.format == "moodle" and known.folder == entry.folder
            students = known.students if is_team else entry.students
            entries[known.format, known.id] = replace(
                entry, students=students, results=known.results
            )
        else:
            others.append(known)
    rows = [Row(student, entry) for entry in entries.values() for student in entry.students]
    listed = {(row.student.name, row.student.id) for row in rows}
    rows += [
        Row(student, entry)
        for entry in others
        for student in entry.students
        if (student.name, student.id) not in listed
    ]
    return rows + [Row(student, None) for student in record.absent]


def _fitting(wanted: str, rows: list[Row]) -> list[Row]:
    """Go by a file's name, or else an id or an address, or else a name in any spelling."""
    wanted = wanted.strip()
    path = PureWindowsPath(wanted)  # It takes either kind of slash.
    results = path.stem.partition("+")[0]  # A group's pages add + and the member to its name.
    if path.suffix in OUTPUTS and (found := [row for row in rows if row.file_name == results]):
        return found
    exact = [
        row
        for row in rows
        if wanted == row.student.id or wanted.casefold() == row.student.email.casefold()
    ]
    if wanted and exact:
        return exact
    spellings = _spellings(wanted)
    return [row for row in rows if not spellings.isdisjoint(_names(row))]


def _names(row: Row) -> set[str]:
    student = row.student
    names = [student.name, student.id, student.group, row.file_name]
    if row.entry:
        names += [row.entry.id, row.entry.folder.name, row.entry.folder.folder_name]
    return {"".join(_words(name)) for name in names if name} - {""}


def _spellings(name: str) -> set[str]:
    """Join a name's words from each one on, since Canvas writes Ann Lee as leeann."""
    words = _words(name)
    starts = range(len(words)) if "".join(words).isalpha() else [0]
    return {"".join(words[start:] + words[:start]) for start in starts}


def _words(text: str) -> list[str]:
    """Split a name, and drop its capitals, accents and punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _share_a_submission(rows: list[Row]) -> bool:
    return len(rows) == 1 or all(row.entry and row.entry is rows[0].entry for row in rows)


def _nobody(wanted: str, rows: list[Row], lacks_names: bool) -> str:
    by_name = defaultdict(list)
    for row in rows:
        for name in sorted(_names(row)):
            by_name[name].append(row)
    words = _words(wanted.partition("@")[0])
    near = [name for name in by_name if words and all(word in name for word in words)]
    for spelling in sorted(_spellings(wanted)):
        near += difflib.get_close_matches(spelling, by_name, MAX_LISTED, NEAR)
    offered = list({id(row): row for name in near for row in by_name[name]}.values())
    lines = [
        f"No student here is {wanted!r}. {'Nearest' if offered else 'The export has'}:",
        _choices(offered or rows, rows),
    ]
    return "\n".join([*lines, MOODLE_ADVICE] if lacks_names else lines)


def _choices(offered: list[Row], rows: list[Row]) -> str:
    """List students, each with an option that means nobody else."""
    shown = offered[:MAX_LISTED]
    options = [f"--student {shlex.quote(_handle(row, rows))}" for row in shown]
    width = max(map(len, options))
    lines = [
        f"  {option:{width}}  {row.description}" for option, row in zip(options, shown, strict=True)
    ]
    if len(offered) > len(shown):
        lines.append(f"  … and {len(offered) - len(shown):,} more")
    return printable("\n".join(lines))


def _handle(row: Row, rows: list[Row]) -> str:
    id = row.student.id
    is_own = (
        id and id.isprintable() and _share_a_submission([r for r in rows if r.student.id == id])
    )
    return id if is_own or not row.entry else f"{row.file_name}.json"
