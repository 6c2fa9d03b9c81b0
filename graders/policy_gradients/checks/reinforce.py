"""Checks of part 8. rlgrade/rl/cases/scripts.py explains the shorthand."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core import Action, State
from rlgrade import Args, Part, plain, ref
from rlgrade.rl.agents import Feedback, Setup, parameter_steps
from rlgrade.rl.cases.draw import ACTIONS, DISCOUNTS, LONG, RLDraw, named
from rlgrade.rl.cases.networks import double_precision, draw_layers
from rlgrade.rl.cases.scripts import delicate_script, long_script, scripted
from rlgrade.rl.views import model_update, shorter_episodes
from rlgrade.spec.answers import spell

from ..probes.reinforce import acting_and_learning, choices, loss_and_gradient, policy, read_pi
from ..views import loss_gradient
from .defaults import DEFAULTS

part = Part("reinforce", draw=RLDraw, key_context=double_precision, **DEFAULTS)


def add_loss(name: str, formula: str, is_weighted: bool) -> None:
    """Check a loss and its gradient, on ordinary logits and on huge ones."""
    per_step = ["logits", "actions", "weights"] if is_weighted else ["logits", "actions"]

    def case(
        draw: RLDraw, logits: np.ndarray, actions: list[int] | None = None, sign: int = 0
    ) -> Args:
        """Add actions unless they are given and, for a weighted loss, weights of that sign."""
        actions = actions or draw.shapes.integers(logits.shape[1], size=len(logits)).tolist()
        weights = dict(weights=draw.values(len(logits), size=3, sign=sign)) if is_weighted else {}
        return dict(logits=logits, actions=actions, **weights)

    def fine_case(fine: RLDraw) -> Args:
        """The actions are likely ones, so that the loss is small."""
        logits = np.round(fine.values(3, 3) + 2.5 * np.eye(3)[[2, 0, 2]], 4)
        weights = dict(weights=fine.values(3, sign=1)) if is_weighted else {}
        return dict(logits=logits, actions=[2, 0, 2], **weights)

    def answer(logits: np.ndarray, actions: list[int], weights: Any = None) -> tuple[Any, ...]:
        extra = dict(weights=weights) if is_weighted else {}
        found = loss_and_gradient(getattr(ref.reinforce, name), logits, actions, **extra)
        return plain(found["loss"]), plain(found["gradient"])

    @part.value(
        name,
        f"returns {formula}, with its gradient",
        probe=loss_and_gradient,
        weight=2,
        view=loss_gradient,
        shrink=per_step,
    )
    def ordinary_logits(draw: RLDraw) -> Iterator[Args]:
        for shape in [(1, 2), (1, 3), (2, 1), (2, 2), (3, 2), (3, 3), (2, 4), (5, 3)]:
            yield case(draw, draw.theta(*shape))
        yield case(draw, draw.theta(3, 2), sign=1)
        yield case(draw, np.zeros((3, 2)), sign=-1)
        yield draw.delicate(fine_case, answer)
        draw = draw.fixed
        if is_weighted:
            spread = case(draw, draw.theta(3, 3))  # A weight of 0, and one far from the others.
            yield spread | dict(weights=np.array([0.0, draw.value(size=500), draw.value()]))
            # Its gradient is 0, but is there.
            yield case(draw, draw.theta(2, 3)) | dict(weights=np.zeros(2))
        # One sign, lest the sum cancel to rounding noise.
        yield case(draw, draw.theta(LONG, 2), sign=1)

    @part.value(
        name,
        "stays right for logits as large as ±1000",
        topic="extremes",
        probe=loss_and_gradient,
        weight=0.5,
        hint="ordinary logits are right, so a tiny chance is rounded, clipped or padded before its "
        "log is taken.",
        view=loss_gradient,
        shrink=per_step,
    )
    def huge_logits(draw: RLDraw) -> Iterator[Args]:
        # Whole logits are exact in float32. One row makes the loss, and its tolerance, large.
        for signs, actions in [
            ([[1, -1]], [1]),
            ([[0, 1, -1], [-1, -1, -1]], [0, 2]),
            ([[-1, 0], [1, 1], [1, -1]], [0, 1, 0]),
        ]:
            offsets = 997.0 * np.array(signs)
            logits = offsets + np.round(draw.values(*offsets.shape, size=2.5))
            yield case(draw, logits, actions, sign=1)
        yield case(draw, np.round(draw.theta(1, 2) + [-15, 15], 1), actions=[0], sign=1)
        if is_weighted:  # A small weight, so that the gradient's tolerance is at its least.
            small = draw.fixed.fine.values(1, sign=1)
            yield dict(logits=np.array([[-15.0, 15.0]]), actions=[0], weights=small)


add_loss("imitation_loss", "−Σ log π(a_t)", is_weighted=False)
add_loss("reinforce_loss", "−Σ w_t log π(a_t)", is_weighted=True)


def learner(
    draw: RLDraw,
    states: list[State],
    actions: list[Action],
    discount: float | None = None,
    kind: str = "linear",
) -> Setup:
    layers = draw_layers(draw, len(states), len(actions), kind)
    learning_rate = draw.pick([0.06, 0.08, 0.12, 0.15])
    return Setup(states, actions, draw.discount(discount), learning_rate, layers=layers)


def sure_learner(draw: RLDraw, actions: int) -> Setup:
    """Draw a learner that takes the last action in the last of three states, and else the first.

    Any other choice has a chance below 1e-16.
    """
    setup = learner(draw, *named(3, actions, "number"))
    setup.layers = [(np.where(np.eye(actions)[:, [0, 0, -1]], 20.0, -20.0), None)]
    return setup


def starting_policy(setup: Setup) -> list[list[float]]:
    """Return a new agent's chance of each action (column) in each state (row)."""
    agent, _ = setup.build(ref.reinforce.Reinforce, np.random.default_rng(0))
    return [read_pi(agent, setup, state) for state in setup.states]


