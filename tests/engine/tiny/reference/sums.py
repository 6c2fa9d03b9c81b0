"""Adding things up."""

import numpy as np

from units import Reading


def total(values: list[float]) -> float:
    """Return the sum of the values."""
    # BEGIN SOLUTION
    result = 0.0
    for value in values:
        result += value
    return result
    # END SOLUTION


def fading_sums(values: np.ndarray, fade: float) -> np.ndarray:
    """Return s, where s[t] = values[t] + fade * s[t - 1]."""
    # BEGIN SOLUTION
    sums = np.zeros(len(values))
    carried = 0.0
    for place, value in enumerate(values):
        carried = value + fade * carried
        sums[place] = carried
    return sums
    # END SOLUTION


def weighted_total(readings: list[Reading]) -> float:
    """Return the sum of value * weight."""
    # BEGIN SOLUTION
    return total([reading.value * reading.weight for reading in readings])
    # END SOLUTION
