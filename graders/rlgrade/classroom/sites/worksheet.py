"""Moodle's offline grading worksheet: who its rows are, and how they are filled in."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from rlgrade.classroom.entries import Student
from rlgrade.classroom.sites.tables import Table, find_table, read_points, reading, scaled

# Headings follow the language of whoever downloads the worksheet. --heading gives any other.
HEADINGS = {
    "id": ("Identifier", "ID"),
    "name": ("Full name", "Vollständiger Name"),
    "first": ("First name", "Vorname"),
    "last": ("Last name", "Surname", "Nachname"),
    "email": ("Email address", "E-Mail-Adresse"),
    "status": ("Status",),
    "group": ("Group", "Gruppe"),
    "grade": ("Grade", "Bewertung"),
    "maximum": ("Maximum grade", "Bestwertung"),
    "submitted": ("Last modified (submission)", "Zuletzt geändert (Abgabe)"),
    "feedback": ("Feedback comments", "Feedback als Kommentar"),
}
REQUIRED = ("id", "grade", "maximum")
# Moodle leaves these out of a folder's name. It escapes a group's name first, so & leaves "amp;".
DROPPED = re.compile(r"""(?:amp|lt|gt|quot|#0?39);|[&<>"`|':\\/]""")

# A status reads like "Submitted for grading - 2 hours late - Extension granted until: DATE".
DRAFT = re.compile(r"^(?:draft|entwurf)|[(（]", re.IGNORECASE)  # As "Brouillon (non remis)".
NOT_SUBMITTED = re.compile(r"reopened|no submission|erneut geöffnet|keine abgabe", re.IGNORECASE)
NOT_LATENESS = re.compile(  # A year or a time of day makes it a date, in any language.
    r"\d{4}|\d:\d\d|extension|overdue|early|verlänger|überfällig|früh", re.IGNORECASE
)


@dataclass(frozen=True)
class Row:
    cells: list[str]
    student: Student
    maximum: float
    decimal_mark: str
    prefix: str  # The word for "Participant", which is all the name that an anonymous folder has.
    flag: str  # A status that staff should look at, if the student has files.


@dataclass(frozen=True)
class Worksheet:
    header: list[str]
    columns: dict[str, int]  # By the keys of HEADINGS.
    rows: list[Row]


def read_worksheet(path: Path, headings: Mapping[str, str]) -> Worksheet:
    """Read a worksheet as Moodle wrote it, or as a spreadsheet saved it again."""
    with reading(path) as text:
        table, columns = _table(text, HEADINGS | {role: (each,) for role, each in headings.items()})
        rows: dict[str, Row] = {}
        for number, cells in table.lines:
            try:
                row = _row(cells, columns)
                if rows.setdefault(row.student.id, row) is not row:
                    raise ValueError(f"participant {row.student.id} is listed twice.")
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
    return Worksheet(table.header, columns, list(rows.values()))


def _table(text: str, known: Mapping[str, tuple[str, ...]]) -> tuple[Table, dict[str, int]]:
    """Find the table, and the column of each role."""
    roles = {words(heading): role for role, headings in known.items() for heading in headings}

    def roles_in(cells: list[str]) -> set[str]:
        return {roles[key] for key in map(words, cells) if key in roles}

    table = find_table(text, lambda cells: roles_in(cells).issuperset(REQUIRED))
    if not table:
        found = roles_in(re.split(r"[,;\t\n]", text))
        role = next((role for role in REQUIRED if role not in found), REQUIRED[0])
        raise ValueError(
            f"no column is headed {known[role][0]!r}. The worksheet must be Moodle's CSV file, for"
            " an assignment graded in points. If it is in another language, name its headings, as"
            f" in --heading {role}=TEXT (also {', '.join(e for e in HEADINGS if e != role)})."
        )
    columns: dict[str, int] = {}
    for index, heading in enumerate(table.header):
        if words(heading) in roles and columns.setdefault(roles[words(heading)], index) != index:
            raise ValueError(f"two columns are headed {heading!r}. Keep one.")
    return table, columns


def _row(cells: list[str], columns: dict[str, int]) -> Row:
    value = defaultdict(str, {role: cells[i].strip() for role, i in columns.items()})
    if not (participant := re.fullmatch(r"(\D+?)\s*(\d+)", value["id"])):
        raise ValueError(f"{value['id']!r} is not an identifier such as 'Participant 301'.")
    cells[columns["id"]] = value["id"]
    state, *remarks = re.split(r"\s+[-–]\s+", value["status"])
    student = Student(
        name=value["name"] or f"{value['first']} {value['last']}".strip(),
        id=participant[2],
        email=value["email"],
        group=value["group"],
        submitted=value["submitted"].removeprefix("-"),
        late="; ".join(r for r in remarks if re.search(r"\d", r) and not NOT_LATENESS.search(r)),
    )
    decimal_mark = "," if "," in value["maximum"] else "."
    maximum = read_points(value["maximum"])
    return Row(cells, student, maximum, decimal_mark, participant[1], _status_flag(state))


def _status_flag(state: str) -> str:
    if DRAFT.search(state):
        return f"draft: the status is “{state}”"
    if NOT_SUBMITTED.search(state):
        return f"not submitted: the status is “{state}”"
    return ""


def words(text: str) -> tuple[str, ...]:
    """Split a name into the words that a folder's name would have of it."""
    text = DROPPED.sub("", unicodedata.normalize("NFKC", text)).casefold()
    return tuple(text.replace("_", " ").split())


def filled_rows(
    sheet: Worksheet, scores: Mapping[str, float | None], points: float
) -> Iterator[list[str]]:
    """Put each participant's score into their row, scaled to the worksheet's maximum.

    Moodle would skip a grade above that, so such a one is lowered to it.
    """
    for row in sheet.rows:
        cells = list(row.cells)
        if row.student.id in scores:
            score = scores[row.student.id]
            grade = (
                ""
                if score is None
                else f"{min(scaled(score, points, row.maximum), row.maximum):.2f}"
            )
            cells[sheet.columns["grade"]] = grade.replace(".", row.decimal_mark)
        yield cells
