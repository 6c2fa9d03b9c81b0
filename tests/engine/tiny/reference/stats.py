"""Means and spreads."""

import numpy as np

from sums import total


def mean(values: list[float]) -> float:
    """Return the mean of one value or more."""
    # BEGIN SOLUTION
    return total(values) / len(values)
    # END SOLUTION


def variance(values: list[float]) -> float:
    """Return the mean squared distance from the mean."""
    # BEGIN SOLUTION
    centre = mean(values)
    return mean([(value - centre) ** 2 for value in values])
    # END SOLUTION


def variance_gradient(values: np.ndarray) -> np.ndarray:
    """Return the gradient of the variance with respect to the values."""
    # BEGIN SOLUTION
    return 2 * (values - np.mean(values)) / len(values)
    # END SOLUTION


class RunningMean:
    """The mean of all that has been added so far."""

    def __init__(self) -> None:
        # BEGIN SOLUTION
        self.values: list[float] = []
        # END SOLUTION

    def add(self, value: float) -> float:
        """Take one more value, and return the new mean."""
        # BEGIN SOLUTION
        self.values.append(value)
        return mean(self.values)
        # END SOLUTION
