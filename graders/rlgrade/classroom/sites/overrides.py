"""Looks out for grades that staff have set on the course site, which an import would replace."""

from dataclasses import replace

from rlgrade.classroom.adjustments.adjustment import adjusted
from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.record import Record
from rlgrade.classroom.sites.canvas import Gradebook
from rlgrade.classroom.sites.tables import scaled
from rlgrade.classroom.sites.worksheet import Worksheet


def check_overrides(
    outcomes: list[Outcome], record: Record, sheet: Worksheet | None, points: float
) -> list[Outcome]:
    """Flag each grade on the site that rlgrade never gave. A kept row leaves it in place.

    This also adds the run's scores to those that the `record` knows were given.
    """
    on_site = _site_grades(record.gradebook, sheet)

    def checked(outcome: Outcome) -> Outcome:
        if outcome.graded is None or not outcome.counts or outcome.withheld:
            return outcome
        fate = "stays" if outcome.entry.is_kept else "is replaced by the import"
        flags, ids = [], []
        for student in outcome.entry.students:
            key = f"{outcome.entry.format} {student.id}"
            scores = {move.before for move in outcome.moves if move.concerns(student.label)}
            scores.add(adjusted(outcome.graded, outcome.adjustments_of(student)))
            given = record.given[key] = sorted(scores.union(record.given.get(key, [])))
            text, maximum = on_site.get(key, ("", 0))
            if text and _number(text) not in [scaled(score, points, maximum) for score in given]:
                flags.append(f"other grade on the site: {text} for {student.label}, which {fate}")
                ids.append(student.id)
        overridden = tuple(ids) if outcome.entry.is_kept else ()
        return replace(outcome, remarks=(*outcome.remarks, *flags), overridden=overridden)

    return list(map(checked, outcomes))


def _site_grades(book: Gradebook, sheet: Worksheet | None) -> dict[str, tuple[str, float]]:
    """Return each student's cell, and what it is out of."""
    grades = {f"canvas {user}": (text, book.points or 0) for user, text in book.grades.items()}
    if sheet:
        for row in sheet.rows:
            text = row.cells[sheet.columns["grade"]].strip()
            grades[f"moodle {row.student.id}"] = (text, row.maximum)
    return grades


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None
