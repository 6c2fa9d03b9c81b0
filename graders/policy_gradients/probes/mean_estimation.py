"""Probes of part 6."""

from typing import Any

import numpy as np

from rlgrade import Events, Labelled, agree

from .reading import drawn_number, pair

PLAUSIBLE = "an average of exactly num_samples draws, near the true mean"
BANDS = [-1.8, -0.8, 0.0, 0.8, 1.8]  # In standard deviations.
BELOW = {band: f"noise below {band:g} × noise_std" for band in BANDS}
WIDEST = 8  # Gaussian noise goes further with chance 1e-15.


def average(
    estimate_mean: Any,
    weights: np.ndarray,
    points: np.ndarray,
    num_samples: int,
    rng: np.random.Generator,
    within: tuple[float, float] | None = None,
) -> float | str:
    """Call estimate_mean(weights, points, num_samples, rng).

    A long average of two points has too many values to count, so it need only lie `within` bounds.
    """
    value = drawn_number(estimate_mean(weights, points, num_samples, rng))
    if not (within and within[0] < value < within[1]):
        return value
    low, high = points.tolist()
    spacing = (high - low) / num_samples
    nearest = low + spacing * round((value - low) / spacing)
    return PLAUSIBLE if agree(value, nearest) else value


def noisy_draw(
    noisy_estimate: Any,
    weights: np.ndarray,
    points: np.ndarray,
    noise_std: float,
    rng: np.random.Generator,
) -> float | Events:
    """Call noisy_estimate(weights, points, noise_std, rng), and see how far from a point it is."""
    value = drawn_number(noisy_estimate(weights, points, noise_std, rng))
    if not noise_std:
        return value
    point = min(points.tolist(), key=lambda point: abs(value - point))
    return Events(noise_events(point, (value - point) / noise_std), exact=value)


def noise_events(point: float, deviations: float) -> list[str]:
    """Name what can be said of a result that lies this many noise_std above a point."""
    if not abs(deviations) < WIDEST:
        return ["far from every point"]
    events = [f"near {point:g}"]
    events += [BELOW[band] for band in BANDS if deviations < band]
    if abs(deviations) < 1:
        events.append("noise smaller than noise_std")
    if deviations > 0:
        events.append(f"near {point:g}, and above it")
    return events


def offset_draw(
    offset_estimate: Any,
    weights: np.ndarray,
    points: np.ndarray,
    offsets: np.ndarray,
    rng: np.random.Generator,
) -> float:
    """Call offset_estimate(weights, points, offsets, rng)."""
    return drawn_number(offset_estimate(weights, points, offsets, rng))


def measures(bias_and_variance: Any, samples: np.ndarray, exact: Any) -> Labelled:
    """Call bias_and_variance(samples, exact), and label its two numbers."""
    return pair(bias_and_variance(samples, exact), "bias", "variance")
