"""Probes of part 7."""

from typing import Any

import numpy as np

from core import Episode
from rlgrade import Events, Labelled, pulse
from rlgrade.probe.sampling import Unrepeatable
from rlgrade.rl.episodes import beginnings, read_episode
from rlgrade.rl.mdps import TableMDP
from rlgrade.spec.answers import numbers, wrong_form

REPEATED_EPISODES = 3  # An estimator gets these twice, and must answer alike.
TOO_LONG_TO_REPEAT = 120  # Steps.


def sure_episode(sample_episode: Any, mdp: TableMDP, theta: np.ndarray, **limit: int) -> Labelled:
    """Call sample_episode under a policy that is all but certain of its actions."""
    return read_episode(sample_episode(mdp, theta, np.random.default_rng(0), *limit.values()))


def sampled_episode(
    sample_episode: Any, mdp: TableMDP, theta: np.ndarray, max_steps: int, rng: np.random.Generator
) -> Events:
    """Call sample_episode(mdp, theta, rng, max_steps), and note its steps and its length."""
    return Events(episode_events(sample_episode(mdp, theta, rng, max_steps)))


def episode_events(episode: Any) -> list[str]:
    return [*beginnings(episode), f"{len(episode)} step(s)"]


def estimates(
    estimator: Any, theta: np.ndarray, episodes: list[Episode], discount: float, **extras: Any
) -> Labelled:
    """Call the estimator on each episode."""
    found = []
    for episode in episodes:
        found.append(numbers(estimator(theta, episode, discount, *extras.values())))
        pulse()
    return Labelled(estimates=found)


def exact_mean(
    estimator: Any,
    theta: np.ndarray,
    episodes: list[Episode],
    chances: list[float],
    discount: float,
    **extras: Any,
) -> Labelled:
    """Average the estimator over every episode of an MDP, by their chances. This must be ∇J."""
    found = estimates(estimator, theta, episodes, discount, **extras)["estimates"]
    for estimate in found:
        if estimate.shape != theta.shape:
            raise wrong_form(f"an array of theta's shape, {theta.shape}", estimate)
    if max(map(len, episodes)) < TOO_LONG_TO_REPEAT:
        repeated = episodes[:REPEATED_EPISODES]
        again = estimates(estimator, theta, repeated, discount, **extras)["estimates"]
        if np.any(np.abs(np.subtract(found[:REPEATED_EPISODES], again)) > 1e-9):
            raise Unrepeatable("The same arguments gave two different answers.")
    return Labelled({"exact mean": np.tensordot(chances, found, 1)})
