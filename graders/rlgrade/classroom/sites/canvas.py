"""Canvas's gradebook: the column to fill, its points, and who is in the course."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from rlgrade.classroom.sites.tables import Table, find_table, read_points, reading
from rlgrade.common.errors import CommandError
from rlgrade.common.text import suggestion

NEW_COLUMN = "rlgrade"
ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*\((?P<id>\d+)\)", re.DOTALL)
# Canvas takes a column with these words for one of its totals.
IGNORED = re.compile(r"(?:Current|Final) (?:Score|Points|Grade)")
NAME_HEADINGS = ("student", "lastname", "firstname")  # In the order of a sortable name.


@dataclass(frozen=True)
class Gradebook:
    """What is known of it. Only an exported gradebook gives more than the first two."""

    column: str = NEW_COLUMN
    points: float | None = None
    names: dict[str, str] = field(default_factory=dict)  # By user id.
    excused: list[str] = field(default_factory=list)
    grades: dict[str, str] = field(default_factory=dict)  # The column's cells, by user id.


def choose_gradebook(
    earlier: Gradebook, path: Path | None, column: str | None, points: float | None
) -> Gradebook:
    """Lay the command's options over what the class's earlier runs knew."""
    book = earlier
    if column and column != earlier.column and not _matches([earlier.column], column):
        book = Gradebook(column, names=earlier.names)
    if path:
        book = read_gradebook(path, column or book.column)
        if points and book.points and points != book.points:
            raise CommandError(
                f"--column-points is {points:g}, but in {path} {book.column!r} is out of"
                f" {book.points:g}. Leave out one of the two."
            )
    if ignored := IGNORED.search(book.column):
        raise CommandError(
            f"Canvas's import ignores a column with {ignored[0]!r} in its heading. Rename"
            f" {book.column!r} in Canvas, and give the new name as --column."
        )
    return replace(book, points=points or book.points)


def with_points(book: Gradebook, total: float) -> Gradebook:
    """Give a new column the class's points. An existing one must have had its own named."""
    if book.points is not None:
        return book
    if book.column == NEW_COLUMN:
        return replace(book, points=total)
    raise CommandError(
        f"Canvas would take each score as it stands, whatever {book.column!r} is out of. Add"
        " --gradebook FILE, with the gradebook as Canvas exports it, or --column-points N."
    )


def read_gradebook(path: Path, column: str) -> Gradebook:
    """Read an exported gradebook's students, and one assignment's points."""
    with reading(path) as text:
        table = find_table(text, _is_header)
        if not table:
            raise ValueError(
                "it has no columns headed Student and ID. Give the CSV file that Export makes,"
                " under Grades in Canvas."
            )
        students = _students(table)
        names = {user: _name(table, cells) for user, cells in students.items()}
        index = _find_column(table.header, column)
        if index is None:
            return Gradebook(names=names)
        grades = {user: cells[index].strip() for user, cells in students.items()}
        excused = [user for user, grade in grades.items() if grade.upper() == "EX"]
        return Gradebook(table.header[index], _points(table, index), names, excused, grades)


def _is_header(cells: list[str]) -> bool:
    headings = {cell.lower() for cell in cells}
    return "id" in headings and not headings.isdisjoint(NAME_HEADINGS)


def _cell(table: Table, cells: list[str], heading: str) -> str:
    headings = [each.lower() for each in table.header]
    return cells[headings.index(heading)].strip() if heading in headings else ""


def _name(table: Table, cells: list[str]) -> str:
    return ", ".join(filter(None, (_cell(table, cells, heading) for heading in NAME_HEADINGS)))


def _students(table: Table) -> dict[str, list[str]]:
    """Return each student's cells by user id. The lines about assignments have none."""
    if [heading.lower() for heading in table.header].count("id") > 1:
        raise ValueError("two columns are headed 'ID'. Keep one.")
    students = {}
    for number, cells in table.lines:
        if user := _cell(table, cells, "id"):
            if not re.fullmatch(r"[0-9]+", user):
                raise ValueError(f"line {number}: {user!r} is not a user id such as 101.")
            if user in students:
                raise ValueError(f"line {number}: user {user} is listed twice.")
            students[user] = cells
    if not students:
        raise ValueError("it lists no students.")
    return students


def _matches(header: list[str], column: str) -> list[int]:
    """Find assignments by their whole heading, or else their title, or else their id."""
    assignments = {
        i: found for i, text in enumerate(header) if (found := ASSIGNMENT.fullmatch(text))
    }
    text, wanted = column.strip().casefold(), ASSIGNMENT.fullmatch(column)
    return (
        [i for i, each in assignments.items() if each[0].casefold() == text]
        or [i for i, each in assignments.items() if each["title"].casefold() == text]
        or [i for i, each in assignments.items() if wanted and each["id"] == wanted["id"]]
    )


def _find_column(header: list[str], column: str) -> int | None:
    matches = _matches(header, column)
    if len(matches) > 1:
        options = " or ".join(repr(header[i]) for i in matches)
        raise ValueError(f"{column!r} could be {options}. Give one whole, as --column.")
    if matches:
        return matches[0]
    if column == NEW_COLUMN:
        return None
    assignments = list(filter(ASSIGNMENT.fullmatch, header))
    hint = suggestion(column, assignments) if assignments else ""
    raise ValueError(f"it has no assignment {column!r}. {hint}")


def _points(table: Table, index: int) -> float | None:
    for number, cells in table.lines:
        if _name(table, cells).lower() == "points possible":
            try:
                return read_points(cells[index].strip())
            except ValueError as error:
                raise ValueError(f"line {number}, {table.header[index]}: {error}") from None
    return None
