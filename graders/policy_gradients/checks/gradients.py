"""Checks of part 5."""

from collections.abc import Iterator

import numpy as np

from core import Model
from rlgrade import Args, Part, Trait, ref
from rlgrade.rl.cases.mdps import MDPDraw
from rlgrade.rl.views import state_action_gradient

from ..probes.gradients import Wave
from ..probes.rover import ROVER_THETA
from .defaults import DEFAULTS, MAY_SWEEP
from .models import handout_rover, lookalikes, models_with_policies, other_rover

WAVE_TRAITS = [
    Trait(
        "the step is large enough for the curve to bend",
        "Look at exactly where f is evaluated: eps to each side of the original theta.",
        lambda f, eps=1e-6: f.frequency * eps > 0.01,
    ),
    Trait(
        "eps is given",
        "Look at how eps is used: one step of exactly that size to each side.",
        lambda eps: True,
    ),
    Trait("eps is left to its default", "Look at that default.", lambda eps=None: eps is None),
    Trait(
        "theta has several entries",
        "Each entry must be moved alone, and put back.",
        lambda theta: theta.size > 1,
    ),
    Trait(
        "theta does not have exactly two axes",
        "It may have any shape.",
        lambda theta: theta.ndim != 2,
    ),
    Trait("theta has several axes", "It may have any shape.", lambda theta: theta.ndim > 1),
]

part = Part("gradients", draw=MDPDraw, **DEFAULTS)


@part.value("policy_probs", "returns each row's softmax", weight=1.5)
def logits(draw: MDPDraw) -> Iterator[Args]:
    for shape in [(1, 2), (1, 3), (2, 1), (2, 2), (2, 3), (2, 3), (4, 2), (3, 5)]:
        yield dict(theta=draw.theta(*shape))
    yield dict(theta=np.zeros((2, 3)))
    yield dict(theta=draw.values(3, 2, size=20))
    yield dict(theta=draw.theta(*ROVER_THETA.shape))
    yield draw.delicate(lambda fine: dict(theta=fine.values(4, 3)), ref.gradients.policy_probs)


@part.value(
    "policy_probs",
    "stays right for entries as large as ±1000",
    topic="extremes",
    weight=0.5,
    hint="ordinary logits are right, so exp overflows or underflows in some row.",
)
def huge_logits(draw: MDPDraw) -> Iterator[Args]:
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


def log_pi(theta: np.ndarray, state: int, action: int) -> float:
    return np.log(ref.gradients.policy_probs(theta)[state, action])


@part.gradient(
    "grad_log_pi",
    "equals finite differences of log π",
    of=log_pi,
    wrt="theta",
    weight=3,
    view=state_action_gradient,
)
def scores(draw: MDPDraw) -> Iterator[Args]:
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
    yield dict(theta=draw.theta(2, 3) + [-15, 15, 15], state=1, action=0)  # A very rare action.
    yield dict(theta=draw.theta(*ROVER_THETA.shape), state=4, action=1)
    yield dict(theta=draw.fixed.high_theta(2, 3), state=1, action=2)
    yield draw.delicate(
        lambda fine: dict(theta=fine.values(3, 5), state=0, action=4), ref.gradients.grad_log_pi
    )


def models_with_logits(draw: MDPDraw) -> Iterator[Args]:
    for model in draw.models():
        yield dict(theta=draw.theta(*model.R.shape), model=model)
    yield dict(theta=np.zeros((2, 3)), model=draw.model(2, 3))
    draw = draw.fixed
    yield dict(theta=draw.high_theta(2, 5), model=draw.model(2, 5))
    # A rare action, and a rare state, count where much is at stake.
    stakes = np.array([[0.0, 200 * draw.value()]])
    yield dict(theta=np.array([[0.0, -8.0]]), model=Model(np.zeros((1, 2, 1)), stakes, 0, 0.9))
    P = np.zeros((2, 2, 2))
    P[0, :, 1] = 0.0005
    yield dict(theta=draw.theta(2, 2), model=Model(P, np.vstack([[0, 0], stakes]), 0, 0.9))
    for model in lookalikes(draw):
        yield dict(theta=draw.theta(*model.R.shape), model=model)
    # The handout's θ on another rover, and its rover under another θ.
    yield dict(theta=ROVER_THETA, model=other_rover(draw))
    yield dict(theta=draw.theta(5, 2), model=handout_rover())


def fine_objective(fine: MDPDraw) -> Args:
    return dict(theta=fine.values(4, 3), model=fine.model(4, 3, start=2, sign=1))


@part.value("objective", "returns V^π(start)", weight=1.5, **MAY_SWEEP)
def objectives(draw: MDPDraw) -> Iterator[Args]:
    yield from models_with_logits(draw)
    yield draw.delicate(fine_objective, ref.gradients.objective)


@part.value(
    "finite_difference", "takes central differences", weight=2, traits=WAVE_TRAITS, factors={}
)
def waves(draw: MDPDraw) -> Iterator[Args]:
    def case(shape: tuple[int, ...], frequency: float = 1.0) -> Args:
        weights, theta = draw.values(*shape, size=2), draw.values(*shape)
        # At a crest, the slope and the curvature would not both be there to see.
        while not 0.3 < abs(np.cos(frequency * np.sum(weights * theta))) < 0.95:
            theta.flat[0] = round(theta.flat[0] + 0.1, 1)
        return dict(f=Wave(weights, frequency), theta=theta)

    for shape in [(1,), (3,), (2, 2), (2, 3), (2, 1, 3)]:
        yield case(shape)
        yield case(shape) | dict(eps=draw.pick([0.25, 0.4, 0.5]))
    yield case((2,), frequency=654321.0)  # So quick a wave that the default eps shows.
    yield dict(f=Wave(draw.values(3, size=2), 1.0), theta=np.zeros(3), eps=0.5)
    draw = draw.fixed
    # Steps that are small but given, one of them smaller than the default.
    yield case((2, 3), frequency=654.321) | dict(eps=0.001)
    yield case((2, 3), frequency=6543210.0) | dict(eps=1e-7)
    # The step does not grow with theta.
    yield dict(f=Wave(np.ones(2), 1.0), theta=np.array([100.0, 200.3]), eps=0.1)
    yield draw.delicate(
        lambda fine: dict(f=Wave(fine.values(3, 2), 1.0), theta=fine.values(3, 2)),
        ref.gradients.finite_difference,
    )


@part.value("discounted_visits", "returns Σ γ^t Pr(s_t = s)", weight=2.5, **MAY_SWEEP)
def visits(draw: MDPDraw) -> Iterator[Args]:
    def never_back(fine: MDPDraw) -> Args:
        """The start's own visit is 1, and no other comes, so the tolerance is at its least."""
        model = fine.model(4, 3, start=2)
        model.P[:, :, model.start] = 0
        return dict(model=model, pi=fine.policy(4, 3))

    yield from models_with_policies(draw)
    yield draw.delicate(never_back, ref.gradients.discounted_visits)


@part.gradient(
    "policy_gradient",
    "equals finite differences of J",
    of=ref.gradients.objective,
    wrt="theta",
    weight=4,
    view=state_action_gradient,
    **MAY_SWEEP,
)
def policy_gradients(draw: MDPDraw) -> Iterator[Args]:
    yield from models_with_logits(draw)
    yield draw.delicate(fine_objective, ref.gradients.policy_gradient)
