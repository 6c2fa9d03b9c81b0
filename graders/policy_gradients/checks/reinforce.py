"""Checks of part 8."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core import Action, State
from rlgrade.spec.check import Answer, Args, Check
from rlgrade.checks import kit, networks
from rlgrade.checks.agents import (
    Feedback,
    Script,
    Setup,
    case,
    delicate_script,
    long_script,
    parameter_steps,
    play,
)
from rlgrade.checks.draw import DISCOUNTS, LABELS, LONG, MOVES, Draw
from rlgrade.judge.frequencies import FIRST_DRAWS, frequencies
from rlgrade.spec.answers import Breach, plain, spell


def loss_and_gradient(
    loss_function: Any, logits: np.ndarray, actions: list[int], **weights: np.ndarray
) -> Answer:
    """Call the loss on these as tensors, and differentiate it with respect to the logits."""
    import torch

    leaf = networks.tensor(logits).requires_grad_()
    args = dict(logits=leaf.clone(), actions=torch.tensor(actions))
    args |= {key: networks.tensor(value) for key, value in weights.items()}
    before = {key: value.detach().clone() for key, value in args.items()}
    loss = loss_function(*args.values())
    for key, value in args.items():
        if not torch.equal(value, before[key]):
            raise Breach(f"The call changed its argument `{key}`.")
    if not isinstance(loss, torch.Tensor):
        raise Breach(f"Expected a tensor, but got {plain(loss)!r:.100}.")
    if loss.requires_grad:
        loss.sum().backward()
    gradient = "none: the loss is cut off from the logits" if leaf.grad is None else leaf.grad
    return {"loss": loss, "gradient": gradient}


def loss_cases(draw: Draw, weighted: bool, huge: bool) -> Iterator[Args]:
    def one(logits: np.ndarray, actions: list[int] | None = None, sign: int = 0) -> Args:
        actions = actions or draw.shapes.integers(logits.shape[1], size=len(logits)).tolist()
        weights = dict(weights=draw.values(len(logits), size=3, sign=sign)) if weighted else {}
        return dict(logits=logits, actions=actions) | weights

    if huge:
        # Whole logits are exact in float32. One row makes the loss, and its tolerance, large.
        for signs, actions in [
            ([[1, -1]], [1]),
            ([[0, 1, -1], [-1, -1, -1]], [0, 2]),
            ([[-1, 0], [1, 1], [1, -1]], [0, 1, 0]),
        ]:
            offsets = 997.0 * np.array(signs)
            yield one(offsets + np.round(draw.values(*offsets.shape, size=2.5)), actions, sign=1)
        yield one(np.round(draw.theta(1, 2) + [-15, 15], 1), [0], sign=1)
        if weighted:  # A small weight, so that the gradient's tolerance is at its least.
            small = draw.costly.fine.values(1, sign=1)
            yield dict(logits=np.array([[-15.0, 15.0]]), actions=[0], weights=small)
        return
    for shape in [(1, 2), (1, 3), (2, 1), (2, 2), (3, 2), (3, 3), (2, 4), (5, 3)]:
        yield one(draw.theta(*shape))
    yield one(draw.theta(3, 2), sign=1)
    yield one(np.zeros((3, 2)), sign=-1)

    def fine_case(fine: Draw) -> Args:
        """The actions are likely ones, so that the loss is small."""
        logits = np.round(fine.values(3, 3) + 2.5 * np.eye(3)[[2, 0, 2]], 4)
        weights = dict(weights=fine.values(3, sign=1)) if weighted else {}
        return dict(logits=logits, actions=[2, 0, 2]) | weights

    def answer(logits: np.ndarray, actions: list[int], weights: Any = None) -> tuple[Any, ...]:
        function = draw.ref.reinforce_loss if weighted else draw.ref.imitation_loss
        named = dict(weights=weights) if weighted else {}
        return tuple(map(plain, loss_and_gradient(function, logits, actions, **named).values()))

    yield draw.delicate(fine_case, answer)
    draw = draw.costly
    if weighted:  # A weight of 0, and one far from the others.
        yield one(draw.theta(3, 3)) | dict(weights=np.array([0.0, draw.value(500), draw.value()]))
        yield one(draw.theta(2, 3)) | dict(weights=np.zeros(2))  # Its gradient is 0, but is there.
    yield one(draw.theta(LONG, 2), sign=1)  # One sign, lest the sum cancel to rounding noise.


def loss_checks(name: str, formula: str, weighted: bool) -> list[Check]:
    return [
        Check(
            f"reinforce.{name}",
            "value",
            f"returns {formula}, with its gradient",
            lambda draw: loss_cases(draw, weighted, huge=False),
            loss_and_gradient,
            weight=2,
        ),
        Check(
            f"reinforce.{name}",
            "extremes",
            "stays right for logits as large as ±1000",
            lambda draw: loss_cases(draw, weighted, huge=True),
            loss_and_gradient,
            weight=0.5,
            hint="ordinary logits are right, so a tiny chance is rounded, clipped or padded "
            "before its log is taken.",
        ),
    ]


def learner(
    draw: Draw,
    states: list[State],
    actions: list[Action],
    discount: float | None = None,
    kind: str = "linear",
) -> Setup:
    layers = networks.draw_layers(draw, len(states), len(actions), kind)
    learning_rate = draw.pick([0.06, 0.08, 0.12, 0.15])
    return Setup(states, actions, draw.discount(discount), learning_rate, layers=layers)


def sure_learner(draw: Draw, actions: int) -> Setup:
    """Draw a learner that takes the last action in the last of three states, and else the first.

    Any other choice has a chance below 1e-16.
    """
    setup = learner(draw, LABELS["number"][:3], MOVES["number"][:actions])
    setup.layers = [(np.where(np.eye(actions)[:, [0, 0, -1]], 20.0, -20.0), None)]
    return setup


def _chances(agent: Any, setup: Setup, state: State) -> list[Any]:
    found = agent.pi(state)
    if not isinstance(found, dict) or sorted(map(spell, found)) != sorted(
        map(spell, setup.actions)
    ):
        raise Breach(
            f"pi({state!r}) must be a dict from each action to its chance, not "
            f"{plain(found)!r:.150}."
        )
    return [found[action] for action in setup.actions]


def policy(agent_class: Any, setup: Setup) -> Answer:
    """Build an agent, and read phi and pi for each state."""
    agent, _ = setup.build(agent_class, np.random.default_rng(0))
    answer = {f"phi({state!r})": agent.phi(state) for state in setup.states}
    return answer | {f"pi({state!r})": _chances(agent, setup, state) for state in setup.states}


def learners(draw: Draw) -> Iterator[Args]:
    for states, actions, labels, kind in [
        (1, 2, "index", "linear"),
        (2, 2, "index", "linear"),
        (2, 3, "text", "bias"),
        (3, 2, "number", "linear"),
        (3, 4, "mixed", "mlp"),
    ]:
        yield dict(setup=learner(draw, LABELS[labels][:states], MOVES[labels][:actions], kind=kind))
    draw = draw.costly
    yield dict(setup=learner(draw, LABELS["text"][:3], MOVES["text"][:1]))
    yield dict(setup=sure_learner(draw, 3))
    yield dict(setup=learner(draw, LABELS["swapped"][:3], MOVES["swapped"][:2]))

    def table(setup: Setup) -> list[Any]:
        agent, _ = setup.build(draw.ref.Reinforce, np.random.default_rng(0))
        return [_chances(agent, setup, state) for state in setup.states]

    names, moves = LABELS["tuple"][:3], MOVES["tuple"][:3]
    yield draw.delicate(lambda fine: dict(setup=learner(fine, names, moves)), table)


def choices(agent_class: Any, setup: Setup, seed: int, count: int) -> Answer:
    """Call get_action `count` times in the last state, after once in the first."""
    import torch

    def start(rng: np.random.Generator) -> kit.Drawer:
        agent, _ = setup.build(agent_class, rng)
        torch.default_generator.manual_seed(seed)
        agent.begin_episode()
        agent.get_action(setup.states[0])
        return lambda: (None, [spell(agent.get_action(setup.states[-1]))])

    return kit.sample(start, seed, count)


def choice_chances(ref: Any, setup: Setup, **_: Any) -> dict[str, float]:
    agent, _model = setup.build(ref.Reinforce, np.random.default_rng(0))
    return {spell(action): chance for action, chance in agent.pi(setup.states[-1]).items()}


def choice_cases(draw: Draw) -> Iterator[Args]:
    setup = learner(draw, LABELS["text"][:2], draw.shuffled(MOVES["tuple"][:3]))
    weight = np.round(draw.values(3, 2, size=0.4) + [[1.0, -0.5], [-1.0, 1.5], [0.0, 0.0]], 1)
    setup.layers = [(weight, None)]
    yield dict(setup=setup, seed=draw.seed(), count=FIRST_DRAWS)
    draw = draw.costly
    for actions in (2, 5):
        yield dict(setup=sure_learner(draw, actions), seed=draw.seed(), count=5)


def acting_and_learning(agent_class: Any, setup: Setup, episodes: Script, tries: int) -> Answer:
    """Ask for an action before each feedback, but feed the script's. Then ask `tries` times."""
    first = setup.states[0]
    for _, _, agent, _model in play(agent_class, setup, episodes):
        agent.get_action(first)
        chances = plain(_chances(agent, setup, first))
    agent.begin_episode()
    played = sorted({spell(agent.get_action(first)) for _ in range(tries)})
    return {
        "parameters": networks.parameters(_model),
        "pi after learning": chances,
        "actions played after learning": ", ".join(played),
    }


