"""Reading the CSV file of `--adjust`, as a spreadsheet saves it or a person types it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from rlgrade.classroom.adjustments.adjustment import Adjustment, key_of
from rlgrade.classroom.entries import Student
from rlgrade.classroom.sites.tables import find_table, reading
from rlgrade.common.errors import CommandError
from rlgrade.common.text import listing, printable

COLUMNS = ("id", "points", "reason")
MAX_POINTS = 9999
MAX_REASON = 2000
MAX_ERRORS = 20  # In one message.
# Three decimals are left out, since 1,000 could be one or a thousand.
NUMBER = re.compile(r"[+-]?(?=[.,]?\d)\d*(?:[.,](?:\d{0,2}|\d{4,}))?", re.ASCII)
MINUS = re.compile("[−–]")  # As word processors and some locales write it.
ANOTHER_ROW = re.compile(r"\n[^\n,;\t]+[,;\t] ?[+-]?[\d.,]+[,;\t]")
ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


def read_adjustments(paths: Sequence[Path], students: list[Student]) -> list[Adjustment]:
    """Read every row. If any is wrong, raise CommandError with the line of each."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise CommandError("--adjust names one file twice, which would double its points.")
    roster, adjustments, errors = Roster(students), [], []
    for path in paths:
        for number, cells in _rows(path):
            try:
                adjustments.append(_adjustment(cells, roster))
            except ValueError as error:
                errors.append(printable(f"{path}, line {number}: {error}"))
    if len(errors) > MAX_ERRORS:
        errors[MAX_ERRORS:] = [f"… and {len(errors) - MAX_ERRORS} more."]
    if errors:
        raise CommandError("\n  ".join(["Nothing was changed. Put these rows right:", *errors]))
    return adjustments


def _rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    """List the rows that adjust something. A list of the class may have many that do not."""
    with reading(path, advice="Save it as CSV UTF-8.") as text:
        table = find_table(text, lambda cells: {cell.lower() for cell in cells} >= set(COLUMNS))
        if not table:
            raise ValueError(f"it needs a line of headings, with {listing(COLUMNS)}.")
        header = [heading.lower() for heading in table.header]
        for column in COLUMNS:
            if header.count(column) > 1:
                raise ValueError(f"two columns are headed {column!r}. Keep one.")
    rows = [
        (number, {column: cells[header.index(column)].strip() for column in COLUMNS})
        for number, cells in table.lines
    ]
    return [(number, cells) for number, cells in rows if cells["points"] or cells["reason"]]


def _adjustment(cells: dict[str, str], roster: "Roster") -> Adjustment:
    reason = " ".join(cells["reason"].split())
    if ANOTHER_ROW.search(cells["reason"]):
        raise ValueError("the reason runs on into the next rows. Close a quote in it.")
    if len(reason) > MAX_REASON:
        raise ValueError(f"the reason has more than {MAX_REASON:,} characters.")
    if reason.isdigit():
        raise ValueError(f"the reason is just {reason}. If those are decimals, write 2.5, not 2,5.")
    return Adjustment(key_of(roster.find(cells["id"])), _points(cells["points"]), reason)


def _points(text: str) -> float:
    written = MINUS.sub("-", "".join(text.removeprefix("'").split(None, 1)))
    if not NUMBER.fullmatch(written) or re.search(r"\d\s+\d", text):
        raise ValueError(f"the points are {text!r:.40}. Write a number, such as 2 or -1.5.")
    points = round(float(written.replace(",", ".")), 2)
    if abs(points) > MAX_POINTS:
        raise ValueError(f"{text:.40} is more than the limit of {MAX_POINTS:,} points.")
    return points + 0.0  # Without the sign of a zero.


class Roster:
    """Finds a student by id, even one that a spreadsheet has taken for a number."""

    def __init__(self, students: list[Student]) -> None:
        self.exact: dict[str, list[Student]] = defaultdict(list)
        self.loose: dict[str, list[Student]] = defaultdict(list)
        for student in students:
            self.exact[key_of(student)].append(student)
            for spelling in {_loosely(key_of(student)), _loosely(student.email)} - {""}:
                self.loose[spelling].append(student)
        self.students = students

    def find(self, text: str) -> Student:
        if not text:
            raise ValueError("it has no id.")
        found = self.exact.get(text) or self.loose.get(_loosely(text), [])
        if len(found) > 1:
            names = listing([student.label for student in found], most=4)
            raise ValueError(f"{text!r} is the id of more than one row: {names}.")
        if not found:
            raise ValueError(f"nobody in the class has the id {text!r:.60}. {self._advice(text)}")
        return found[0]

    def _advice(self, text: str) -> str:
        if ROUNDED_ID.fullmatch(text):
            return "A spreadsheet has rounded it. Format that column as text."
        if named := [each for each in self.students if each.name.casefold() == text.casefold()]:
            return f"That name has the id {listing(map(key_of, named), most=4, last='or')}."
        return "grades.csv has the ids."


def _loosely(text: str) -> str:
    """Drop what a spreadsheet may change: capitals, leading zeros, and the mark of a text."""
    text = text.casefold().removeprefix("'").removeprefix("participant ")
    number = re.fullmatch(r"0*(\d+)(?:[.,]00?)?", text)
    return number[1] if number else text
