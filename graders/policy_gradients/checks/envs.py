"""Checks of part 1."""

from collections.abc import Iterator

from rlgrade import Args, Part, Trait
from rlgrade.rl.cases.diagnosis import DISCOUNT_TRAITS
from rlgrade.rl.cases.draw import RLDraw

from ..probes.envs import attributes, outcomes
from .defaults import DEFAULTS

ROVER = "num_states start slip_prob step_reward left_reward right_reward discount".split()
MISHAP_PROBS = [0.1, 0.15, 0.25, 0.3, 0.35, 0.4]

DEFAULTED = Trait(
    "some arguments are left to their defaults",
    "Look at the defaults.",
    lambda discount=None: discount is None,  # It is the last argument.
)
DISCOUNTED = Trait("a discount is given", "The argument must be kept.", lambda discount: True)
TRAM_TRAITS = [
    *DISCOUNT_TRAITS,
    Trait(
        "the tram can fail",
        "Look at the failed ride: its chance, its reward, and where it leads.",
        lambda failure_prob: failure_prob > 0,
    ),
    Trait(
        "num_locs is even",
        "Look at the tram that lands exactly on the last location.",
        lambda num_locs: num_locs % 2 == 0,
    ),
    DEFAULTED,
    DISCOUNTED,
]
ROVER_TRAITS = [
    *DISCOUNT_TRAITS,
    Trait(
        "the rover can slip",
        "Look at the slip: its chance, its reward, and where it leads.",
        lambda slip_prob=None: slip_prob != 0,  # By default, it can.
    ),
    DEFAULTED,
    DISCOUNTED,
]

part = Part("envs", draw=RLDraw, **DEFAULTS)


def trams(draw: RLDraw) -> Iterator[Args]:
    for num_locs in (2, 3, 4, 7, 10):
        for failure_prob in (draw.pick(MISHAP_PROBS), 0.0):
            yield dict(num_locs=num_locs, failure_prob=failure_prob)
    for discount in (draw.discount(), draw.value(size=0.9, sign=1), 0.0):
        yield dict(num_locs=6, failure_prob=draw.pick([0.6, 0.7, 0.85]), discount=discount)
    yield dict(num_locs=5, failure_prob=1.0, discount=draw.discount())
    yield dict(num_locs=5, failure_prob=0.5, discount=draw.discount())  # Two equal chances.
    # A longer line, and numbers that must not be rounded.
    yield dict(num_locs=17, failure_prob=draw.fine.value(sign=1), discount=draw.fine.discount())


def rovers(draw: RLDraw) -> Iterator[Args]:
    def rover(num_states: int, start: int, **fixed: float) -> Args:
        slip_prob, rewards = draw.pick(MISHAP_PROBS), draw.distinct(3)
        values = [num_states, start, slip_prob, *rewards, draw.pick([0.3, 0.4, 0.6, 0.7, 0.8])]
        return dict(zip(ROVER, values, strict=True)) | fixed

    for given in range(len(ROVER)):  # The others are left to their defaults.
        yield {name: value for name, value in rover(4, 1).items() if name in ROVER[:given]}
    for num_states, start in [(1, 0), (2, 1), (3, 0), (5, 2), (7, 5)]:
        yield rover(num_states, start)
    yield rover(3, 1, slip_prob=0.0)
    yield rover(3, 2, slip_prob=1.0)
    yield rover(3, 1, step_reward=0.0)
    yield rover(2, 0, left_reward=0.0, right_reward=0.0, discount=0.0)
    yield rover(3, 1, discount=1.0)
    yield rover(3, 1, slip_prob=0.5)  # Two equal chances.
    # Rewards that are equal, or that cancel.
    yield rover(3, 1, step_reward=-2.0, left_reward=2.0, right_reward=2.0)
    # A longer strip, and numbers that must not be rounded.
    fine = draw.fine
    values = [12, 11, fine.value(sign=1), *fine.values(3, sign=1).tolist(), fine.discount()]
    yield dict(zip(ROVER, values, strict=True))


for name, cases, traits in [
    ("FlakyTramMDP", trams, TRAM_TRAITS),
    ("MarsRoverMDP", rovers, ROVER_TRAITS),
]:
    part.value(
        name,
        "sets states, actions, start and discount",
        topic="attributes",
        probe=attributes,
        traits=traits,
    )(cases)
    part.value(
        name,
        "gives each pair's outcomes",
        topic="outcomes",
        probe=outcomes,
        weight=3,
        traits=traits,
    )(cases)