@part.value("Reinforce", "phi is one-hot, and pi is the model's softmax", topic="pi", probe=policy)
def learners(draw: RLDraw) -> Iterator[Args]:
    for states, actions, labels, kind in [
        (1, 2, "index", "linear"),
        (2, 2, "index", "linear"),
        (2, 3, "text", "bias"),
        (3, 2, "number", "linear"),
        (3, 4, "mixed", "mlp"),
    ]:
        yield dict(setup=learner(draw, *named(states, actions, labels), kind=kind))
    draw = draw.fixed
    yield dict(setup=learner(draw, *named(3, 1, "text")))
    yield dict(setup=sure_learner(draw, actions=3))
    yield dict(setup=learner(draw, *named(3, 2, "swapped")))
    yield draw.delicate(
        lambda fine: dict(setup=learner(fine, *named(3, 3, "tuple"))), starting_policy
    )


def choice_chances(setup: Setup) -> dict[str, float]:
    return dict(zip(map(spell, setup.actions), starting_policy(setup)[-1], strict=True))


@part.random(
    "Reinforce",
    "get_action draws from pi",
    topic="get_action",
    probe=choices,
    chances=choice_chances,
    hint="`pi` and the update are right, so the fault is in how `get_action` draws from `pi`.",
)
def choice_cases(draw: RLDraw) -> Iterator[Args]:
    states, _ = named(2, 3, "text")
    setup = learner(draw, states, draw.shuffled(ACTIONS["tuple"][:3]))
    # The two states favour different actions.
    weight = np.round(draw.values(3, 2, size=0.4) + [[1.0, -0.5], [-1.0, 1.5], [0.0, 0.0]], 1)
    setup.layers = [(weight, None)]
    yield dict(setup=setup)
    draw = draw.fixed
    for actions in (2, 5):
        yield dict(setup=sure_learner(draw, actions), rng=draw.draws(5))
    setup = learner(draw, *named(1, 5, "text"))  # Chances that must not be rounded or smoothed.
    setup.layers = [(np.log(draw.fine_chances(5)).round(2)[:, None], None)]
    yield dict(setup=setup, rng=draw.fine_draws())


