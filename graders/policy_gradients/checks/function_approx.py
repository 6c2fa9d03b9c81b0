"""Checks of part 4's torch agent."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core import Action, State
from rlgrade.spec.check import Answer, Args, Check
from rlgrade.checks.agents import (
    BOOTSTRAPS,
    Setup,
    case,
    delicate_script,
    parameter_steps,
    policy_checks,
)
from rlgrade.checks.draw import LABELS, MOVES, Draw
from rlgrade.checks.networks import draw_layers

NAME = "function_approx.ParameterizedQLearning"


def learner(
    draw: Draw,
    states: list[State],
    actions: list[Action],
    discount: float | None = None,
    epsilon: float = 1.0,
    kind: str = "linear",
) -> Setup:
    # Steps this small never overshoot, so float32's rounding does not grow from step to step.
    learning_rate = draw.pick([0.03, 0.04, 0.06, 0.07])
    layers = draw_layers(draw, len(states) * len(actions), 1, kind)
    return Setup(states, actions, draw.discount(discount), learning_rate, epsilon, layers)


def pessimist(draw: Draw, states: list[State], actions: list[Action], **fixed: Any) -> Setup:
    """Draw a learner whose values are well apart, and all negative in the first state."""
    setup = learner(draw, states, actions, **fixed)
    rows = [draw.distinct(len(actions), sign=-(state == 0)) for state in range(len(states))]
    if (
        len(actions) > 2
    ):  # The second action is then the worst in one state, and the best in another.
        rows[0][1], rows[-1][1] = -9.0, 9.0
    setup.layers = [(np.reshape(rows, (1, -1)), None)]
    return setup


def features(agent_class: Any, setup: Setup) -> Answer:
    """Build an agent, and read phi and q_value for each pair."""
    agent, _ = setup.build(agent_class, np.random.default_rng(0))
    pairs = [(state, action) for state in setup.states for action in setup.actions]
    return {f"phi{pair!r}": agent.phi(*pair) for pair in pairs} | {"q_value": setup.table(agent)}


def learners(draw: Draw) -> Iterator[Args]:
    for states, actions, labels, kind in [
        (1, 2, "index", "linear"),
        (2, 2, "index", "bias"),
        (2, 3, "index", "linear"),
        (3, 2, "number", "linear"),
        (3, 2, "mixed", "mlp"),
    ]:
        yield dict(setup=learner(draw, LABELS[labels][:states], MOVES[labels][:actions], kind=kind))
    draw = draw.costly
    yield dict(setup=learner(draw, LABELS["text"][:3], MOVES["text"][:1]))
    yield dict(setup=learner(draw, LABELS["swapped"][:3], MOVES["swapped"][:2]))

    def table(setup: Setup) -> np.ndarray:
        return features(draw.ref.ParameterizedQLearning, setup)["q_value"]

    names, moves = LABELS["tuple"][:3], MOVES["tuple"][:4]
    yield draw.delicate(lambda fine: dict(setup=learner(fine, names, moves)), table)


def steps(draw: Draw) -> Iterator[Args]:
    for text in BOOTSTRAPS:
        drawn = case(draw, learner, text)
        # The scripts count on values that start at 0, so start near it, with the rewards' sign.
        sign = np.sign(drawn["episodes"][0][0].reward)
        weight = drawn["setup"].layers[0][0]
        weight[:] = sign * np.round(abs(weight) / 10, 2)
        yield drawn
    yield case(draw, learner, "0a+1", discount=1.0)
    yield case(draw, learner, "0a+1", discount=0.0)
    yield case(draw, learner, "0b-1", epsilon=0.0)
    yield case(draw, learner, "0a+!", kind="bias")
    yield case(draw, learner, "0b-!", kind="mlp")
    yield case(draw, learner, "0a+1 1b-!", "index", whole=True, kind="bias")
    yield case(draw, learner, "0b+1 1a-!") | dict(twin=True)
    yield case(draw, learner, "0b+1 1c-2 2a+! | 1c+0 0b-!2", "mixed", kind="mlp")
    draw = draw.costly
    yield case(draw, learner, "0a+1 1a-!", min_actions=1, epsilon=0.3)
    four = case(draw, learner, "0d+1")
    four["setup"].layers[0][0][0, -1] = 2.5  # The best of four is the last.
    yield four
    for start, reward in [(0.0, 0.02), (1.5, 0.0)]:  # A tiny error, and a target of 0.
        last = case(draw, learner, "0a+! | 1b+!", "swapped")
        last["setup"].layers[0][0][:] = start
        last["episodes"][1] = [last["episodes"][1][0]._replace(reward=reward)]
        yield last
    text = "2c+! | 0b+2"
    yield delicate_script(draw, parameter_steps, draw.ref.ParameterizedQLearning, learner, text)


CHECKS = [
    Check(
        NAME, "phi", "phi is one-hot, and q_value is the model's value of it", learners, features
    ),
    Check(
        NAME,
        "update",
        "takes one SGD step on (Q − target)², with the target held constant",
        steps,
        parameter_steps,
        weight=5,
    ),
    *policy_checks(NAME, pessimist),
]
