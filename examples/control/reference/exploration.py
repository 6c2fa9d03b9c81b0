"""Exploring in proportion to how good each action seems."""

import numpy as np


def boltzmann(values: np.ndarray, temperature: float, rng: np.random.Generator) -> int:
    """Return the index a with a chance in proportion to exp(values[a] / temperature).

    Draw in any way, but only from `rng`.

    Args:
        values: (A,) Q-values. Divided by the temperature, they may be far too large, or too far
            below 0, for `exp`.
        temperature: above 0.
    """
    weights = np.exp((values - values.max()) / temperature)
    return int(rng.choice(len(values), p=weights / weights.sum()))
