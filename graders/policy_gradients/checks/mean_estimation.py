"""Checks of part 6."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from rlgrade import Args, Draw, Part, Trait, ref
from rlgrade.judge.compare import close_together
from rlgrade.rl.cases.diagnosis import has_repeats

from ..probes.mean_estimation import (
    BANDS,
    PLAUSIBLE,
    WIDEST,
    average,
    measures,
    noise_events,
    noisy_draw,
    offset_draw,
)
from .defaults import DEFAULTS

MANY = 997  # A prime, so that an average of fewer draws is not also an average of this many.
NEAR = 0.13  # By Hoeffding, a share of MANY draws strays further with chance 5e-15.
Chances = list[tuple[Any, float]]  # Results, each with a chance. Those of equal results add up.

TRAITS = [
    Trait(
        "the weights do not sum to 1",
        "They must be turned into chances first.",
        lambda weights: not np.isclose(weights.sum(), 1),
    ),
    Trait(
        "the weights are unequal",
        "Look at how the weights enter.",
        lambda weights: np.ptp(weights) > 0,
    ),
    Trait(
        "a point is listed twice",
        "Equal points are still separate entries: look for a dict, a set or a search by value.",
        lambda points: has_repeats(points.tolist()),
    ),
    Trait(
        "there is more than one draw",
        "The draws must be independent, and averaged.",
        lambda num_samples: num_samples > 1,
    ),
    Trait(
        "noise_std is not 0",
        "Look at the noise: its distribution, its mean and its scale.",
        lambda noise_std: noise_std != 0,
    ),
    Trait(
        "the offsets are not 0",
        "Look at the offset's sign, and at whether it belongs to the same draw.",
        lambda offsets: offsets.any(),
    ),
    Trait(
        "there is more than one sample",
        "Look at the variance's divisor, and at the axis of the mean.",
        lambda samples: len(samples) > 1,
    ),
    Trait(
        "a sample has several entries",
        "Look at how the entries are combined into one number.",
        lambda samples: samples[0].size > 1,
    ),
    Trait(
        "a sample has two axes or more",
        "All of a sample's entries count, whatever its shape.",
        lambda samples: samples.ndim > 2,
    ),
]

part = Part("mean_estimation", **(DEFAULTS | {"traits": TRAITS}))


def distribution(draw: Draw, count: int, total: float | None = None, zeros: int = 0) -> Args:
    """Draw `count` points whose weights sum to `total`, after `zeros` points of weight 0."""
    scale = draw.pick([0.4, 2.0, 4.0]) if total is None else total
    weights = np.array([0.0] * zeros + [round(p * scale, 12) for p in draw.chances(count)])
    return dict(weights=weights, points=np.array(draw.distinct(count + zeros)))


def lecture(draw: Draw) -> Args:
    """Draw other points for the lecture's four equal weights."""
    return dict(weights=np.full(4, 0.1), points=np.array(draw.distinct(4)))


def repeated_point(draw: Draw) -> Args:
    """Draw four points of equal weight, of which the first and the last are the same."""
    args = lecture(draw)
    args["points"][3] = args["points"][0]
    return args


def one_live_point(draw: Draw) -> Args:
    """Draw a point that is certain, in the midst of others, and must not be rounded."""
    points = np.array(draw.distinct(4, sign=1))
    points[2] = draw.fine.value()  # Well below the others, so that no other average is near it.
    return dict(weights=np.array([0.0, 0.0, 250.0, 0.0]), points=points)


def rare_points(draw: Draw) -> Args:
    """Draw weights that must not be rounded, smoothed or padded: they sum to a millionth."""
    weights = np.roll(draw.fine_chances(5), 2) * 1e-6
    return dict(weights=weights, points=np.array(draw.distinct(5)))


