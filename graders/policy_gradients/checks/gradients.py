"""Checks of part 5."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import Model
from rlgrade.spec.check import Answer, Args, Check
from rlgrade.checks.draw import Draw
from rlgrade.checks.planning import policies
from rlgrade.checks.variance import ROVER_THETA
from rlgrade.spec.answers import Breach

STEP = 1e-5  # For the key's central differences, whose error is then about 1e-9.


@dataclass
class Wave:
    """f(x) = sin(frequency · Σ weights · x) / frequency"""

    weights: np.ndarray
    frequency: float

    __hash__ = object.__hash__

    def __call__(self, x: np.ndarray) -> float:
        if np.shape(x) != self.weights.shape:
            raise Breach(f"f was given shape {np.shape(x)}, but theta has {self.weights.shape}.")
        return float(np.sin(self.frequency * np.sum(self.weights * np.asarray(x))) / self.frequency)


def logits(draw: Draw) -> Iterator[Args]:
    for shape in [(1, 2), (1, 3), (2, 1), (2, 2), (2, 3), (2, 3), (4, 2), (3, 5)]:
        yield dict(theta=draw.theta(*shape))
    yield dict(theta=np.zeros((2, 3)))
    yield dict(theta=draw.values(3, 2, size=20))
    yield dict(theta=draw.theta(*ROVER_THETA.shape))
    yield draw.delicate(lambda fine: dict(theta=fine.values(4, 3)), draw.ref.policy_probs)


def huge_logits(draw: Draw) -> Iterator[Args]:
    for signs in [
        [[1, 1]],
        [[-1, -1, -1]],
        [[1, -1, 1]],
        [[1, 1, 1], [-1, -1, -1]],
        [[0, 0], [1, -1], [-1, 0]],
    ]:
        offsets = np.array(signs) * 998.0
        yield dict(theta=offsets + draw.theta(*offsets.shape))
    # Only just too large for exp, and only just too small.
    for offset in (712, -748):
        yield dict(theta=np.round(offset + draw.theta(4, 3), 1))


def scores(draw: Draw) -> Iterator[Args]:
    for shape, state, action in [
        ((1, 2), 0, 0),
        ((1, 2), 0, 1),
        ((1, 3), 0, 2),
        ((2, 1), 1, 0),
        ((2, 2), 0, 0),
        ((2, 2), 1, 0),
        ((2, 3), 0, 1),
        ((2, 3), 1, 1),
        ((4, 2), 2, 1),
        ((3, 5), 1, 3),
    ]:
        yield dict(theta=draw.theta(*shape), state=state, action=action)
    yield dict(theta=np.zeros((2, 2)), state=1, action=1)
    yield dict(theta=draw.theta(2, 3) + [-15, 15, 15], state=1, action=0)
    yield dict(theta=draw.theta(*ROVER_THETA.shape), state=4, action=1)
    yield dict(theta=draw.costly.high_theta(2, 3), state=1, action=2)
    yield draw.delicate(
        lambda fine: dict(theta=fine.values(3, 5), state=0, action=4), draw.ref.grad_log_pi
    )


def score_by_differences(ref: Any, theta: np.ndarray, state: int, action: int) -> Answer:
    def log_pi(x: np.ndarray) -> float:
        return np.log(ref.policy_probs(x)[state, action])

    return {"": ref.finite_difference(log_pi, theta, STEP)}


def objectives(draw: Draw) -> Iterator[Args]:
    for model in draw.models():
        yield dict(theta=draw.theta(*model.R.shape), model=model)
    yield dict(theta=np.zeros((2, 3)), model=draw.model(2, 3))
    draw = draw.costly
    yield dict(theta=draw.high_theta(2, 5), model=draw.model(2, 5))
    # A rare action, and a rare state, count where much is at stake.
    stakes = np.array([[0.0, 200 * draw.value()]])
    yield dict(theta=np.array([[0.0, -8.0]]), model=Model(np.zeros((1, 2, 1)), stakes, 0, 0.9))
    P = np.zeros((2, 2, 2))
    P[0, :, 1] = 0.0005
    yield dict(theta=draw.theta(2, 2), model=Model(P, np.vstack([[0, 0], stakes]), 0, 0.9))
    for model in draw.lookalikes():
        yield dict(theta=draw.theta(*model.R.shape), model=model)
    # The handout's θ on another rover, and its rover under another θ.
    yield dict(theta=ROVER_THETA, model=draw.rover())
    yield dict(theta=draw.theta(5, 2), model=draw.ref.build_model(draw.ref.MarsRoverMDP()))


def fine_objective(fine: Draw) -> Args:
    return dict(theta=fine.values(4, 3), model=fine.model(4, 3, start=2, sign=1))


def objective_cases(draw: Draw) -> Iterator[Args]:
    yield from objectives(draw)
    yield draw.delicate(fine_objective, draw.ref.objective)


def gradient_cases(draw: Draw) -> Iterator[Args]:
    yield from objectives(draw)
    yield draw.delicate(fine_objective, draw.ref.policy_gradient)


def visit_cases(draw: Draw) -> Iterator[Args]:
    def never_back(fine: Draw) -> Args:
        """The start's own visit is 1, and no other comes, so the tolerance is at its least."""
        model = fine.model(4, 3, start=2)
        model.P[:, :, model.start] = 0
        return dict(model=model, pi=fine.policy(4, 3))

    yield from policies(draw)
    yield draw.delicate(never_back, draw.ref.discounted_visits)


