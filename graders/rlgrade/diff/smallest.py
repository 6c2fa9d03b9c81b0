"""Finding the smallest case on which a check fails."""

from dataclasses import dataclass, replace

from rlgrade.spec.check import Case, Check
from rlgrade.spec.failure import Failure
from rlgrade.judge.frequencies import frequencies
from rlgrade.result.grading import Grading
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.shrink import count_steps, shorter
from rlgrade.judge.runs import FINAL, CheckRun, Usage

FEW_STEPS = 3  # Few enough to follow by hand. With more, another failing case is tried.
MAX_STARTS = 3


@dataclass(frozen=True)
class FailingCase:
    check: Check
    case: Case
    miss: Failure
    original: Case  # The key's case, from which `case` was cut.
    number: int | None  # The original's place among the visible cases, unless it is hidden.

    @property
    def steps(self) -> int:
        """Count the steps that can be cut: none if a truth, such as ∇J, rests on them all."""
        fixed = self.case.truth is not None and not self.check.truth
        return 0 if fixed or self.check.judge is frequencies else count_steps(self.case.args)


def failures_of(grading: Grading, trial: CheckRun) -> list[FailingCase]:
    """List the cases that fail as the first does. Hidden ones are run again, as none was kept."""
    check, harness, hidden = trial.check, grading.harness, not trial.miss
    if hidden:
        with grading.bench(check.part, usage=Usage()) as bench:
            trial = bench.trial(check, "hidden", [], thorough=False)
    cases = harness.key.cases(check, "hidden" if hidden else "visible")
    return [
        FailingCase(check, case, miss, case, None if hidden else number)
        for number, (case, miss) in enumerate(zip(cases, trial.misses, strict=False))
        if miss and _alike(miss, trial.miss)
    ]


def failing_alone(rerunner: Rerunner, failures: list[FailingCase]) -> list[FailingCase]:
    """Find the first case that still fails in a fresh process, if one does."""
    for failing in failures:
        miss = rerunner.miss(failing.check, failing.case)
        if miss and _alike(miss, failing.miss):
            return [replace(failing, miss=miss)]
    return []


def smallest(rerunner: Rerunner, failures: list[FailingCase]) -> FailingCase:
    """Shrink the shortest failures, until one is short enough."""
    first = failures[0]
    if first.miss.kind in (*FINAL, "chance") or "MemoryError" in first.miss.error:
        return first
    shrunk = []
    # A short call may have a long answer, as a rollout that runs to its default limit does.
    for failing in sorted(failures, key=lambda f: (f.steps, len(f.case.answer)))[:MAX_STARTS]:
        shrunk.append(_shrunk(rerunner, failing, failing.steps))
        if shrunk[-1].steps <= FEW_STEPS:
            break
    return min(shrunk, key=lambda failing: failing.steps)


def _shrunk(rerunner: Rerunner, failing: FailingCase, longest_cut: int) -> FailingCase:
    for args, cut in shorter(failing.case.args, longest_cut):
        if rerunner.stopped:
            break
        try:
            case = rerunner.case(failing.check, args)
        except Failure:  # The reference refuses it, so it is not a fair case.
            continue
        miss = rerunner.miss(failing.check, case)
        if miss and _alike(miss, failing.miss):
            return _shrunk(rerunner, replace(failing, case=case, miss=miss), cut)
    return failure


def _alike(miss: Failure, other: Failure | None) -> bool:
    """Say whether two misses are of one kind, and raise one type of error if any."""
    return other is not None and (miss.kind, miss.error.partition(":")[0]) == (
        other.kind,
        other.error.partition(":")[0],
    )
