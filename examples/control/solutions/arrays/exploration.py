"""A model-written solution: Gumbel noise."""

import numpy as np


def boltzmann(values, temperature, rng):
    return np.argmax(values / temperature + rng.gumbel(size=len(values)))
