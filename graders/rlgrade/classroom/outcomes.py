"""What is kept in memory of each graded submission."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from rlgrade.classroom.adjustments.adjustment import Adjustment, adjusted, key_of
from rlgrade.classroom.broken import broken_parts
from rlgrade.classroom.entries import Entry, Student
from rlgrade.classroom.history import Grade, Move
from rlgrade.result.results import Result
from rlgrade.spec.check import part_of
from rlgrade.spec.repair import Repair

FLAGGED = ("failed hidden", "not run")  # Statuses that staff should look at.


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one submission. Without a score, `fault` says why."""

    entry: Entry
    graded: float | None = None  # The score before any adjustment.
    out_of: float | None = None
    results: tuple[Result, ...] = ()
    notes: tuple[str, ...] = ()
    broken_parts: dict[str, str] = field(default_factory=dict)  # Why each could not be run.
    repairs: dict[str, Repair] = field(default_factory=dict)  # By name. Only staff may see them.
    moves: tuple[Move, ...] = ()  # Oldest first.
    moved: int = 0  # How many of them the latest grading made.
    remarks: tuple[str, ...] = ()  # Flags from the grader, and from the review of the class.
    withheld: bool = False  # Whether it has no place in the import file.
    overridden: tuple[str, ...] = ()  # The ids of students whose grade on the site is to stay.
    adjustments: tuple[Adjustment, ...] = ()  # Those of all its students.
    # These two can be true only of a result that is kept from an earlier export.
    is_outdated: bool = False  # It comes from other checks or settings.
    has_other_points: bool = False

    def adjustments_of(self, student: Student) -> list[Adjustment]:
        return [each for each in self.adjustments if each.student == key_of(student)]

    def score_of(self, student: Student) -> float | None:
        """Return a student's final score."""
        return None if self.graded is None else adjusted(self.graded, self.adjustments_of(student))

    @property
    def score(self) -> float | None:
        """The final score of its first student. The others of a group may have been adjusted."""
        return self.score_of(self.entry.students[0]) if self.entry.students else self.graded

    @property
    def fault(self) -> str:
        return self.entry.fault

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if not result.passed]

    @property
    def counts(self) -> bool:
        """Whether it has a score that is on the class's scale."""
        return self.graded is not None and not self.has_other_points

    @property
    def flags(self) -> list[str]:
        """What staff should look at."""
        flags = [f"not graded: {self.fault}"] if self.fault else []
        if self.has_other_points:
            flags.append("other points: graded before the parts or their points changed")
        for status in FLAGGED:
            if names := dict.fromkeys(each.name for each in self.results if each.status == status):
                flags.append(f"{status}: {', '.join(names)}")
        return [*flags, *self.remarks, *self.entry.flags]

    @property
    def latest_moves(self) -> list[tuple[str, Move]]:
        """The moves of the latest grading, each with the names of those whom it concerns."""
        labels = [student.label for student in self.entry.students]
        return [
            (", ".join(who), move)
            for move in self.moves[len(self.moves) - self.moved :]
            if (who := [label for label in labels if move.concerns(label)])
        ]

    @property
    def origin(self) -> str:
        """The mark of a row that this run's export lacks."""
        if not self.entry.is_kept:
            return ""
        mark = f"kept: from {Path(self.entry.source).name or 'an earlier export'}"
        return f"{mark}, as graded by earlier checks or settings" if self.is_outdated else mark


def outcome_of(entry: Entry, grade: Grade) -> Outcome:
    report = grade.report
    broken = broken_parts(report)
    # Earlier releases stored no flags.
    flags = report.flags or [f"file problem: {part}.py could not be run" for part in broken]
    return Outcome(
        entry,
        report.score,
        out_of=report.points,
        results=tuple(map(_shared, report.results)),
        notes=tuple(dict.fromkeys([*report.notes, *entry.problems])),
        broken_parts=broken,
        repairs={name: replace(each, source="") for name, each in report.repairs.items()},
        moves=grade.moves,
        moved=grade.moved,
        remarks=tuple(flags),
    )


def part_scores(results: Iterable[Result]) -> dict[str, float]:
    scores: dict[str, float] = defaultdict(float)
    for result in results:
        scores[part_of(result.name)] += result.score
    return {part: round(score, 2) for part, score in scores.items()}


@lru_cache(maxsize=4096)
def _shared(result: Result) -> Result:
    """Return an equal result seen before, so that what the whole class repeats is kept once."""
    return result


def by_student(
    outcomes: list[Outcome], absent: list[Student]
) -> list[tuple[Student, Outcome | None]]:
    """List everyone by name, with None for those who handed nothing in."""
    rows: list[tuple[Student, Outcome | None]] = [(student, None) for student in absent]
    rows += [(student, outcome) for outcome in outcomes for student in outcome.entry.students]
    return sorted(rows, key=lambda row: (row[0].label.casefold(), row[0].id))
