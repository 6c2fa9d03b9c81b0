"""Checks of part 6."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from rlgrade.spec.check import Answer, Args, Check
from rlgrade.checks import kit
from rlgrade.checks.draw import Draw, event_chances
from rlgrade.checks.planning import pair
from rlgrade.judge.frequencies import FIRST_DRAWS, frequencies
from rlgrade.judge.compare import close_together

MANY = 997  # A prime, so that an average of fewer draws is not also an average of this many.
NEAR = 0.13  # By Hoeffding, a share of MANY draws strays further with chance 5e-15.
PLAUSIBLE = f"an average of exactly {MANY} draws, near the true mean"
BANDS = [-1.8, -0.8, 0.0, 0.8, 1.8]  # In standard deviations.
WIDEST = 8  # Gaussian noise goes further with chance 1e-15.


def distribution(draw: Draw, count: int, total: float | None = None, zeros: int = 0) -> Args:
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


def distributions(draw: Draw) -> Iterator[Args]:
    for count in (1, 2, 3, 5):
        yield distribution(draw, count, 1.0)
        yield distribution(draw, count)
    yield distribution(draw, 2, zeros=1)
    yield distribution(draw, 3, 1e-6)
    yield lecture(draw)
    yield distribution(draw, 4) | dict(weights=np.full(4, 0.25))
    yield one_live_point(draw)
    # A point that comes twice, and one that is 0.
    point = draw.value(sign=1)
    yield distribution(draw, 4) | dict(points=np.array([point, 0.0, point, draw.value(sign=-1)]))
    yield distribution(draw, 5, 1.002) | dict(points=draw.values(5, sign=1))  # Nearly chances.
    yield draw.delicate(lambda fine: distribution(fine, 5), draw.ref.true_mean)


def _chances(weights: np.ndarray, points: np.ndarray, draws: int = 1) -> dict[str, float]:
    """Find the chance of each average of that many draws."""
    picks = map(list, itertools.product(range(len(points)), repeat=draws))
    total = math.fsum(weights)
    averages = [(points[pick].mean(), np.prod(weights[pick] / total)) for pick in picks]
    return event_chances(averages, lambda value: [kit.nearest(value, [round(value, 9)])])


def _sample(function: Any, args: tuple[Any, ...], events: Any, seed: int, count: int) -> Answer:
    def start(rng: np.random.Generator) -> kit.Drawer:
        return lambda: (value := kit.number(function(*args, rng)), events(value))

    return kit.sample(start, seed, count)


def averages(
    estimate_mean: Any,
    weights: np.ndarray,
    points: np.ndarray,
    num_samples: int,
    seed: int,
    count: int,
) -> Answer:
    """Call estimate_mean(weights, points, num_samples, rng) `count` times."""
    if num_samples == MANY:
        low, high = points

        def events(value: float) -> list[str]:
            possible = [low + (high - low) * np.round((value - low) / (high - low) * MANY) / MANY]
            share = (value - low) / (high - low)
            likely = abs(share - weights[1] / math.fsum(weights)) < NEAR
            return [
                PLAUSIBLE
                if likely and "cannot" not in kit.nearest(value, possible)
                else f"{value:.6g}"
            ]

    else:
        picks = itertools.combinations_with_replacement(points.tolist(), num_samples)
        possible = [round(sum(pick) / num_samples, 9) for pick in picks]

        def events(value: float) -> list[str]:
            return [kit.nearest(value, possible)]

    return _sample(estimate_mean, (weights, points, num_samples), events, seed, count)


def average_chances(
    ref: Any, weights: np.ndarray, points: np.ndarray, num_samples: int, **_: Any
) -> Any:
    return {PLAUSIBLE: 1.0} if num_samples == MANY else _chances(weights, points, num_samples)


def average_cases(draw: Draw) -> Iterator[Args]:
    def case(args: Args, num_samples: int, count: int) -> Args:
        return args | dict(num_samples=num_samples, seed=draw.seed(), count=count)

    yield case(distribution(draw, 1, 1.0), 1, 5)
    yield case(distribution(draw, 1), 1, 5)
    yield case(distribution(draw, 1, 1.0), 3, 5)
    yield case(distribution(draw, 1, zeros=2), 3, 60)
    yield case(distribution(draw, 3), 1, FIRST_DRAWS)
    yield case(distribution(draw, 2, 1.0), 2, FIRST_DRAWS)
    yield case(one_live_point(draw), 4, 5)
    draw = draw.costly
    far_apart = np.array([draw.value(sign=-1) - 4, draw.value(sign=1) + 4]).round(1)
    yield case(distribution(draw, 2) | dict(points=far_apart), MANY, 2)
    yield case(repeated_point(draw), 2, FIRST_DRAWS)  # Even with equal weights, draws may repeat.


def _noise_events(point: float, deviations: float) -> list[str]:
    below = [f"noise below {band:g} × noise_std" for band in BANDS if deviations < band]
    middle = ["noise smaller than noise_std"] * (abs(deviations) < 1)
    return [
        f"near {point:g}",
        *below,
        *middle,
        *[f"near {point:g}, and above it"] * (deviations > 0),
    ]


def noisy_draws(
    noisy_estimate: Any,
    weights: np.ndarray,
    points: np.ndarray,
    noise_std: float,
    seed: int,
    count: int,
) -> Answer:
    """Call noisy_estimate(weights, points, noise_std, rng) `count` times."""
    listed = points.tolist()

    def events(value: float) -> list[str]:
        if not noise_std:
            return [kit.nearest(value, listed)]
        point = min(listed, key=lambda point: abs(value - point))
        deviations = (value - point) / noise_std
        return (
            _noise_events(point, deviations)
            if abs(deviations) < WIDEST
            else ["far from every point"]
        )

    return _sample(noisy_estimate, (weights, points, noise_std), events, seed, count)


def noisy_chances(
    ref: Any, weights: np.ndarray, points: np.ndarray, noise_std: float, **_: Any
) -> Any:
    if not noise_std:
        return _chances(weights, points)
    edges = sorted([-WIDEST, -1, 1, WIDEST, *BANDS])
    results = [
        ((point, (low + high) / 2), weight * (math.erf(high / 2**0.5) - math.erf(low / 2**0.5)) / 2)
        for point, weight in zip(points.tolist(), weights / math.fsum(weights), strict=True)
        for low, high in itertools.pairwise(edges)
    ]
    return event_chances(results, lambda result: _noise_events(*result))


def noisy_cases(draw: Draw) -> Iterator[Args]:
    yield distribution(draw, 1, 1.0) | dict(noise_std=0.0, seed=draw.seed(), count=5)
    yield distribution(draw, 1) | dict(noise_std=0.0, seed=draw.seed(), count=5)
    yield distribution(draw, 1, zeros=1) | dict(noise_std=0.0, seed=draw.seed(), count=10)
    spread = distribution(draw, 3)
    spread["points"] = np.round(spread["points"] * 100, 1)  # So that each draw's point is plain.
    yield spread | dict(noise_std=draw.pick([1.8, 2.0, 2.2]), seed=draw.seed(), count=FIRST_DRAWS)
    yield one_live_point(draw) | dict(noise_std=0.0, seed=draw.seed(), count=5)
    draw = draw.costly
    spread = lecture(draw)
    spread["points"] = np.round(spread["points"] * 100, 1)
    spread["points"][[0, 3]] = 0.0  # A point that comes twice, and that is 0.
    yield spread | dict(noise_std=0.6, seed=draw.seed(), count=FIRST_DRAWS)


def offset_draws(
    offset_estimate: Any,
    weights: np.ndarray,
    points: np.ndarray,
    offsets: np.ndarray,
    seed: int,
    count: int,
) -> Answer:
    """Call offset_estimate(weights, points, offsets, rng) `count` times."""
    possible = np.round(points - offsets, 9).tolist()
    args = weights, points, offsets
    return _sample(offset_estimate, args, lambda value: [kit.nearest(value, possible)], seed, count)


def offset_chances(
    ref: Any, weights: np.ndarray, points: np.ndarray, offsets: np.ndarray, **_: Any
) -> Any:
    return _chances(weights, points - offsets)


def offset_cases(draw: Draw) -> Iterator[Args]:
    for args, spread, count in [
        (distribution(draw, 1, 1.0), 0, 5),
        (distribution(draw, 1, zeros=1), 1, 10),
        (distribution(draw, 2, 1.0), 0.4, 20),
        (distribution(draw, 3), 0.3, FIRST_DRAWS),
        (distribution(draw, 2, 1.0), -1.5, 20),  # Offsets that only add noise.
        (distribution(draw, 2, 1.0), 1, 20),  # Offsets that leave none.
    ]:
        centred = args["points"] - draw.ref.true_mean(*args.values())
        yield args | dict(
            offsets=np.round(spread * centred, 9) + 0.0, seed=draw.seed(), count=count
        )

    draw = draw.costly
    # Offsets that have nothing to do with the points: two equal points have different ones.
    args, offsets = repeated_point(draw), np.array(draw.distinct(4))
    offsets = np.round(offsets - offsets.mean(), 9)
    yield args | dict(offsets=offsets, seed=draw.seed(), count=FIRST_DRAWS)
    # Offsets that must not be rounded.
    offset = draw.fine.value(size=1.5, sign=1)
    args = dict(weights=np.ones(2), points=np.array([0.5, -0.5]))
    yield args | dict(offsets=np.array([offset, -offset]), seed=draw.seed(), count=20)


def measures(bias_and_variance: Any, samples: np.ndarray, exact: Any) -> Answer:
    """Call bias_and_variance(samples, exact), and label its two numbers."""
    return pair(bias_and_variance(samples, exact), "bias", "variance")


def sample_sets(draw: Draw) -> Iterator[Args]:
    for shape in [
        (1,),
        (2,),
        (5,),
        (1, 3),
        (2, 1),
        (2, 2),
        (4, 3),
        (4, 3),
        (3, 2, 2),
        (5, 3, 2),
        (3, 2, 1, 2),
    ]:
        yield dict(samples=draw.values(*shape), exact=draw.values(*shape[1:])[()])
    yield dict(samples=draw.values(3, sign=-1), exact=draw.values(sign=1)[()])
    yield dict(samples=draw.values(3, sign=1), exact=np.float64(0))
    yield dict(samples=draw.values(4, 2) + 1000, exact=draw.values(2) + 1000)
    yield dict(samples=draw.costly.values(150, 5, 2), exact=draw.costly.values(5, 2))
    # A sample that comes three times counts three times.
    yield dict(samples=np.array(draw.distinct(2))[[0, 0, 0, 1], None], exact=draw.values(1))
    # No bias, and then no variance.
    samples = draw.values(4, 3)
    yield dict(samples=samples, exact=samples.mean(axis=0).round(9))
    yield dict(samples=np.tile(draw.values(3), (4, 1)), exact=draw.values(3))
    yield draw.delicate(
        lambda fine: dict(samples=fine.values(5, 3), exact=fine.values(3)),
        draw.ref.bias_and_variance,
    )


CHECKS = [
    Check("mean_estimation.true_mean", "value", "returns the weighted mean", distributions),
    Check(
        "mean_estimation.estimate_mean",
        "draws",
        "averages independent draws",
        average_cases,
        averages,
        frequencies,
        average_chances,
    ),
    Check(
        "mean_estimation.noisy_estimate",
        "draws",
        "adds Gaussian noise to one draw",
        noisy_cases,
        noisy_draws,
        frequencies,
        noisy_chances,
    ),
    Check(
        "mean_estimation.offset_estimate",
        "draws",
        "returns points[i] − offsets[i] for one draw",
        offset_cases,
        offset_draws,
        frequencies,
        offset_chances,
    ),
    Check(
        "mean_estimation.bias_and_variance",
        "value",
        "returns the bias's length and the total variance",
        sample_sets,
        measures,
        close_together,
    ),
]
