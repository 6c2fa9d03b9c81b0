"""Finding the smallest case on which a check fails."""

from dataclasses import dataclass, replace

from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.shrink import length_of, shorter
from rlgrade.judge.runs import FINAL, CheckRun, Usage
from rlgrade.result.grading import Grading
from rlgrade.spec.check import Case, Check
from rlgrade.spec.failure import Failure

SHORT_ENOUGH = 3  # To follow by hand. If a case stays longer, another failing one is tried.
MAX_STARTS = 3
MAX_ROUNDS = 100  # An author's shrink function may go round in circles.


@dataclass(frozen=True)
class FailingCase:
    check: Check
    case: Case
    failure: Failure
    original: Case  # The key's case, from which `case` was cut.
    number: int | None  # The original's place among the visible cases, unless it is hidden.

    @property
    def length(self) -> int:
        return length_of(self.check, self.case.args)

    @property
    def is_cut(self) -> bool:
        return self.case is not self.original


def failing_cases(grading: Grading, run: CheckRun) -> list[FailingCase]:
    """List the cases that fail as the first does. Hidden ones are run again, as none was kept."""
    check, is_hidden = run.check, not run.failure
    if is_hidden:
        with grading.runner(check.part, usage=Usage()) as runner:
            run = runner.run_check(check, "hidden", [], thorough=False)
    cases = grading.harness.key.cases(check, "hidden" if is_hidden else "visible")
    return [
        FailingCase(check, case, failure, case, None if is_hidden else number)
        for number, (case, failure) in enumerate(zip(cases, run.failures, strict=False))
        if failure and _are_alike(failure, run.failure)
    ]


def failing_alone(rerunner: Rerunner, cases: list[FailingCase]) -> list[FailingCase]:
    """Find the first case that still fails in a fresh process, if one does."""
    for failing in cases:
        failure = rerunner.failure(failing.check, failing.case)
        if failure and _are_alike(failure, failing.failure):
            return [replace(failing, failure=failure)]
    return []


def smallest(rerunner: Rerunner, cases: list[FailingCase]) -> FailingCase:
    """Shrink the shortest failing cases, until one is short enough."""
    first = cases[0]
    if first.failure.kind in (*FINAL, "chance") or first.failure.ran_out_of_memory:
        return first
    # A short call may have a long answer, as a loop that runs to its default limit does.
    starts = sorted(cases, key=lambda failing: (failing.length, len(failing.case.answer)))
    shrunk = []
    for failing in starts[:MAX_STARTS]:
        shrunk.append(_shrunk(rerunner, failing))
        if shrunk[-1].length <= SHORT_ENOUGH:
            break
    return min(shrunk, key=lambda failing: failing.length)


def _shrunk(rerunner: Rerunner, failing: FailingCase) -> FailingCase:
    longest_cut = failing.length
    for _ in range(MAX_ROUNDS):
        found = _cut_once(rerunner, failing, longest_cut)
        if not found:
            break
        longest_cut = failing.length - found.length or found.length  # Longer cuts were just tried.
        failing = found
    return failing


def _cut_once(rerunner: Rerunner, failing: FailingCase, longest_cut: int) -> FailingCase | None:
    """Find a shorter case that is fair, and that fails in the same way."""
    check, length = failing.check, failing.length
    for args in shorter(check, failing.case):
        if rerunner.stopped:
            return None
        if not 0 <= length - length_of(check, args) <= longest_cut:
            continue
        try:
            case = rerunner.fair_case(check, args)
        except Failure as failure:
            if failure.kind in ("hang", "crash"):  # The reference cannot take such cuts.
                return None
            raise
        if not case or case.blob == failing.case.blob:
            continue
        if case.truth is None and failing.case.truth is not None:
            return None  # The truth came with the whole case, and cannot be worked out again.
        found = rerunner.failure(check, case)
        if found and _are_alike(found, failing.failure):
            return replace(failing, case=case, failure=found)
    return None


def _are_alike(failure: Failure, other: Failure | None) -> bool:
    """Say whether two failures are of one kind, and raise one type of exception if any."""
    return other is not None and (failure.kind, failure.exception) == (other.kind, other.exception)
