"""What can be said of a case, and where to look if only such cases fail.

A trait that names something which a case lacks is not that case's. A few questions have lists of
their own, in their parts' files.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core import Episode, Model
from rlgrade.rl.agents import Setup
from rlgrade.rl.cases.diagnosis import (
    DISCOUNT_TRAITS,
    LENGTH_TRAITS,
    RATE_TRAITS,
    REVISITED,
    SCRIPT_TRAITS,
    SHAPE_TRAITS,
    has_repeats,
)
from rlgrade.rl.cases.facts import trait
from rlgrade.rl.mdps import TableMDP


def _is_cut_off(
    states: list[Any],
    episodes: Any = None,
    setup: Setup | None = None,
    max_steps: int | None = None,
    plan: list[Any] | None = None,
) -> bool:
    if max_steps:
        return max_steps < len(states) or plan == [1]  # In a corridor, action 1 stays put.
    last_steps = [episode[-1] for episode in episodes or []]
    return any(not step.is_end if setup else step.next_state in states for step in last_steps)


def _horizon(model: Model) -> float:
    return 1 / max(1e-9, 1 - model.discount * model.P.sum(axis=2).min())


def _is_impossible(mdp: TableMDP, episode: Episode) -> bool:
    return any(
        (reward, next_state) not in [outcome[1:] for outcome in mdp.table[state, action]]
        for state, action, reward, next_state in episode
    )


def _distinct_outcomes(mdp: TableMDP) -> Iterator[set[tuple[float, Any]]]:
    """For each pair, list the different rewards with next states that can follow."""
    for outcomes in mdp.table.values():
        yield {(reward, next_state) for _, reward, next_state in outcomes}


def _has_huge_logits(
    layers: Any = None, logits: Any = None, theta: Any = None, mdp: TableMDP | None = None
) -> bool:
    """Beside an MDP, huge logits only make the policy certain."""
    scores = [layers[-1][0]] if layers else [logits, theta]
    return not mdp and any(np.abs(each).max() > 10 for each in scores if each is not None)


def _starts_later(start: Any, mdp: TableMDP | None = None) -> bool:
    return start != (mdp.states[0] if mdp else 0)


def _has_default_limit(
    mdp: TableMDP, plan: Any = None, theta: Any = None, max_steps: int = 0, num_trials: int = 0
) -> bool:
    plays = plan is not None or theta is not None
    return plays and not (max_steps or num_trials)


def _has_many_actions(shape: Any = None, logits: Any = None) -> bool:
    table_shape = shape if logits is None else logits.shape
    return bool(table_shape) and table_shape[1] > 2


# Where two fit equally well, the earlier one is named.
TRAITS = [
    trait(
        "there are no rewards", "The empty case needs an answer too.", lambda length: length == 0
    ),
    *DISCOUNT_TRAITS,
    trait(
        "an episode runs to hundreds of steps",
        "Look for a cap on a length or a size, for recursion, or for rounding that builds up.",
        lambda length: length > 100,
    ),
    trait(
        "an episode runs to dozens of steps",
        "Look for a sum that stops early, or for a cap on the length.",
        lambda length: length > 30,
    ),
    trait(
        "the horizon is about 100 steps",
        "An iteration or a sum stops before it has converged.",
        lambda model: _horizon(model) > 50,
    ),
    *LENGTH_TRAITS,
    trait(
        "the rewards are ints",
        "Look for an array that takes an integer type from them and cuts off fractions.",
        lambda all_rewards: set(map(type, all_rewards)) == {int},
    ),
    trait(
        "the rewards are an array",
        "Look for code that needs a list, or that writes into its argument.",
        lambda rewards: isinstance(rewards, np.ndarray),
    ),
    trait(
        "the rewards are a list",
        "Look for code that needs an array.",
        lambda rewards, setup=None: isinstance(rewards, list) and not setup,
    ),
    trait(
        "a reward is 0",
        "Look for a test that takes 0 for missing, or for the end.",
        lambda all_rewards: 0 in all_rewards,
    ),
    trait(
        "a reward is large",
        "Look for something that is clipped, or for a term that is dropped.",
        lambda all_rewards: any(abs(reward) > 5 for reward in all_rewards),
    ),
    trait(
        "a second agent is learning at the same time",
        "The two share something, such as a class attribute or a default argument.",
        lambda twin: twin,
    ),
    trait(
        "q_value is not called until the end",
        "Look for an update that relies on entries which only `q_value` adds to the table.",
        lambda unread: unread,
    ),
    trait(
        "`explore` gives the greedy action",
        "Whatever `explore` gives must be played as it is.",
        lambda explore_gives: explore_gives == "best",
    ),
    trait(
        "an episode is cut off",
        "Look at what a cut-off leaves behind: it is not an end.",
        _is_cut_off,
    ),
    *SCRIPT_TRAITS,
    REVISITED,
    trait(
        "a pair comes twice in one episode",
        "Every visit counts, and later ones must add to earlier ones.",
        lambda episodes: any(has_repeats(step[:2] for step in each) for each in episodes),
    ),
    trait(
        "a state comes twice in one episode",
        "Every visit counts, and later ones must add to earlier ones.",
        lambda episodes: any(has_repeats(step.state for step in each) for each in episodes),
    ),
    trait(
        "there is more than one episode",
        "Look at what is kept from one episode to the next.",
        lambda episodes, chances=None: len(episodes) > 1 and not chances,
    ),
    trait(
        "the agent gets more than one feedback",
        "The first update is right, so look at how later ones use what it leaves behind.",
        lambda setup, all_steps: len(all_steps) > 1,
    ),
    trait(
        "a step stays in its state",
        "Look at the order in which a value is read and written.",
        lambda all_steps: any(step.state == step.next_state for step in all_steps),
    ),
    trait(
        "a pair is never tried",
        "A pair that was never tried counts as 0.",
        lambda all_steps, states, actions, setup=None: (
            len({step[:2] for step in all_steps}) < len(states) * len(actions) and not setup
        ),
    ),
    trait(
        "a reward is negative",
        "Look for a maximum that starts at 0, an absolute value, or untried actions left out.",
        lambda all_rewards: any(reward < 0 for reward in all_rewards),
    ),
    trait(
        "every reward is negative",
        "Look for a maximum that starts at 0, or a change that is measured without its absolute "
        "value.",
        lambda model: model.R.max() < 0,
    ),
    trait(
        "some state has only negative rewards",
        "Look for a maximum that starts at 0.",
        lambda model: model.R.max(axis=1).min() < 0,
    ),
    # These four are for trajectory_probability, which alone takes a `policy`.
    trait(
        "a step cannot happen",
        "Its chance is 0, and so is the episode's.",
        lambda policy, mdp, episode: _is_impossible(mdp, episode),
    ),
    trait(
        "two outcomes differ only in their next state",
        "An outcome must match in both reward and next state.",
        lambda policy, mdp: any(
            has_repeats(reward for reward, _ in each) for each in _distinct_outcomes(mdp)
        ),
    ),
    trait(
        "two outcomes lead to the same state",
        "An outcome must match in both reward and next state.",
        lambda policy, mdp: any(
            has_repeats(state for _, state in each) for each in _distinct_outcomes(mdp)
        ),
    ),
    trait(
        "the policy has a choice",
        "Look at the factor π(a | s).",
        lambda policy, actions: len(actions) > 1,
    ),
    *RATE_TRAITS,
    trait(
        "the model is an MLP",
        "Look for code that assumes a linear model.",
        lambda layers: len(layers) > 1,
    ),
    trait(
        "the model has a bias",
        "Every parameter of the model must take its step.",
        lambda layers: any(bias is not None for _, bias in layers),
    ),
    trait(
        "the baseline is not 0",
        "Look at the baseline's term: its sign, its state, and its discount.",
        lambda baseline: baseline.any(),
    ),
    trait(
        "Q̂ is not 0",
        "Look at the terms with Q̂: their sign, their index, and their discount.",
        lambda q_estimate: q_estimate.any(),
    ),
    trait(
        "some logits are huge",
        "Look for exp overflowing, or for the log of a chance that was rounded to 0 or padded.",
        _has_huge_logits,
    ),
    trait(
        "the logits are not all 0",
        "The uniform policy is right, so look at how chances are taken from the logits.",
        lambda logits=0, theta=0: np.any(logits) or np.any(theta),
    ),
    trait(
        "the policy is not uniform",
        "Look at how each action is weighted by its chance.",
        lambda pi: np.ptp(pi) > 0,
    ),
    trait(
        "a next state is listed more than once",
        "Such outcomes must add up, not replace one another.",
        lambda mdp: any(
            has_repeats(outcome.next_state for outcome in each if outcome.prob)
            for each in mdp.table.values()
        ),
    ),
    trait(
        "an outcome has chance 0",
        "Such an outcome must count for nothing.",
        lambda mdp: any(outcome.prob == 0 for each in mdp.table.values() for outcome in each),
    ),
    trait(
        "an action has several outcomes",
        "Look at how the outcomes' chances are used.",
        lambda mdp: any(len(each) > 1 for each in mdp.table.values()),
    ),
    trait(
        "the start is not the first state",
        "Look for code that assumes the first state.",
        _starts_later,
    ),
    trait(
        "states and actions are not their own indices",
        "Look for a state or action that is used as an index, or an index that is returned in "
        "its place.",
        lambda states: states != list(range(len(states))),
    ),
    trait(
        "states or actions are tuples",
        "Look for NumPy turning them into arrays or text.",
        lambda states, actions: any(isinstance(each, tuple) for each in states + actions),
    ),
    trait("there are more than two actions", "", _has_many_actions),
    trait(
        "there is more than one state",
        "One state alone is right, so look at the axes, and at which state is indexed.",
        lambda shape, plan=None: shape[0] > 1 and not plan,
    ),
    *SHAPE_TRAITS,
    trait(
        "a policy can loop for ever",
        "At γ = 1 such a policy has no finite value, and must not be the one that is evaluated.",
        lambda model: model.discount == 1 and model.P.sum(axis=2).max() == 1,
    ),
    trait(
        "max_steps is given",
        "Look at how the steps are counted against max_steps.",
        lambda max_steps: True,
    ),
    trait("max_steps is left to its default", "Look at that default.", _has_default_limit),
    trait(
        "there is more than one trial",
        "Look at how the trials are combined.",
        lambda num_trials: num_trials > 1,
    ),
]

# For a name that is given an MDP, but has no use for its γ.
UNDISCOUNTED_TRAITS = [each for each in TRAITS if each not in DISCOUNT_TRAITS]
