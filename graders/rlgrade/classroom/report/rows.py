"""The class report's table of students."""

from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import quote

from rlgrade.classroom.adjustments.adjustment import Adjustment, by_key, key_of
from rlgrade.classroom.entries import Student
from rlgrade.classroom.handback.pages import page_path
from rlgrade.classroom.history import Move
from rlgrade.classroom.outcomes import Outcome, by_student
from rlgrade.classroom.record import Record
from rlgrade.result.results import Result
from rlgrade.spec.check import part_of


@dataclass(frozen=True)
class Loss:
    """Points lost on a name, or on a whole part that earned nothing."""

    label: str
    failures: list[Result]

    @property
    def points(self) -> float:
        return sum(failure.points for failure in self.failures)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(failure.name for failure in self.failures))

    @property
    def is_started(self) -> bool:
        return any(failure.status != "not started" for failure in self.failures)


@dataclass(frozen=True)
class Row:
    """One student. Those who handed nothing in have no outcome."""

    student: Student
    adjustments: list[Adjustment]
    flags: list[str]
    outcome: Outcome | None = None
    score: float | None = None
    link: str = ""  # To the feedback page, if there is one.
    losses: list[Loss] = field(default_factory=list)

    @property
    def identity(self) -> str:
        """What a search knows the student by."""
        student = self.student
        return " ".join(filter(None, [student.name, student.id, student.email, student.group]))

    @property
    def keywords(self) -> str:
        """The rest of what a search looks through."""
        names = [name for loss in self.losses for name in loss.names]
        return " ".join([*names, *(each.reason for each in self.adjustments), *self.flags])

    @property
    def latest_moves(self) -> list[Move]:
        moves = self.outcome.latest_moves if self.outcome else []
        return [move for _, move in moves if move.concerns(self.student.label)]


@dataclass(frozen=True)
class SubmissionRows:
    """One submission, with a row for each of its students."""

    outcome: Outcome
    rows: list[Row]


def student_rows(outcomes: list[Outcome], record: Record) -> list[Row]:
    """List everyone by name."""
    adjustments = by_key(record.adjustments)
    return [
        _row(student, outcome, adjustments.get(key_of(student), []))
        for student, outcome in by_student(outcomes, record.absent)
    ]


def rows_by_submission(rows: list[Row]) -> list[SubmissionRows]:
    submissions: dict[int, SubmissionRows] = {}
    for row in rows:
        if outcome := row.outcome:
            submissions.setdefault(id(outcome), SubmissionRows(outcome, [])).rows.append(row)
    return list(submissions.values())


def _row(student: Student, outcome: Outcome | None, adjustments: list[Adjustment]) -> Row:
    if not outcome:
        return Row(student, adjustments, flags=["no submission"])
    score = outcome.score_of(student)
    return Row(
        student,
        adjustments,
        flags=[*outcome.flags, *filter(None, [outcome.origin])],
        outcome=outcome,
        score=score,
        link="" if score is None else quote(page_path(student, outcome)),
        losses=_losses(outcome),
    )


def _losses(outcome: Outcome) -> list[Loss]:
    """List the largest loss first. Extra credit that was not earned is no loss."""
    failures: dict[str, list[Result]] = defaultdict(list)
    for failure in outcome.failures:
        if not failure.is_extra:
            failures[part_of(failure.name)].append(failure)
    earning_names = {result.name for result in outcome.results if result.passed}
    earning_parts = set(map(part_of, earning_names))

    losses = []
    for part, lost in failures.items():
        names = dict.fromkeys(each.name for each in lost)
        if part in earning_parts or len(names) == 1:
            losses += [Loss(name, [each for each in lost if each.name == name]) for name in names]
        else:
            losses.append(Loss(part, lost))
    return sorted(losses, key=lambda loss: -loss.points)