def large_step(draw: RLDraw, text: str) -> Args:
    """Start from a uniform policy, so that a large reward moves it by over 1 and a factor shows."""
    args = scripted(draw, learner, text, discount=1.0)
    args["setup"].layers = [(np.zeros((2, 2)), None)]
    return args


@part.trace(
    "Reinforce",
    "takes one SGD step on −G_0 Σ log π(a_t | s_t) at an end",
    topic="update",
    probe=parameter_steps,
    weight=3.5,
    view=model_update,
    shrink=shorter_episodes,
)
def updates(draw: RLDraw) -> Iterator[Args]:
    for discount in DISCOUNTS:
        yield scripted(draw, learner, "0a+!", discount=discount)
        yield scripted(draw, learner, "0b+1 1a+!", discount=discount)
    for text in [
        "0b-!",
        "0a+! | 0b-!",  # Old steps and old gradients are cleared.
        "0a+0 0a+!",  # A pair that comes twice counts twice.
        "0b+!0",  # An end, though the next state is a live one.
        "0b01 1a+!",  # A step that pays 0 has its term.
        "0b++!",  # Clipping.
    ]:
        yield scripted(draw, learner, text)
    yield scripted(draw, learner, "0a+1 1b+!", "index", whole=True, kind="bias")
    yield scripted(draw, learner, "0b-1 1a-!", "number") | dict(twin=True)
    yield scripted(draw, learner, "0b+1 1c-2 2a+! | 1c+0 0b+!", "mixed", kind="mlp")
    yield scripted(draw.fixed, learner, "0a+1 1b+!", "swapped")
    unlikely = scripted(draw, learner, "0b+!")
    unlikely["setup"].layers = [(np.array([[15.0], [-15.0]]), None)]
    yield unlikely
    draw = draw.fixed
    yield scripted(draw, learner, "0a0! | 1d+!")  # An episode that is worth 0 is over all the same.
    yield large_step(draw, "0a+1 1b++!")
    yield scripted(draw, learner, "0a+1 1a-!", min_actions=1)
    text = "0b+1 1c+2 2a+!"
    yield delicate_script(draw, parameter_steps, ref.reinforce.Reinforce, learner, text)
    setup = learner(draw, *named(2, 2, "text"), discount=0.999)
    setup.learning_rate = 1e-6
    yield long_script(draw, setup)


@part.trace(
    "Reinforce",
    "an episode that was cut off is dropped",
    topic="cut-off",
    probe=parameter_steps,
    hint="finished episodes are right, but one that was cut off still leaves its mark.",
    view=model_update,
    shrink=shorter_episodes,
)
def cut_offs(draw: RLDraw) -> Iterator[Args]:
    for text in ["0a+1 | 1b+!", "0a+! | 0b-1 1a+0 | 0a+1 1b+!"]:
        yield scripted(draw, learner, text)
    yield large_step(draw.fixed, "0b-1 | 1a++!")


@part.value(
    "Reinforce",
    "learns from the feedback alone, and acts on what it has learnt",
    topic="feedback",
    probe=acting_and_learning,
    weight=0.5,
    hint="the update and the draws are right by themselves, but not together: look at what "
    "`get_action` and `pi` remember, and at any exploration of their own.",
    shrink=shorter_episodes,
)
def lessons(draw: RLDraw) -> Iterator[Args]:
    yield scripted(draw, learner, "0a+1 1b+0 0c+! | 1a-0 0b-!") | dict(tries=0)
    # One huge reward, after which another action's chance is below 1e-20.
    layers: Any = [(np.zeros((3, 1)), None)]
    setup = Setup([5], ACTIONS["number"][:3], discount=1.0, learning_rate=0.1, layers=layers)
    reward = round(500 + 10 * draw.value(), 1) + 50
    yield dict(setup=setup, episodes=[[Feedback(5, 0, reward, "end", True)]], tries=120)
