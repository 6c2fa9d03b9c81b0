"""The class report's ranking of mistakes."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rlgrade.classroom.report.figures import FAILED
from rlgrade.classroom.report.rows import Row, SubmissionRows
from rlgrade.result.results import Result
from rlgrade.spec.check import part_of
from rlgrade.spec.repair import Repair
from rlgrade.view.edits import edit_text

MAX_EXAMPLES = 40  # The feedback pages have the rest.


class Way(NamedTuple):
    """How one name of a submission fails."""

    submission: SubmissionRows
    failure: Result
    answers: Hashable = ()  # All of the name's wrong answers, if no catalogued mistake has them.
    repair: Repair | None = None


@dataclass
class Mistake:
    """The students who fail in one way."""

    failure: Result  # As the first of the submissions has it.
    repair: Repair | None  # Likewise, if the mistake is known by its repair.
    submissions: list[SubmissionRows] = field(default_factory=list)
    # Those for which no repair was found, and whose answers equal those of a repaired one.
    alike: list[SubmissionRows] = field(default_factory=list)
    names: dict[str, None] = field(default_factory=dict)  # A set that keeps its order.
    example: str = ""  # That failure in full.

    @property
    def rows(self) -> list[Row]:
        return [row for submission in self.submissions for row in submission.rows]

    @property
    def alike_rows(self) -> list[Row]:
        return [row for submission in self.alike for row in submission.rows]

    @property
    def size(self) -> int:
        return len(self.rows) + len(self.alike_rows)

    @property
    def edit(self) -> str:
        return edit_text(self.repair) if self.repair else ""


def ranked_mistakes(submissions: list[SubmissionRows]) -> list[Mistake]:
    """Group the failures, catalogued or not, and list the one with the most students first."""
    ranked = sorted(
        _grouped([way for submission in submissions for way in _ways_of_failing(submission)]),
        key=lambda each: (-each.size, -len(each.submissions), each.failure.name),
    )
    for mistake in ranked[:MAX_EXAMPLES]:
        mistake.example = mistake.failure.output if mistake.repair else mistake.failure.detail
    return ranked


def _grouped(ways: list[Way]) -> list[Mistake]:
    """Group by the catalogued mistake, or else by the repair, or else by the answers."""
    mistakes: dict[Hashable, Mistake] = {}
    repaired: dict[Hashable, Mistake] = {}  # By the answers of their submissions.
    for submission, failure, answers, repair in sorted(ways, key=lambda way: not way.repair):
        if not repair and answers in repaired:
            repaired[answers].alike.append(submission)
            continue
        key = (failure.name, repair.change) if repair else failure.mistake or answers
        mistake = mistakes.setdefault(key, Mistake(failure, repair))
        mistake.names[failure.name] = None
        # A catalogued mistake may show in several names of one submission.
        if not mistake.submissions or mistake.submissions[-1] is not submission:
            mistake.submissions.append(submission)
        if repair:
            repaired.setdefault(answers, mistake)
    return list(mistakes.values())


def _ways_of_failing(submission: SubmissionRows) -> Iterator[Way]:
    """The names of a file that could not be run are left out, since their code was never judged."""
    outcome = submission.outcome
    by_name = defaultdict(list)
    for failure in outcome.failures:
        if failure.status in FAILED and part_of(failure.name) not in outcome.broken_parts:
            by_name[failure.name].append(failure)
    for name, failures in by_name.items():
        if known := [failure for failure in failures if failure.mistake]:
            yield from (Way(submission, failure) for failure in known)
        else:
            answers = tuple((failure.check, failure.answers) for failure in failures)
            telling = max(failures, key=_is_telling)
            yield Way(submission, telling, answers, outcome.repairs.get(name))


def _is_telling(failure: Result) -> tuple[bool, bool]:
    """Prefer a visible case, then a hidden one, to a check that only followed another's failure."""
    return bool(failure.answers), failure.status == "failed hidden"