def lessons(draw: Draw) -> Iterator[Args]:
    yield case(draw, learner, "0a+1 1b+0 0c+! | 1a-0 0b-!") | dict(tries=0)
    # One huge reward, after which another action's chance is below 1e-20.
    setup = Setup([5], MOVES["number"][:3], 1.0, 0.1, layers=[(np.zeros((3, 1)), None)])
    reward = round(500 + 10 * draw.value(), 1) + 50
    yield dict(setup=setup, episodes=[[Feedback(5, 0, reward, "end", True)]], tries=120)


def large_step(draw: Draw, text: str) -> Args:
    """Start from a uniform policy, so that a large reward moves it by over 1 and a factor shows."""
    args = case(draw, learner, text, discount=1.0)
    args["setup"].layers = [(np.zeros((2, 2)), None)]
    return args


def updates(draw: Draw) -> Iterator[Args]:
    for discount in DISCOUNTS:
        yield case(draw, learner, "0a+!", discount=discount)
        yield case(draw, learner, "0b+1 1a+!", discount=discount)
    for text in ["0b-!", "0a+! | 0b-!", "0a+0 0a+!", "0b+!0", "0b01 1a+!", "0b++!"]:
        yield case(draw, learner, text)
    yield case(draw, learner, "0a+1 1b+!", "index", whole=True, kind="bias")
    yield case(draw, learner, "0b-1 1a-!", "number") | dict(twin=True)
    yield case(draw, learner, "0b+1 1c-2 2a+! | 1c+0 0b+!", "mixed", kind="mlp")
    yield case(draw.costly, learner, "0a+1 1b+!", "swapped")
    unlikely = case(draw, learner, "0b+!")
    unlikely["setup"].layers = [(np.array([[15.0], [-15.0]]), None)]
    yield unlikely
    draw = draw.costly
    yield case(draw, learner, "0a0! | 1d+!")  # An episode that is worth 0 is over all the same.
    yield large_step(draw, "0a+1 1b++!")
    yield case(draw, learner, "0a+1 1a-!", min_actions=1)
    yield delicate_script(draw, parameter_steps, draw.ref.Reinforce, learner, "0b+1 1c+2 2a+!")
    setup = learner(draw, LABELS["text"][:2], MOVES["text"][:2], 0.999)
    setup.learning_rate = 1e-6
    yield long_script(draw, setup)