@part.value("true_mean", "returns the weighted mean")
def distributions(draw: Draw) -> Iterator[Args]:
    for count in (1, 2, 3, 5):
        yield distribution(draw, count, total=1.0)
        yield distribution(draw, count)
    yield distribution(draw, 2, zeros=1)
    yield distribution(draw, 3, total=1e-6)
    yield lecture(draw)
    yield distribution(draw, 4) | dict(weights=np.full(4, 0.25))
    yield one_live_point(draw)
    # A point that comes twice, and one that is 0.
    point = draw.value(sign=1)
    yield distribution(draw, 4) | dict(points=np.array([point, 0.0, point, draw.value(sign=-1)]))
    # Weights that are nearly chances.
    yield distribution(draw, 5, total=1.002) | dict(points=draw.values(5, sign=1))
    yield draw.delicate(lambda fine: distribution(fine, 5), ref.mean_estimation.true_mean)


def average_chances(
    weights: np.ndarray, points: np.ndarray, num_samples: int = 1, within: Any = None
) -> Chances:
    if within:
        return [(PLAUSIBLE, 1.0)]
    chances = weights / math.fsum(weights)
    picks = map(list, itertools.product(range(len(points)), repeat=num_samples))
    # Rounding makes one result of averages that differ only in their last digits.
    return [(round(points[pick].mean(), 6), chances[pick].prod()) for pick in picks]


@part.random(
    "estimate_mean",
    "averages independent draws",
    topic="draws",
    probe=average,
    chances=average_chances,
)
def averages(draw: Draw) -> Iterator[Args]:
    yield distribution(draw, 1, total=1.0) | dict(num_samples=1, rng=draw.draws(5))
    yield distribution(draw, 1) | dict(num_samples=1, rng=draw.draws(5))
    yield distribution(draw, 1, total=1.0) | dict(num_samples=3, rng=draw.draws(5))
    yield distribution(draw, 1, zeros=2) | dict(num_samples=3, rng=draw.draws(60))
    yield distribution(draw, 3) | dict(num_samples=1, rng=draw.draws())
    yield distribution(draw, 2, total=1.0) | dict(num_samples=2, rng=draw.draws())
    yield one_live_point(draw) | dict(num_samples=4, rng=draw.draws(5))
    draw = draw.fixed
    far_apart = np.array([draw.value(sign=-1) - 4, draw.value(sign=1) + 4]).round(1)
    args = distribution(draw, 2) | dict(points=far_apart)
    mean, margin = ref.mean_estimation.true_mean(**args), NEAR * np.ptp(far_apart)
    within = round(float(mean - margin), 6), round(float(mean + margin), 6)
    yield args | dict(num_samples=MANY, within=within, rng=draw.draws(2))
    # Even with equal weights, draws may repeat.
    yield repeated_point(draw) | dict(num_samples=2, rng=draw.draws())
    yield rare_points(draw) | dict(num_samples=1, rng=draw.fine_draws())


def noisy_chances(weights: np.ndarray, points: np.ndarray, noise_std: float) -> Chances:
    if not noise_std:
        return average_chances(weights, points)
    chances = []
    for point, share in average_chances(weights, points):
        # Between two of these edges, all noise counts as the same events.
        for low, high in itertools.pairwise(sorted([-WIDEST, -1, 1, WIDEST, *BANDS])):
            chance = share * (math.erf(high / 2**0.5) - math.erf(low / 2**0.5)) / 2
            chances += [(event, chance) for event in noise_events(point, (low + high) / 2)]
    return chances


