"""Gradients by finite differences."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlgrade.spec.arguments import call_with

STEP = 1e-5  # The error of central differences is then about 1e-9.


def central_differences(function: Callable[..., Any], wrt: str, /, **args: Any) -> np.ndarray:
    """Differentiate with respect to one argument. The function's own axes come first."""
    point = np.array(args[wrt], float)

    def at(moved: np.ndarray) -> np.ndarray:
        argument = moved if isinstance(args[wrt], np.ndarray) else moved.tolist()
        return np.asarray(call_with(function, args | {wrt: argument}), float)

    slopes = []
    for index in np.ndindex(point.shape):
        step = np.zeros(point.shape)
        step[index] = STEP
        slopes.append((at(point + step) - at(point - step)) / (2 * STEP))
    return np.stack(slopes, axis=-1).reshape(slopes[0].shape + point.shape)
