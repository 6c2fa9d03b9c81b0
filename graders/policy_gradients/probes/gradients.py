"""The function that part 5's finite_difference is given."""

from dataclasses import dataclass

import numpy as np

from rlgrade import Breach


@dataclass
class Wave:
    """f(x) = sin(frequency · Σ weights · x) / frequency"""

    weights: np.ndarray
    frequency: float

    __hash__ = object.__hash__

    def __call__(self, x: np.ndarray) -> float:
        if np.shape(x) != self.weights.shape:
            raise Breach(
                f"f was given shape {np.shape(x)}, but theta has {self.weights.shape}.",
                "f must get the whole of theta, in its own shape, with one entry moved.",
            )
        return float(np.sin(self.frequency * np.sum(self.weights * np.asarray(x))) / self.frequency)
