"""Checks of part 3."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core import Model, Outcome, Step
from rlgrade import TRUTH, Args, Part, ref
from rlgrade.judge.compare import close_together, size
from rlgrade.rl.cases.diagnosis import DISCOUNT_AS_IF
from rlgrade.rl.cases.draw import LONG, named
from rlgrade.rl.cases.mdps import MDPDraw
from rlgrade.rl.views import shorter_episodes

from ..probes.planning import any_optimal, model_of, optimal_policy, optimal_values, values
from .defaults import AS_IF, DEFAULTS, MAY_SWEEP
from .models import lookalikes, models_with_policies

# With another γ, value iteration may never settle. So those changes only keep their places.
AS_IF_BUT_DISCOUNT = [
    each._replace(change=lambda: {}) if each in DISCOUNT_AS_IF else each for each in AS_IF
]

part = Part("planning", draw=MDPDraw, **DEFAULTS)


@part.value("build_model", "returns any MDP's arrays", probe=model_of, weight=2)
def mdps(draw: MDPDraw) -> Iterator[Args]:
    for repeats, zeros in [(False, False), (True, False), (False, True)]:
        yield dict(mdp=draw.mdp(1, 1, repeats=repeats, zeros=zeros))
        yield dict(mdp=draw.mdp(2, 2, discount=1.0, repeats=repeats, zeros=zeros))
        yield dict(mdp=draw.mdp(2, 3, labels="text", repeats=repeats, zeros=zeros))
    yield dict(mdp=draw.mdp(3, 2, discount=0.0, start=2))
    yield dict(mdp=draw.mdp(3, 2, labels="number", start=1))
    yield dict(mdp=draw.mdp(3, 2, discount=1.0, labels="tuple", start=2))
    yield dict(mdp=draw.mdp(5, 3, labels="mixed", start=3, repeats=True, zeros=True))
    gamble = draw.mdp(1, 1)  # A tiny chance counts where much is at stake.
    gamble.table[0, 0] = [Outcome(1 - 1e-7, draw.value(), 0), Outcome(1e-7, -1e7, 1)]
    yield dict(mdp=gamble)
    turned = draw.mdp(3, 2)
    turned.states, turned.actions = turned.states[::-1], turned.actions[::-1]
    yield dict(mdp=turned)
    draw = draw.fixed
    yield dict(mdp=draw.ring(end=0))  # No chance, and an end that could pass for an index.
    yield dict(mdp=draw.mdp(5, 2, discount=0.9, start=2))  # The rover's size.
    yield draw.delicate(
        lambda fine: dict(mdp=fine.mdp(3, 2)), lambda mdp: ref.planning.build_model(mdp)[:2]
    )


def experience(
    draw: MDPDraw,
    states: int,
    actions: int,
    lengths: list[int],
    labels: str = "index",
    cut_off: bool = False,
    **options: Any,
) -> Args:
    """Draw episodes of these lengths. The other options are those of `draw.episode`."""
    names, moves = named(states, actions, labels)
    ends = {-1: -1, states: states} if labels == "index" else {-1: "goal", states: "pit"}
    name_of = dict(enumerate(names)) | ends
    episodes = []
    for length in lengths:
        drawn = draw.episode(states, actions, length + 1 if cut_off else length, **options)
        episodes.append(
            [Step(names[s], moves[a], r, name_of[to]) for s, a, r, to in drawn[:length]]
        )
    return dict(episodes=episodes, states=names, actions=moves, discount=draw.discount())


@part.value(
    "estimate_model",
    "returns P from counts and R from mean rewards",
    probe=model_of,
    weight=2,
    shrink=shorter_episodes,
)
def experiences(draw: MDPDraw) -> Iterator[Args]:
    yield experience(draw, 1, 1, [1])
    yield experience(draw, 1, 1, [1, 1])
    yield experience(draw, 1, 1, [3])
    yield experience(draw, 2, 2, [1])
    yield experience(draw, 2, 1, [2], revisit=False)
    yield experience(draw, 3, 2, [3], "text", revisit=False)
    yield experience(draw, 3, 2, [2], revisit=False, cut_off=True)
    yield experience(draw, 2, 1, [4, 3], whole=True)
    yield experience(draw, 2, 3, [5, 2, 6], cut_off=True)
    yield experience(draw, 3, 2, [4, 6, 3], "number") | dict(discount=1.0)
    yield experience(draw, 3, 2, [5, 5, 4], "tuple") | dict(discount=0.0)
    yield experience(draw, 4, 3, [8, 3, 9, 5], "mixed")
    # The first episode's start is neither the commonest nor the last.
    starts = [[Step(state, 0, draw.value(), 3)] for state in (1, 2, 2, 0)]
    yield experience(draw, 3, 1, [1]) | dict(episodes=starts)
    draw = draw.fixed
    # Pairs that were tried though their mean reward is 0, and an episode that comes twice.
    reward = draw.value()
    twice = [
        Step(0, 0, 0.0, 1),
        Step(1, 0, reward, 0),
        Step(0, 1, reward, 1),
        Step(1, 0, -reward, 2),
    ]
    yield experience(draw, 2, 2, [1]) | dict(episodes=[twice, twice, [Step(0, 1, draw.value(), 2)]])
    # A reward of 0 counts in its pair's mean.
    yield experience(draw, 1, 1, [1]) | dict(episodes=[[Step(0, 0, 0.0, 0), Step(0, 0, reward, 1)]])

    def thirds(fine: MDPDraw) -> Args:
        episode = list(map(Step, [0, 0, 1, 0], [0, 0, 1, 0], fine.rewards(4), [0, 1, 0, 2]))
        return dict(episodes=[episode] * 2, states=[0, 1], actions=[0, 1], discount=fine.discount())

    yield draw.delicate(thirds, lambda *args: ref.planning.estimate_model(*args)[:2])
    yield experience(draw, 2, 2, [LONG])


def endless_model(fine: MDPDraw) -> Model:
    """Draw a Model with values below 1, on which sweeps are right if they stop at a change of 1e-5.

    No step ends, so the error left is 6.5 to 7.3 times the last change: too much at 2e-5.
    """
    P = np.array([fine.policy(2, 3) for _ in range(3)])
    return Model(P, fine.values(3, 2, size=1.2, sign=1), 1, 0.88)


@part.check(
    "evaluate_policy",
    "returns V^π and Q^π",
    probe=values,
    judge=close_together,
    weight=2,
    **MAY_SWEEP,
)
def evaluations(draw: MDPDraw) -> Iterator[Args]:
    yield from models_with_policies(draw)
    yield draw.delicate(
        lambda fine: dict(model=endless_model(fine), pi=fine.policy(3, 2)),
        ref.planning.evaluate_policy,
    )


def is_slow(model: Model) -> bool:
    return model.discount * model.P.sum(axis=2).min() >= 0.98


def hard_models(draw: MDPDraw) -> Iterator[Model]:
    """Draw Models in which the best action is easy to get wrong."""
    for discount in (1.0, 0.9):
        # The first action loops for ever, at a cost. The way out looks worse for a step or two.
        P = np.zeros((3, 2, 3))
        P[[0, 1, 2], 0, [0, 1, 2]] = P[[0, 1], 1, [1, 2]] = 1
        costs = [least + draw.values(3, size=0.5, sign=1) for least in (1, 2)]
        yield Model(P, -np.stack(costs, axis=1), 0, discount)
    for gaps in ([0, 0.004, -0.004], [0.004, 0, -1]):  # Close, but no tie.
        R = np.round(draw.value() + np.array([gaps]), 3)
        yield Model(np.zeros((1, 3, 1)), R, 0, draw.discount())
    for discount, prize in [(0.9, 3.0), (0.3, 2.0)]:
        # Take a little now, or a little more one step later. Only γ decides.
        P, now, order = np.zeros((2, 3, 2)), draw.value(sign=1), draw.shuffled([0, 1, 2])
        P[0, 1, 1] = 1
        R = np.array([[now, 0.0, -now], [-now, now, round(prize * now, 1)]])
        yield Model(P[:, order], R[:, order], 0, discount)
    draw = draw.fixed
    tied = draw.model(2, 2)  # Each action is listed twice, so two are best.
    yield tied._replace(P=tied.P.repeat(2, axis=1), R=tied.R.repeat(2, axis=1))
    # Best actions that are not side by side, or not first, and values far below 0.
    R = draw.value(sign=1) * np.array([[1, -1, 1], [-1, 1, 1]])
    yield Model(np.zeros((2, 3, 2)), R, 0, draw.discount())
    R = 1e7 * np.array([draw.distinct(3, sign=-1)])
    yield Model(np.zeros((1, 3, 1)), R.round(), 0, draw.discount())
    yield from lookalikes(draw)
    yield from draw.patient_models()
    yield draw.delicate(
        lambda fine: dict(model=endless_model(fine)),
        lambda model: ref.planning.value_iteration(model)[0],
    )["model"]


@part.value(
    "value_iteration",
    "returns V*",
    topic="values",
    probe=optimal_values,
    as_if=AS_IF_BUT_DISCOUNT,
    **MAY_SWEEP,
)
def value_problems(draw: MDPDraw) -> Iterator[Args]:
    for model in [*draw.models(), *hard_models(draw)]:
        yield dict(model=model)


def best_actions(model: Model, tolerance: float) -> list[list[int]]:
    """List the actions that are optimal in each state, to within the tolerance."""
    V, policy = ref.planning.value_iteration(model)
    _, Q = ref.planning.evaluate_policy(model, np.eye(model.R.shape[1])[policy])
    return [np.flatnonzero(row >= row.max() - 2 * tolerance * size(V)).tolist() for row in Q]


@part.check(
    "value_iteration",
    "returns an optimal action for each state",
    topic="policy",
    probe=optimal_policy,
    judge=any_optimal,
    hint="V* is right, so the fault is in how the policy is read off it.",
    as_if=AS_IF_BUT_DISCOUNT,
)
def policy_problems(draw: MDPDraw) -> Iterator[Args]:
    quick = [model for model in draw.models() if not is_slow(model)]
    for model in [*quick, *hard_models(draw)]:
        yield {"model": model, TRUTH: best_actions(model, draw.tolerance)}
