"""What the judge and a worker say to each other about exact chances.

A point of the unit cube stands for the next 32-bit words that a generator gives. A random function
is often constant on boxes of that cube, and their volumes are then its chances.
"""

from typing import Any, NamedTuple

import numpy as np

AXES = 24  # The words of a draw that a point sets. One `rng.random()` takes two.
MAX_BOXES = 100
# These draws come first, and are dropped. An object that learns has then settled into its ways.
WARM_UP = 16
EDGE = 1e-5  # No corner is nearer to 0 or 1, where right code may take a log of 0, or round up.


class Box(NamedTuple):
    """The points from `low` up to `high`, and the events of a draw that is made at any of them."""

    low: list[float]
    high: list[float]
    events: list[Any]


class DrawsAt(NamedTuple):
    """In the place of a case's `rng`, this asks for {"draws": the events at each point}."""

    seed: int
    points: np.ndarray
    stand_ins: bool  # Whether to use those of probe/stand_ins.py.
    warm_up: int = WARM_UP


class BoxesWanted(NamedTuple):
    """This asks for {"boxes": a list, empty if none fit, "stand_ins": whether they were used}."""

    seed: int
    points: np.ndarray  # To look at: the corners of earlier boxes, and where those were wrong.


def corners(low: Any, high: Any) -> np.ndarray:
    """Return the lowest and the highest point of a box at which to draw."""
    return np.array([low, high]).clip(EDGE, 1 - EDGE)
