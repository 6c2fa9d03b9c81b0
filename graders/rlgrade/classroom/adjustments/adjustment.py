"""Points that staff add or take off: for a regrade, for lateness, or for a written question."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rlgrade.classroom.entries import Student


@dataclass(frozen=True)
class Adjustment:
    """It is for one student, so the members of a group may differ."""

    student: str  # As `key_of` gives it.
    points: float
    reason: str

    def __str__(self) -> str:
        return f"{self.points:+g} ({self.reason})" if self.reason else f"{self.points:+g}"


def key_of(student: Student) -> str:
    """Return a student's id or, where the export gives none, the next best."""
    return student.id or student.email or student.name


def by_key(adjustments: list[Adjustment]) -> dict[str, list[Adjustment]]:
    found = defaultdict(list)
    for each in adjustments:
        found[each.student].append(each)
    return found


def adjusted(score: float, adjustments: Iterable[Adjustment]) -> float:
    """A score may rise above the total, but never falls below 0."""
    return max(0.0, round(score + sum(each.points for each in adjustments), 2))