def cut_offs(draw: Draw) -> Iterator[Args]:
    for text in ["0a+1 | 1b+!", "0a+! | 0b-1 1a+0 | 0a+1 1b+!"]:
        yield case(draw, learner, text)
    yield large_step(draw.costly, "0b-1 | 1a++!")


CHECKS = [
    *loss_checks("imitation_loss", "−Σ log π(a_t)", weighted=False),
    *loss_checks("reinforce_loss", "−Σ w_t log π(a_t)", weighted=True),
    Check(
        "reinforce.Reinforce",
        "pi",
        "phi is one-hot, and pi is the model's softmax",
        learners,
        policy,
    ),
    Check(
        "reinforce.Reinforce",
        "get_action",
        "get_action draws from pi",
        choice_cases,
        choices,
        frequencies,
        choice_chances,
        hint="`pi` and the update are right, so the fault is in how `get_action` draws from `pi`.",
    ),
    Check(
        "reinforce.Reinforce",
        "update",
        "takes one SGD step on −G_0 Σ log π(a_t | s_t) at an end",
        updates,
        parameter_steps,
        weight=3.5,
    ),
    Check(
        "reinforce.Reinforce",
        "cut-off",
        "an episode that was cut off is dropped",
        cut_offs,
        parameter_steps,
        hint="finished episodes are right, but one that was cut off still leaves its mark.",
    ),
    Check(
        "reinforce.Reinforce",
        "feedback",
        "learns from the feedback alone, and acts on what it has learnt",
        lessons,
        acting_and_learning,
        weight=0.5,
        hint="the update and the draws are right by themselves, but not together: look at what "
        "`get_action` and `pi` remember, and at any exploration of their own.",
    ),
]
