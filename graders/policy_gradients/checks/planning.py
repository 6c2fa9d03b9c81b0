"""Checks of part 3."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core import Model, Outcome, Step
from rlgrade.spec.check import Answer, Args, Ask, Case, Check
from rlgrade.spec.failure import Failure
from rlgrade.checks.draw import LABELS, LONG, MOVES, Draw
from rlgrade.checks.rollouts import ring
from rlgrade.checks.variance import ROVER_THETA
from rlgrade.judge.compare import TOLERANCE, array, close_together, size
from rlgrade.spec.answers import Breach, plain


def pair(answer: Any, first: str, second: str) -> Answer:
    """Label the two items of an answer."""
    if not (isinstance(plain(answer), list) and len(answer) == 2):
        raise Breach(f"Expected the pair ({first}, {second}), but got {plain(answer)!r:.100}.")
    return {first: answer[0], second: answer[1]}


def model_of(function: Any, **args: Any) -> Answer:
    """Call the function, and label the fields of the Model that it returns."""
    model = function(*args.values())
    if not (isinstance(model, tuple | list) and len(model) == len(Model._fields)):
        raise Breach(f"Expected a Model, but got {plain(model)!r:.100}.")
    if not all(hasattr(field, "shape") for field in model[:2]):
        raise Breach("Model.P and Model.R must be arrays.")
    return dict(zip(Model._fields, model, strict=True))


def mdps(draw: Draw) -> Iterator[Args]:
    for extras in ("", "repeats", "zeros"):
        yield dict(mdp=draw.mdp(1, 1, extras=extras))
        yield dict(mdp=draw.mdp(2, 2, 1.0, extras=extras))
        yield dict(mdp=draw.mdp(2, 3, None, "text", 0, extras))
    yield dict(mdp=draw.mdp(3, 2, 0.0, start=2))
    yield dict(mdp=draw.mdp(3, 2, None, "number", 1))
    yield dict(mdp=draw.mdp(3, 2, 1.0, "tuple", 2))
    yield dict(mdp=draw.mdp(5, 3, None, "mixed", 3, "repeats zeros"))
    gamble = draw.mdp(1, 1)
    gamble.table[0, 0] = [Outcome(1 - 1e-7, draw.value(), 0), Outcome(1e-7, -1e7, 1)]
    yield dict(mdp=gamble)
    turned = draw.mdp(3, 2)
    turned.states, turned.actions = turned.states[::-1], turned.actions[::-1]
    yield dict(mdp=turned)
    draw = draw.costly
    yield dict(mdp=ring(draw, 0))  # No chance, and an end that could pass for an index.
    yield dict(mdp=draw.mdp(5, 2, 0.9, start=2))  # The rover's size.
    yield draw.delicate(
        lambda fine: dict(mdp=fine.mdp(3, 2)), lambda mdp: draw.ref.build_model(mdp)[:2]
    )


def experiences(draw: Draw) -> Iterator[Args]:
    def case(
        states: int,
        actions: int,
        lengths: list[int],
        labels: str = "index",
        cut: bool = False,
        **kind: Any,
    ) -> Args:
        names, moves = LABELS[labels][:states], MOVES[labels][:actions]
        ends = {-1: -1, states: states} if labels == "index" else {-1: "goal", states: "pit"}
        named = dict(enumerate(names)) | ends
        episodes = [
            [
                Step(names[s], moves[a], r, named[to])
                for s, a, r, to in draw.episode(states, actions, n + cut, **kind)
            ][:n]
            for n in lengths
        ]
        return dict(episodes=episodes, states=names, actions=moves, discount=draw.discount())

    yield case(1, 1, [1])
    yield case(1, 1, [1, 1])
    yield case(1, 1, [3])
    yield case(2, 2, [1])
    yield case(2, 1, [2], revisit=False)
    yield case(3, 2, [3], "text", revisit=False)
    yield case(3, 2, [2], revisit=False, cut=True)
    yield case(2, 1, [4, 3], whole=True)
    yield case(2, 3, [5, 2, 6], cut=True)
    yield case(3, 2, [4, 6, 3], "number") | dict(discount=1.0)
    yield case(3, 2, [5, 5, 4], "tuple") | dict(discount=0.0)
    yield case(4, 3, [8, 3, 9, 5], "mixed")
    starts = [[Step(state, 0, draw.value(), 3)] for state in (1, 2, 2, 0)]
    yield case(3, 1, [1]) | dict(episodes=starts)
    draw = draw.costly
    # Pairs that were tried though their mean reward is 0, and an episode that comes twice.
    reward = draw.value()
    twice = [
        Step(0, 0, 0.0, 1),
        Step(1, 0, reward, 0),
        Step(0, 1, reward, 1),
        Step(1, 0, -reward, 2),
    ]
    yield case(2, 2, [1]) | dict(episodes=[twice, twice, [Step(0, 1, draw.value(), 2)]])
    # A reward of 0 counts in its pair's mean.
    yield case(1, 1, [1]) | dict(episodes=[[Step(0, 0, 0.0, 0), Step(0, 0, reward, 1)]])

    def thirds(fine: Draw) -> Args:
        episode = list(map(Step, [0, 0, 1, 0], [0, 0, 1, 0], fine.rewards(4), [0, 1, 0, 2]))
        return dict(episodes=[episode] * 2, states=[0, 1], actions=[0, 1], discount=fine.discount())

    yield draw.delicate(thirds, lambda *args: draw.ref.estimate_model(*args)[:2])
    yield case(2, 2, [LONG])


def values(evaluate_policy: Any, model: Model, pi: np.ndarray) -> Answer:
    """Call evaluate_policy(model, pi), and label V and Q."""
    return pair(evaluate_policy(model, pi), "V", "Q")


def policies(draw: Draw) -> Iterator[Args]:
    for model in draw.models():
        yield dict(model=model, pi=draw.policy(*model.R.shape))
    yield dict(model=draw.model(2, 2), pi=np.full((2, 2), 0.5))
    yield dict(model=draw.model(3, 2, start=1), pi=np.eye(2)[[1, 0, 1]])
    draw = draw.costly
    for model in draw.lookalikes():
        yield dict(model=model, pi=draw.policy(*model.R.shape))
    for model in draw.patient_models():
        yield dict(model=model, pi=np.ones(model.R.shape))
    # The handout's policies on other models, and its rover under another policy.
    yield dict(model=draw.rover(), pi=draw.ref.policy_probs(ROVER_THETA))
    yield dict(model=draw.sparse_model(14, 4, 1.0, sign=-1), pi=np.full((14, 4), 0.25))
    yield dict(model=draw.ref.build_model(draw.ref.MarsRoverMDP()), pi=draw.policy(5, 2))


def endless_model(fine: Draw) -> Model:
    """Draw a Model with values below 1, on which sweeps are right if they stop at a change of 1e-5.

    No step ends, so the error left is 6.5 to 7.3 times the last change: too much at 2e-5.
    """
    P = np.array([fine.policy(2, 3) for _ in range(3)])
    return Model(P, fine.values(3, 2, size=1.2, sign=1), 1, 0.88)


def evaluations(draw: Draw) -> Iterator[Args]:
    yield from policies(draw)
    yield draw.delicate(
        lambda fine: dict(model=endless_model(fine), pi=fine.policy(3, 2)), draw.ref.evaluate_policy
    )


def optimal_values(value_iteration: Any, model: Model) -> Answer:
    """Call value_iteration(model), and label V."""
    return {"V": pair(value_iteration(model), "V", "policy")["V"]}


def optimal_policy(value_iteration: Any, model: Model) -> Answer:
    """Call value_iteration(model), and label the policy."""
    return {"policy": pair(value_iteration(model), "V", "policy")["policy"]}


def best_actions(ref: Any, model: Model) -> list[list[int]]:
    """List the actions that are optimal in each state, to within the tolerance."""
    V, policy = ref.value_iteration(model)
    _, Q = ref.evaluate_policy(model, np.eye(model.R.shape[1])[policy])
    return [np.flatnonzero(row >= row.max() - 2 * TOLERANCE * size(V)).tolist() for row in Q]


def any_optimal(case: Case, ask: Ask) -> None:
    got = ask()
    policy = array(got.get("policy"))
    if (
        policy is None
        or policy.shape != (len(case.truth),)
        or any(action not in best for action, best in zip(policy, case.truth, strict=True))
    ):
        raise Failure("value", label="policy", expected=case.answer, got=got)


def problems(draw: Draw, slow: bool = True) -> Iterator[Args]:
    for model in draw.models():
        if slow or model.discount * model.P.sum(axis=2).min() < 0.98:
            yield dict(model=model)
    for discount in (1.0, 0.9):
        # The first action loops for ever, at a cost. The way out looks worse for a step or two.
        P = np.zeros((3, 2, 3))
        P[[0, 1, 2], 0, [0, 1, 2]] = P[[0, 1], 1, [1, 2]] = 1
        R = np.stack(
            [-1 - draw.values(3, size=0.5, sign=1), -2 - draw.values(3, size=0.5, sign=1)], 1
        )
        yield dict(model=Model(P, R, 0, discount))
    for gaps in ([0, 0.004, -0.004], [0.004, 0, -1]):  # Close, but no tie.
        R = np.round(draw.value() + np.array([gaps]), 3)
        yield dict(model=Model(np.zeros((1, 3, 1)), R, 0, draw.discount()))
    for discount, prize in [(0.9, 3.0), (0.3, 2.0)]:
        # Take a little now, or a little more one step later. Only γ decides.
        P, now, order = np.zeros((2, 3, 2)), draw.value(sign=1), draw.shuffled([0, 1, 2])
        P[0, 1, 1] = 1
        R = np.array([[now, 0.0, -now], [-now, now, round(prize * now, 1)]])
        yield dict(model=Model(P[:, order], R[:, order], 0, discount))
    draw = draw.costly
    tied = draw.model(2, 2)  # Each action is listed twice, so two are best.
    yield dict(model=tied._replace(P=tied.P.repeat(2, axis=1), R=tied.R.repeat(2, axis=1)))
    # Best actions that are not side by side, or not first, and values far below 0.
    R = draw.value(sign=1) * np.array([[1, -1, 1], [-1, 1, 1]])
    yield dict(model=Model(np.zeros((2, 3, 2)), R, 0, draw.discount()))
    R = 1e7 * np.array([draw.distinct(3, sign=-1)])
    yield dict(model=Model(np.zeros((1, 3, 1)), R.round(), 0, draw.discount()))
    for model in [*draw.lookalikes(), *draw.patient_models()]:
        yield dict(model=model)
    yield draw.delicate(
        lambda fine: dict(model=endless_model(fine)),
        lambda model: draw.ref.value_iteration(model)[0],
    )


CHECKS = [
    Check("planning.build_model", "value", "returns any MDP's arrays", mdps, model_of, weight=2),
    Check(
        "planning.estimate_model",
        "value",
        "returns P from counts and R from mean rewards",
        experiences,
        model_of,
        weight=2,
    ),
    Check(
        "planning.evaluate_policy",
        "value",
        "returns V^π and Q^π",
        evaluations,
        values,
        close_together,
        weight=2,
    ),
    Check(
        "planning.value_iteration",
        "values",
        "returns V*",
        problems,
        optimal_values,
    ),
    Check(
        "planning.value_iteration",
        "policy",
        "returns an optimal action for each state",
        lambda draw: problems(draw, slow=False),
        optimal_policy,
        any_optimal,
        best_actions,
        hint="V* is right, so the fault is in how the policy is read off it.",
    ),
]
