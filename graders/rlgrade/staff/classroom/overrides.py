"""Looks out for grades that staff have set on the course site, which an import would replace."""

from dataclasses import replace
from typing import NamedTuple

from rlgrade.staff.classroom.canvas import Gradebook
from rlgrade.staff.classroom.outcomes import Outcome
from rlgrade.staff.classroom.tables import scaled
from rlgrade.staff.classroom.worksheet import Worksheet


class SiteGrade(NamedTuple):
    text: str
    maximum: float


SiteGrades = dict[tuple[str, str], SiteGrade]  # By the export's format and the student's id.


def site_grades(book: Gradebook | None, sheet: Worksheet | None) -> SiteGrades:
    grades = {}
    if book and book.points:
        for user, text in book.grades.items():
            grades["canvas", user] = SiteGrade(text, book.points)
    if sheet:
        for row in sheet.rows:
            text = row.cells[sheet.columns["grade"]].strip()
            grades["moodle", row.student.id] = SiteGrade(text, row.maximum)
    return {key: grade for key, grade in grades.items() if grade.text}


def check_overrides(outcome: Outcome, grades: SiteGrades, points: float) -> Outcome:
    """Flag each grade on the site that rlgrade never gave. A kept row leaves it in place."""
    if outcome.score is None or not outcome.counts or outcome.withheld:
        return outcome
    given = [outcome.score, *(move["before"] for move in outcome.moves)]
    fate = "stays" if outcome.entry.is_kept else "is replaced by the import"
    flags, ids = [], []
    for student in outcome.entry.students:
        grade = grades.get((outcome.entry.format, student.id))
        if grade and _number(grade.text) not in [scaled(s, points, grade.maximum) for s in given]:
            flags.append(f"other grade on the site: {grade.text} for {student.label}, which {fate}")
            ids.append(student.id)
    overridden = tuple(ids) if outcome.entry.is_kept else ()
    return replace(outcome, remarks=(*outcome.remarks, *flags), overridden=overridden)


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None
