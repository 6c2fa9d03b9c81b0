"""Measuring custom_gradient's variance on the rover, against baseline_gradient's."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import Episode
from rlgrade.spec.check import Answer, Args, Ask, Case
from rlgrade.spec.failure import Failure
from rlgrade.checks.draw import Draw
from rlgrade.judge.compare import array
from rlgrade.spec.answers import numbers
from rlgrade.probe.pulse import pulse

ROVER_THETA = np.array([[0.3, -0.2], [0.1, 0.0], [0.0, 0.2], [-0.1, 0.1], [0.2, 0.0]])
# The one fixed Q̂ is Q^π plus this.
Q_ERROR = np.array([[0.2, -0.1], [-0.25, 0.15], [0.05, -0.2], [0.25, 0.1], [-0.15, -0.05]])
MAX_RATIO = 0.9
# Q̂ says nothing of which steps slipped. By Cramér and Rao's bound, that luck alone leaves a ratio
# of 0.07 to any estimator that is unbiased whatever the chances of slipping. The rest is room for
# the sample's noise.
TOO_GOOD = 0.05
DOUBTFUL = 0.25  # The right solutions that are known have 0.3 or more.
POOL = 3000  # Episodes for a ratio near MAX_RATIO.
FEW = 120  # Episodes that settle any other.
MARGIN = 4  # Standard errors. The first sample must clear MAX_RATIO by this, and the pool miss it.


def rover_arguments(ref: Any) -> Args:
    """Return the θ, γ and Q̂ with which the variance is measured."""
    model = ref.build_model(ref.MarsRoverMDP())
    _, Q = ref.evaluate_policy(model, ref.policy_probs(ROVER_THETA))
    return dict(theta=ROVER_THETA, discount=model.discount, q_estimate=np.round(Q + Q_ERROR, 3))


def estimates(
    estimator: Any, theta: np.ndarray, episodes: list[Episode], discount: float, **extras: Any
) -> Answer:
    """Call the estimator on each episode."""
    found = []
    for episode in episodes:
        found.append(numbers(estimator(theta, episode, discount, *extras.values())).tolist())
        pulse()
    return {"estimates": found}


@dataclass(frozen=True)
class Yardstick:
    """What an estimator is measured against."""

    exact: np.ndarray  # ∇J. An unbiased estimator's variance is its mean squared distance from it.
    few: np.ndarray  # baseline_gradient's squared distance, on each of the case's episodes.
    pool: np.ndarray  # The same, on each episode of the pool.
    episodes: bytes  # The pool, pickled, since it is seldom needed.


def rover_episodes(draw: Draw) -> Iterator[Args]:
    ref, args = draw.ref, rover_arguments(draw.ref)
    rover = ref.MarsRoverMDP()
    pool = [ref.sample_episode(rover, ROVER_THETA, draw.numbers) for _ in range(POOL)]
    exact = ref.policy_gradient(ROVER_THETA, ref.build_model(rover))
    baseline = np.average(args["q_estimate"], axis=1, weights=ref.policy_probs(ROVER_THETA))

    def squared_distances(estimator: Any, guess: np.ndarray) -> np.ndarray:
        found = estimates(estimator, ROVER_THETA, pool, rover.discount, guess=guess)["estimates"]
        return np.sum((found - exact) ** 2, axis=(1, 2))

    distances = squared_distances(ref.baseline_gradient, baseline)
    best = squared_distances(ref.custom_gradient, args["q_estimate"])
    # Each of these samples runs evenly from the pool's calmest episode to its wildest. Take the
    # one on which a good estimator's ratio is most like its ratio on the whole pool.
    samples = np.argsort(distances).reshape(FEW, -1).T
    ratios = best[samples].sum(axis=1) / distances[samples].sum(axis=1)
    few = samples[np.argmin(abs(ratios - best.sum() / distances.sum()))]
    yardstick = Yardstick(exact, distances[few], distances, pickle.dumps(pool))
    yield args | dict(episodes=[pool[i] for i in few], truth=yardstick)


def ratio(got: Answer, exact: np.ndarray, baseline: np.ndarray) -> tuple[float, float]:
    """Return the ratio of the two variances on the same episodes, and its standard error."""
    found = array(got.get("estimates"))
    if found is None or found.shape != (len(baseline), *exact.shape):
        raise Failure("breach", f"On a rover episode, the answer's shape is not {exact.shape}.")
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
