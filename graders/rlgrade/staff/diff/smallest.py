"""Finding the smallest case on which a check fails."""

from dataclasses import dataclass, replace

from rlgrade.check import Case, Check, Miss
from rlgrade.frequencies import frequencies
from rlgrade.grading import Grading
from rlgrade.staff.diff.lab import Lab
from rlgrade.staff.diff.shrink import count_steps, shorter
from rlgrade.trials import FINAL, Trial, Usage

FEW_STEPS = 3  # Few enough to follow by hand. With more, another failing case is tried.
MAX_STARTS = 3


@dataclass(frozen=True)
class Failure:
    check: Check
    case: Case
    miss: Miss
    original: Case  # The key's case, from which `case` was cut.
    number: int | None  # The original's place among the visible cases, unless it is hidden.

    @property
    def steps(self) -> int:
        """Count the steps that can be cut: none if a truth, such as ∇J, rests on them all."""
        fixed = self.case.truth is not None and not self.check.truth
        return 0 if fixed or self.check.judge is frequencies else count_steps(self.case.args)


def failures_of(grading: Grading, trial: Trial) -> list[Failure]:
    """List the cases that fail as the first does. Hidden ones are run again, as none was kept."""
    check, rig, hidden = trial.check, grading.rig, not trial.miss
    if hidden:
        with grading.bench(check.part, usage=Usage()) as bench:
            trial = bench.trial(check, "hidden", [], thorough=False)
    cases = rig.key.cases(check, "hidden" if hidden else "visible")
    return [
        Failure(check, case, miss, case, None if hidden else number)
        for number, (case, miss) in enumerate(zip(cases, trial.misses, strict=False))
        if miss and _alike(miss, trial.miss)
    ]


def failing_alone(lab: Lab, failures: list[Failure]) -> list[Failure]:
    """Find the first case that still fails in a fresh process, if one does."""
    for failure in failures:
        miss = lab.miss(failure.check, failure.case)
        if miss and _alike(miss, failure.miss):
            return [replace(failure, miss=miss)]
    return []


def smallest(lab: Lab, failures: list[Failure]) -> Failure:
    """Shrink the shortest failures, until one is short enough."""
    first = failures[0]
    if first.miss.kind in (*FINAL, "chance") or "MemoryError" in first.miss.error:
        return first
    shrunk = []
    # A short call may have a long answer, as a rollout that runs to its default limit does.
    for failure in sorted(failures, key=lambda f: (f.steps, len(f.case.answer)))[:MAX_STARTS]:
        shrunk.append(_shrunk(lab, failure, failure.steps))
        if shrunk[-1].steps <= FEW_STEPS:
            break
    return min(shrunk, key=lambda failure: failure.steps)


def _shrunk(lab: Lab, failure: Failure, longest_cut: int) -> Failure:
    for args, cut in shorter(failure.case.args, longest_cut):
        if lab.stopped:
            break
        try:
            case = lab.case(failure.check, args)
        except Miss:  # The reference refuses it, so it is not a fair case.
            continue
        miss = lab.miss(failure.check, case)
        if miss and _alike(miss, failure.miss):
            return _shrunk(lab, replace(failure, case=case, miss=miss), cut)
    return failure


def _alike(miss: Miss, other: Miss | None) -> bool:
    """Say whether two misses are of one kind, and raise one type of error if any."""
    return other is not None and (miss.kind, miss.error.partition(":")[0]) == (
        other.kind,
        other.error.partition(":")[0],
    )
