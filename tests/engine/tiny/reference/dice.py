"""A loaded die."""

import numpy as np


def roll(chances: list[float], rng: np.random.Generator) -> int:
    """Return i with chance chances[i]."""
    # BEGIN SOLUTION
    return int(rng.choice(len(chances), p=chances))
    # END SOLUTION


def tally(faces: list[str]) -> dict[str, int]:
    """Count how often each face came, without `collections.Counter`."""
    # BEGIN SOLUTION
    counts: dict[str, int] = {}
    for face in faces:
        counts[face] = counts.get(face, 0) + 1
    return counts
    # END SOLUTION
