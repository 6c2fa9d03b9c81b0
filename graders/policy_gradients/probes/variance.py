"""Judging custom_gradient's variance on the rover, against baseline_gradient's."""

import pickle
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlgrade import Ask, Case, Failure
from rlgrade.judge.compare import array
from rlgrade.spec.answers import WRONG_FORM

MAX_RATIO = 0.9
MARGIN = 4  # Standard errors. The first sample must clear MAX_RATIO by this, and the pool miss it.


@dataclass(frozen=True)
class Yardstick:
    """What an estimator is measured against. This is the case's truth."""

    exact: np.ndarray  # ∇J. An unbiased estimator's variance is its mean squared distance from it.
    few: np.ndarray  # baseline_gradient's squared distance, on each of the case's episodes.
    pool: np.ndarray  # The same, on each episode of the pool.
    episodes: bytes  # The pool, pickled, since it is seldom needed.


def ratio(got: dict[str, Any], exact: np.ndarray, baseline: np.ndarray) -> tuple[float, float]:
    """Return the ratio of the two variances on the same episodes, and its standard error."""
    found = array(got.get("estimates"))
    if found is None or found.shape != (len(baseline), *exact.shape):
        message = (
            f"On a rover episode, the shape of `custom_gradient`'s answer is not {exact.shape}."
        )
        raise Failure("breach", message, cause=WRONG_FORM)
    if not np.all(np.abs(found) < 1e100):
        raise Failure("breach", "On a rover episode, the answer is NaN or infinite.")
    distances = np.sum((found - exact) ** 2, axis=(1, 2))
    value = distances.sum() / baseline.sum()
    return float(value), float(np.linalg.norm(distances - value * baseline) / baseline.sum())


def low_variance(case: Case, ask: Ask) -> float:
    """Pass a ratio that is not shown to be above MAX_RATIO, and return it."""
    stick: Yardstick = case.truth
    value, error = ratio(ask(), stick.exact, stick.few)
    if value + MARGIN * error > MAX_RATIO:
        value, error = ratio(ask(episodes=pickle.loads(stick.episodes)), stick.exact, stick.pool)
        if value - MARGIN * error > MAX_RATIO:
            label = "variance, as a share of baseline_gradient's"
            expected = {label: f"at most {MAX_RATIO}"}
            raise Failure("value", label=label, expected=expected, got={label: value}, figure=value)
    return value
