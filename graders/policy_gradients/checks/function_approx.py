"""Checks of part 4's torch agent. rlgrade/rl/cases/scripts.py explains the shorthand."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core import Action, State
from rlgrade import Args, Part, ref
from rlgrade.rl.agents import Setup, parameter_steps
from rlgrade.rl.cases.draw import RLDraw, named
from rlgrade.rl.cases.networks import double_precision, draw_layers
from rlgrade.rl.cases.policies import add_policy_checks
from rlgrade.rl.cases.scripts import BOOTSTRAPS, delicate_script, scripted
from rlgrade.rl.views import model_update, shorter_episodes

from ..probes.function_approx import features
from .defaults import DEFAULTS

NAME = "ParameterizedQLearning"

part = Part("function_approx", draw=RLDraw, key_context=double_precision, **DEFAULTS)


def learner(
    draw: RLDraw,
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


def pessimist(draw: RLDraw, states: list[State], actions: list[Action], **fixed: Any) -> Setup:
    """Draw a learner whose values are well apart, and all negative in the first state."""
    setup = learner(draw, states, actions, **fixed)
    rows = [draw.distinct(len(actions), sign=-1)]
    rows += [draw.distinct(len(actions)) for _ in states[1:]]
    if len(actions) > 2:
        # The second action is then the worst in one state, and the best in another.
        rows[0][1], rows[-1][1] = -9.0, 9.0
    setup.layers = [(np.reshape(rows, (1, -1)), None)]
    return setup


def weights_of(case: Args) -> np.ndarray:
    """Return a linear model's one weight for each pair, to be changed in place."""
    [(weight, _)] = case["setup"].layers
    return weight[0]


@part.value(
    NAME, "phi is one-hot, and q_value is the model's value of it", topic="phi", probe=features
)
def learners(draw: RLDraw) -> Iterator[Args]:
    for states, actions, labels, kind in [
        (1, 2, "index", "linear"),
        (2, 2, "index", "bias"),
        (2, 3, "index", "linear"),
        (3, 2, "number", "linear"),
        (3, 2, "mixed", "mlp"),
    ]:
        yield dict(setup=learner(draw, *named(states, actions, labels), kind=kind))
    draw = draw.fixed
    yield dict(setup=learner(draw, *named(3, 1, "text")))
    yield dict(setup=learner(draw, *named(3, 2, "swapped")))
    yield draw.delicate(
        lambda fine: dict(setup=learner(fine, *named(3, 4, "tuple"))),
        lambda setup: features(ref.function_approx.ParameterizedQLearning, setup)["q_value"],
    )


@part.trace(
    NAME,
    "takes one SGD step on (Q − target)², with the target held constant",
    topic="update",
    probe=parameter_steps,
    weight=5,
    view=model_update,
    shrink=shorter_episodes,
)
def steps(draw: RLDraw) -> Iterator[Args]:
    for text in BOOTSTRAPS:
        case = scripted(draw, learner, text)
        # The scripts count on values that start at 0, so start near it, with the rewards' sign.
        weights, sign = weights_of(case), np.sign(case["episodes"][0][0].reward)
        weights[:] = sign * np.round(abs(weights) / 10, 2)
        yield case
    yield scripted(draw, learner, "0a+1", discount=1.0)
    yield scripted(draw, learner, "0a+1", discount=0.0)
    yield scripted(draw, learner, "0b-1", epsilon=0.0)
    yield scripted(draw, learner, "0a+!", kind="bias")
    yield scripted(draw, learner, "0b-!", kind="mlp")
    yield scripted(draw, learner, "0a+1 1b-!", "index", whole=True, kind="bias")
    yield scripted(draw, learner, "0b+1 1a-!") | dict(twin=True)
    yield scripted(draw, learner, "0b+1 1c-2 2a+! | 1c+0 0b-!2", "mixed", kind="mlp")
    draw = draw.fixed
    yield scripted(draw, learner, "0a+1 1a-!", min_actions=1, epsilon=0.3)
    case = scripted(draw, learner, "0d+1")
    weights_of(case)[-1] = 2.5  # The best of four is the last.
    yield case
    for start, reward in [(0.0, 0.02), (1.5, 0.0)]:  # A tiny error, and a target of 0.
        case = scripted(draw, learner, "0a+! | 1b+!", "swapped")
        weights_of(case)[:] = start
        case["episodes"][1] = [case["episodes"][1][0]._replace(reward=reward)]
        yield case
    agent_class = ref.function_approx.ParameterizedQLearning
    yield delicate_script(draw, parameter_steps, agent_class, learner, "2c+! | 0b+2")


add_policy_checks(part, NAME, pessimist)