def gradient_by_differences(ref: Any, theta: np.ndarray, model: Model) -> Answer:
    return {"": ref.finite_difference(lambda x: ref.objective(x, model), theta, STEP)}


def waves(draw: Draw) -> Iterator[Args]:
    def case(shape: tuple[int, ...], frequency: float) -> Args:
        weights, theta = draw.values(*shape, size=2), draw.values(*shape)
        # At a crest, the slope and the curvature would not both be there to see.
        while not 0.3 < abs(np.cos(frequency * np.sum(weights * theta))) < 0.95:
            theta.flat[0] = round(theta.flat[0] + 0.1, 1)
        return dict(f=Wave(weights, frequency), theta=theta)

    for shape in [(1,), (3,), (2, 2), (2, 3), (2, 1, 3)]:
        yield case(shape, 1.0)
        yield case(shape, 1.0) | dict(eps=draw.pick([0.25, 0.4, 0.5]))
    yield case((2,), 654321.0)  # So quick a wave that the default eps shows in the answer.
    yield dict(f=Wave(draw.values(3, size=2), 1.0), theta=np.zeros(3), eps=0.5)
    draw = draw.costly
    # Steps that are small but given, one of them smaller than the default.
    yield case((2, 3), 654.321) | dict(eps=0.001)
    yield case((2, 3), 6543210.0) | dict(eps=1e-7)
    # The step does not grow with theta.
    yield dict(f=Wave(np.ones(2), 1.0), theta=np.array([100.0, 200.3]), eps=0.1)
    yield draw.delicate(
        lambda fine: dict(f=Wave(fine.values(3, 2), 1.0), theta=fine.values(3, 2)),
        draw.ref.finite_difference,
    )


CHECKS = [
    Check("gradients.policy_probs", "value", "returns each row's softmax", logits, weight=1.5),
    Check(
        "gradients.policy_probs",
        "extremes",
        "stays right for entries as large as ±1000",
        huge_logits,
        weight=0.5,
        hint="ordinary logits are right, so exp overflows or underflows in some row.",
    ),
    Check(
        "gradients.grad_log_pi",
        "gradient",
        "equals finite differences of log π",
        scores,
        truth=score_by_differences,
        weight=3,
    ),
    Check("gradients.objective", "value", "returns V^π(start)", objective_cases, weight=1.5),
    Check("gradients.finite_difference", "value", "takes central differences", waves, weight=2),
    Check(
        "gradients.discounted_visits", "value", "returns Σ γ^t Pr(s_t = s)", visit_cases, weight=2.5
    ),
    Check(
        "gradients.policy_gradient",
        "gradient",
        "equals finite differences of J",
        gradient_cases,
        truth=gradient_by_differences,
        weight=4,
    ),
]
