"""The class report's ranking of mistakes."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.report.figures import FAILED
from rlgrade.classroom.report.rows import Row, SubmissionRows
from rlgrade.result.results import Result
from rlgrade.spec.check import part_of

MAX_EXAMPLES = 40  # The feedback pages have the rest.


@dataclass
class Mistake:
    """The students who fail in one way."""

    failure: Result  # As the first of the submissions has it.
    submissions: list[SubmissionRows] = field(default_factory=list)
    names: dict[str, None] = field(default_factory=dict)  # A set that keeps its order.
    example: str = ""  # That failure in full.

    @property
    def rows(self) -> list[Row]:
        return [row for submission in self.submissions for row in submission.rows]


def ranked_mistakes(submissions: list[SubmissionRows]) -> list[Mistake]:
    """Group the failures, catalogued or not, and list the one with the most students first."""
    mistakes: dict[Hashable, Mistake] = {}
    for submission in submissions:
        for key, failure in _ways_of_failing(submission.outcome):
            mistake = mistakes.setdefault(key, Mistake(failure))
            mistake.names[failure.name] = None
            # A catalogued mistake may show in several names of one submission.
            if not mistake.submissions or mistake.submissions[-1] is not submission:
                mistake.submissions.append(submission)
    ranked = sorted(
        mistakes.values(),
        key=lambda each: (-len(each.rows), -len(each.submissions), each.failure.name),
    )
    for mistake in ranked[:MAX_EXAMPLES]:
        mistake.example = mistake.failure.detail
    return ranked


def _ways_of_failing(outcome: Outcome) -> Iterator[tuple[Hashable, Result]]:
    """Key each name's failures by their catalogued mistakes, or else by all of their answers.

    The names of a file that could not be run are left out, since their code was never judged.
    """
    by_name = defaultdict(list)
    for failure in outcome.failures:
        if failure.status in FAILED and part_of(failure.name) not in outcome.broken_parts:
            by_name[failure.name].append(failure)
    for failures in by_name.values():
        if known := [failure for failure in failures if failure.mistake]:
            yield from ((failure.mistake, failure) for failure in known)
        else:
            answers = tuple((failure.check, failure.answers) for failure in failures)
            yield answers, max(failures, key=_is_telling)


def _is_telling(failure: Result) -> tuple[bool, bool]:
    """Prefer a visible case, then a hidden one, to a check that only followed another's failure."""
    return bool(failure.answers), failure.status == "failed hidden"
