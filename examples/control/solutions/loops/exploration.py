"""A model-written solution: rejection sampling."""

import math


def boltzmann(values, temperature, rng):
    while True:
        action = int(rng.random() * len(values))
        if rng.random() < math.exp((values[action] - max(values)) / temperature):
            return action
