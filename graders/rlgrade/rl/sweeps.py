"""Telling sweeps that stop too soon from other mistakes, by where the answers are off.

Students get this file, so it solves nothing. It goes by how slowly each case's `model` settles.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rlgrade.judge.compare import array, size
from rlgrade.spec.check import Case
from rlgrade.spec.failure import Failure

# With a horizon of 100 steps, values need 1e-6, and their differences over a step of 1e-6 need
# 2e-10. Much less than this could be lost in rounding, so that the sweeps never end.
WHEN_TO_STOP = (
    "Sweeps should go on until no entry changes by more than 1e-10, which may take 3,000 of them."
    " The error left can be 100 times the last change, so 1e-4 is not enough, and nor are"
    " `np.allclose`'s defaults."
)
SLOW = 0.98  # In a slow model, a sweep leaves at least this share of the error.
LINGERING = 0.85  # In quicker ones, the error left is hardly more than the last change.
LOOSEST = 0.03  # A larger last change is not what anyone would take for settled.
LOOSEST_WITH_CAP = 0.003  # Much more, and a γ that is slightly off would fit as well.
FEWEST = 20.0  # Nobody would take fewer sweeps than this for enough.
ALIKE = 10  # Errors with one cause differ by up to this factor, with the rewards and the order.


class Reading(NamedTuple):
    """How one case went."""

    rate: float  # The share of the error that a sweep leaves.
    size: float  # Of the right answer.
    error: float  # If the case passed, the most that it can be.
    failed: bool
    overshoots: bool = False  # The worst entry is further from 0 than the right one.

    @property
    def last_change(self) -> float:
        return self.error * (1 - self.rate)


def stopped_early(outcomes: list[tuple[Case, Failure | None]]) -> bool:
    """Say whether the errors are those that a loose threshold or too few sweeps would leave.

    Some of the cases must be slow, as those of `MDPDraw.models` are.
    """
    if not _are_unfinished([(case, failure) for case, failure in outcomes if failure]):
        return False
    readings = [_reading(case, failure) for case, failure in outcomes]
    slow = [each for each in readings if each.rate >= SLOW]
    failed = [each for each in readings if each.failed]
    if not slow or all(each.rate < LINGERING for each in failed):
        return False
    # Sweeps start near 0, and where they settle slowly they fall short.
    if any(each.overshoots for each in slow):
        return False
    # Sweeps that are enough for the slow models can leave only the lingering ones a little short.
    if not any(each.failed for each in slow):
        if any(each.rate < LINGERING or each.overshoots for each in failed):
            return False
    # One rule for stopping leaves every slow model about as far off, and no other much further.
    best = min(slow, key=lambda each: each.error)
    if any(each.error > ALIKE * best.error for each in failed):
        return False
    if all(each.last_change <= LOOSEST for each in failed):
        return True
    # The slow models ran out of sweeps. Each other one did too, or met a threshold first.
    sweeps = _sweeps_made(best)
    return all(
        each.last_change <= LOOSEST_WITH_CAP or each.error <= ALIKE * each.size * each.rate**sweeps
        for each in failed
        if each.rate < SLOW
    )


def _are_unfinished(failures: list[tuple[Case, Failure]]) -> bool:
    """Say whether each wrong answer is an array that more sweeps could have put right."""
    answers = []
    for case, failure in failures:
        model = case.args["model"]
        if failure.kind != "value" or not np.any(model.discount * model.P):
            return False
        got = array(failure.got.get(failure.label))
        if got is None or got.shape != np.shape(failure.expected[failure.label]):
            return False
        answers.append(got)
    are_rounded = all(np.array_equal(got, got.round(4)) for got in answers)
    return not are_rounded and all(np.isfinite(got).all() for got in answers)


def _reading(case: Case, failure: Failure | None) -> Reading:
    rate, scale = _rate(case.args["model"]), max(map(size, case.answer.values()))
    if not failure:
        return Reading(rate, scale, case.tolerance * scale, failed=False)
    right = np.ravel(failure.expected[failure.label])
    errors = np.ravel(failure.got[failure.label]) - right
    worst = np.abs(errors).argmax()
    overshoots = errors[worst] * right[worst] > 0
    return Reading(rate, scale, abs(errors[worst]), failed=True, overshoots=overshoots)


def _rate(model: Any) -> float:
    """Find the rate under a uniform policy, which is near enough to that under any other."""
    return np.abs(np.linalg.eigvals(model.discount * model.P.mean(axis=1))).max()


def _sweeps_made(slow: Reading) -> float:
    """Find how many sweeps from 0 would leave this error."""
    if slow.error >= slow.size or slow.rate >= 1:
        return FEWEST
    return max(FEWEST, math.log(slow.error / slow.size, slow.rate))
