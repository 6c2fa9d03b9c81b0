"""The CSV files: grades, moved scores, and what Canvas and Moodle import."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from rlgrade.classroom.adjustments.adjustment import by_key, key_of
from rlgrade.classroom.entries import Student
from rlgrade.classroom.outcomes import Outcome, by_student, part_scores
from rlgrade.classroom.record import Record
from rlgrade.classroom.sites.canvas import Gradebook
from rlgrade.classroom.sites.tables import scaled
from rlgrade.classroom.sites.worksheet import Worksheet, filled_rows
from rlgrade.common.text import printable

GRADES_HEADER = "name id email group score out_of submitted late flags".split()
ADJUSTMENT_HEADER = ["adjustment", "reasons"]  # Only where the class has any.
CHANGES_HEADER = "name id when before after why checks".split()
Cell = str | float | None
# In many countries a spreadsheet starts a new cell at each semicolon. A lone "-" is harmless.
FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+@-].)")


def as_text(cell: Cell) -> str:
    """Keep a spreadsheet from running a cell as a formula, and a terminal from obeying it."""
    if isinstance(cell, str):
        return FORMULA.sub(r"\1'", re.sub(r"[\t\n]", " ", printable(cell)))
    return "" if cell is None else f"{cell:g}"


def grades_csv(
    outcomes: list[Outcome], record: Record, assigned: list[str], points: float
) -> bytes:
    adjustments = by_key(record.adjustments)
    # A result that is kept may have parts that are no longer assigned.
    graded = part_scores(result for outcome in outcomes for result in outcome.results)
    parts = list(dict.fromkeys([*assigned, *graded]))

    def row(student: Student, outcome: Outcome | None) -> list[Cell]:
        who = [student.name, student.id, student.email, student.group]
        when = [student.submitted, student.late]
        if outcome is None:
            return [*who, None, points, *when, "no submission", *[""] * (len(parts) + 2)]
        return [
            *who,
            outcome.score_of(student),
            points if outcome.fault else outcome.out_of,
            *when,
            "; ".join(filter(None, [*outcome.flags, outcome.origin])),
            *map(part_scores(outcome.results).get, parts),
            " ".join(outcome.notes),
            "" if outcome.fault else f"results/{outcome.entry.results}.json",
        ]

    def adjusting(student: Student) -> list[Cell]:
        own = adjustments.get(key_of(student), [])
        reasons = (f"{each.reason} ({each.points:+g})".strip() for each in own)
        return [round(sum(each.points for each in own), 2) if own else None, "; ".join(reasons)]

    header = [*GRADES_HEADER, *parts, "notes", "results"]
    rows = [(student, row(student, each)) for student, each in by_student(outcomes, record.absent)]
    if not adjustments:
        return _table(header, (cells for _, cells in rows))
    return _table(
        [*header, *ADJUSTMENT_HEADER], (cells + adjusting(student) for student, cells in rows)
    )


def changes_csv(outcomes: list[Outcome]) -> bytes:
    rows: list[list[Cell]] = [
        [
            student.name,
            student.id,
            move.when,
            move.before,
            move.after,
            move.why,
            "; ".join(move.checks),
        ]
        for student, outcome in by_student(outcomes, [])
        for move in (outcome.moves if outcome else ())
        if move.concerns(student.label)
    ]
    return _table(CHANGES_HEADER, rows)


def canvas_csv(outcomes: list[Outcome], book: Gradebook, points: float) -> bytes:
    """Leave out whoever has no grade, since an empty cell could erase one."""
    assert book.points is not None
    rows: list[list[Cell]] = [["Points Possible", "", "", book.points]]
    for student, score in _to_import(outcomes):
        if score is not None:
            rows.append([student.name, student.id, "", scaled(score, points, book.points)])
    return _table(["Student", "ID", "Section", book.column], rows, "utf-8")


def moodle_csv(outcomes: list[Outcome], sheet: Worksheet, points: float) -> bytes:
    """Empty the cell of whoever has no grade, since Moodle skips it."""
    scores = {student.id: score for student, score in _to_import(outcomes)}
    # Moodle imports the staff's feedback cell as it stands, so that one must not change.
    feedback = sheet.columns.get("feedback")
    return _table(sheet.header, filled_rows(sheet, scores, points), verbatim=feedback)


def _to_import(outcomes: list[Outcome]) -> list[tuple[Student, float | None]]:
    return [
        (student, outcome.score_of(student) if outcome.counts else None)
        for student, outcome in by_student(outcomes, [])
        if outcome and not outcome.withheld and student.id not in outcome.overridden
    ]


def _table(
    header: list[str],
    rows: Iterable[Sequence[Cell]],
    encoding: str = "utf-8-sig",  # Excel shows accents rightly only after a BOM.
    verbatim: int | None = None,
) -> bytes:
    safe = [
        [cell if i == verbatim else as_text(cell) for i, cell in enumerate(row)] for row in rows
    ]
    return as_csv([header, *safe], encoding)


def as_csv(rows: Iterable[Sequence[Cell]], encoding: str) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(encoding, errors="replace")