@part.random(
    "noisy_estimate",
    "adds Gaussian noise to one draw",
    topic="draws",
    probe=noisy_draw,
    chances=noisy_chances,
)
def noisy_cases(draw: Draw) -> Iterator[Args]:
    yield distribution(draw, 1, total=1.0) | dict(noise_std=0.0, rng=draw.draws(5))
    yield distribution(draw, 1) | dict(noise_std=0.0, rng=draw.draws(5))
    yield distribution(draw, 1, zeros=1) | dict(noise_std=0.0, rng=draw.draws(10))
    spread = distribution(draw, 3)
    spread["points"] = np.round(spread["points"] * 100, 1)  # So that each draw's point is plain.
    yield spread | dict(noise_std=draw.pick([1.8, 2.0, 2.2]), rng=draw.draws())
    yield one_live_point(draw) | dict(noise_std=0.0, rng=draw.draws(5))
    draw = draw.fixed
    spread = lecture(draw)
    spread["points"] = np.round(spread["points"] * 100, 1)
    spread["points"][[0, 3]] = 0.0  # A point that comes twice, and that is 0.
    yield spread | dict(noise_std=0.6, rng=draw.draws())
    yield rare_points(draw) | dict(noise_std=0.0, rng=draw.fine_draws())


@part.random(
    "offset_estimate",
    "returns points[i] − offsets[i] for one draw",
    topic="draws",
    probe=offset_draw,
    chances=lambda weights, points, offsets: average_chances(weights, points - offsets),
)
def offset_cases(draw: Draw) -> Iterator[Args]:
    # Each offset is a multiple of its point's distance from the mean.
    for args, multiple, draws in [
        (distribution(draw, 1, total=1.0), 0, 5),
        (distribution(draw, 1, zeros=1), 1, 10),
        (distribution(draw, 2, total=1.0), 0.4, 20),
        (distribution(draw, 3), 0.3, None),
        (distribution(draw, 2, total=1.0), -1.5, 20),  # Offsets that only add noise.
        (distribution(draw, 2, total=1.0), 1, 20),  # Offsets that leave none.
    ]:
        centred = args["points"] - ref.mean_estimation.true_mean(**args)
        offsets = np.round(multiple * centred, 9) + 0.0  # Adding 0 turns −0.0 into 0.0.
        yield args | dict(offsets=offsets, rng=draw.draws(draws))
    draw = draw.fixed
    # Offsets that have nothing to do with the points: two equal points have different ones.
    args, offsets = repeated_point(draw), np.array(draw.distinct(4))
    yield args | dict(offsets=np.round(offsets - offsets.mean(), 9), rng=draw.draws())
    # Offsets that must not be rounded.
    offset = draw.fine.value(size=1.5, sign=1)
    args = dict(weights=np.ones(2), points=np.array([0.5, -0.5]))
    yield args | dict(offsets=np.array([offset, -offset]), rng=draw.draws(20))
    yield rare_points(draw) | dict(offsets=np.zeros(5), rng=draw.fine_draws())


@part.check(
    "bias_and_variance",
    "returns the bias's length and the total variance",
    probe=measures,
    judge=close_together,
)
def sample_sets(draw: Draw) -> Iterator[Args]:
    for shape in [
        *[(1,), (2,), (5,)],
        *[(1, 3), (2, 1), (2, 2), (4, 3), (4, 3)],
        *[(3, 2, 2), (5, 3, 2), (3, 2, 1, 2)],
    ]:
        # [()] turns an array with no axes into a number.
        yield dict(samples=draw.values(*shape), exact=draw.values(*shape[1:])[()])
    yield dict(samples=draw.values(3, sign=-1), exact=draw.values(sign=1)[()])
    yield dict(samples=draw.values(3, sign=1), exact=np.float64(0))
    yield dict(samples=draw.values(4, 2) + 1000, exact=draw.values(2) + 1000)
    yield dict(samples=draw.fixed.values(150, 5, 2), exact=draw.fixed.values(5, 2))
    # A sample that comes three times counts three times.
    yield dict(samples=np.array(draw.distinct(2))[[0, 0, 0, 1], None], exact=draw.values(1))
    # No bias, and then no variance.
    samples = draw.values(4, 3)
    yield dict(samples=samples, exact=samples.mean(axis=0).round(9))
    yield dict(samples=np.tile(draw.values(3), (4, 1)), exact=draw.values(3))
    yield draw.delicate(
        lambda fine: dict(samples=fine.values(5, 3), exact=fine.values(3)),
        ref.mean_estimation.bias_and_variance,
    )
