"""The case on which custom_gradient's variance is measured."""

import pickle
from typing import Any

import numpy as np

from rlgrade import TRUTH, Args, Draw, ref

from ..probes.estimators import estimates
from ..probes.rover import Q_ERROR, ROVER_THETA
from ..probes.variance import Yardstick
from .models import handout_rover

# Q̂ says nothing of which steps slipped. By Cramér and Rao's bound, that luck alone leaves a ratio
# of 0.07 to any estimator that is unbiased whatever the chances of slipping. The rest is room for
# the sample's noise.
TOO_GOOD = 0.05
DOUBTFUL = 0.25  # The right solutions that are known have 0.3 or more.
POOL = 3000  # Episodes for a ratio near the limit.
FEW = 120  # Episodes that settle any other.


def rover_arguments() -> Args:
    """Return the θ, γ and Q̂ with which the variance is measured."""
    model = handout_rover()
    _, Q = ref.planning.evaluate_policy(model, ref.gradients.policy_probs(ROVER_THETA))
    return dict(theta=ROVER_THETA, discount=model.discount, q_estimate=np.round(Q + Q_ERROR, 3))


def rover_episodes(draw: Draw) -> Args:
    args, rover = rover_arguments(), ref.envs.MarsRoverMDP()
    pool = [ref.estimators.sample_episode(rover, ROVER_THETA, draw.numbers) for _ in range(POOL)]
    exact = ref.gradients.policy_gradient(ROVER_THETA, handout_rover())
    pi = ref.gradients.policy_probs(ROVER_THETA)
    baseline = np.average(args["q_estimate"], axis=1, weights=pi)

    def squared_distances(estimator: Any, guess: np.ndarray) -> np.ndarray:
        found = estimates(estimator, ROVER_THETA, pool, rover.discount, guess=guess)["estimates"]
        return np.sum((found - exact) ** 2, axis=(1, 2))

    distances = squared_distances(ref.estimators.baseline_gradient, baseline)
    best = squared_distances(ref.estimators.custom_gradient, args["q_estimate"])
    # Each of these samples runs evenly from the pool's calmest episode to its wildest. Take the
    # one on which a good estimator's ratio is most like its ratio on the whole pool.
    samples = np.argsort(distances).reshape(FEW, -1).T
    ratios = best[samples].sum(axis=1) / distances[samples].sum(axis=1)
    few = samples[np.argmin(abs(ratios - best.sum() / distances.sum()))]
    yardstick = Yardstick(exact, distances[few], distances, pickle.dumps(pool))
    return args | {"episodes": [pool[i] for i in few], TRUTH: yardstick}
