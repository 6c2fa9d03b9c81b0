"""The worked figures of the handout and of the stubs' docstrings, from the reference."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from core import Episode, Step
from rlgrade import ref

from ..probes.rover import Q_ERROR, ROVER_THETA
from ..probes.variance import MAX_RATIO

ROUTE = ["walk", "walk", "tram"]
WEIGHTS = np.full(4, 0.1)
POINTS = np.array([-4.0, -6.0, 6.0, 8.0])
OFFSETS = np.array([-6.0, -6.0, 6.0, 6.0])


def _written(number: float) -> str:
    return f"{number:g}".replace("-", "−")


def _tram() -> Any:
    return ref.envs.FlakyTramMDP(6, 0.1)


def _ride() -> Episode:
    """Follow the route, with the likeliest outcome at each step."""
    tram, episode = _tram(), []
    state = tram.start
    for action in ROUTE:
        outcome = max(tram.outcomes(state, action), key=lambda each: each.prob)
        episode.append(Step(state, action, outcome.reward, outcome.next_state))
        state = outcome.next_state
    return episode


def ride_utility() -> str:
    return _written(ref.rollouts.utility([step.reward for step in _ride()], _tram().discount))


def ride_chance() -> str:
    """Write the chance over the number of routes of that length, from which the policy picks."""
    actions = _tram().actions
    uniform = dict.fromkeys(actions, 1 / len(actions))
    chance = ref.rollouts.trajectory_probability(_tram(), lambda _state: uniform, _ride())
    routes = len(actions) ** len(ROUTE)
    return f"{chance * routes:g} / {routes}"


def _best_on_the_tram() -> tuple[np.ndarray, np.ndarray]:
    return ref.planning.value_iteration(ref.planning.build_model(_tram()))


def tram_values() -> str:
    fractions = [Fraction(value).limit_denominator(1000) for value in _best_on_the_tram()[0]]
    return ", ".join(map(str, fractions)).replace("-", "−")


def tram_stops() -> str:
    tram = _tram()
    best = zip(tram.states, _best_on_the_tram()[1], strict=True)
    return " and ".join(str(state) for state, index in best if tram.actions[index] == "tram")


def points_mean() -> str:
    return _written(ref.mean_estimation.true_mean(WEIGHTS, POINTS))


def _variance(samples: np.ndarray) -> str:
    """With equal weights, the possible draws vary just as one draw does."""
    return _written(ref.mean_estimation.bias_and_variance(samples, 0.0)[1])


def plain_variance() -> str:
    return _variance(POINTS)


def offset_variance() -> str:
    return _variance(POINTS - OFFSETS)


def rover_theta() -> str:
    rows = ", ".join(f"[{', '.join(map(_written, row))}]" for row in ROVER_THETA)
    return re.sub(r"\b0\.", ".", f"[{rows}]")  # The handout writes .3 for 0.3.


def in_stubs() -> Iterator[tuple[str, str]]:
    def reward(state: int, action: str) -> str:
        rewards = {outcome.reward for outcome in _tram().outcomes(state, action)}
        return " or ".join(map(_written, sorted(rewards)))

    yield "envs", f"Walk: reward {reward(1, 'walk')}, to s + 1."
    yield "envs", f"Tram: reward {reward(1, 'tram')} either way;"
    yield "envs", f"A tram with 2s > num_locs: reward {reward(4, 'tram')},"
    error_bound = math.ceil(10 * abs(Q_ERROR).max()) / 10
    yield "estimators", f"a Q̂ within {error_bound:g} of Q^π"
    yield "estimators", f"must be at most {MAX_RATIO:g} of"
