"""A worker's boxes, as a prediction whose chances the judge works out for itself."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlgrade.judge.compare import array
from rlgrade.judge.frequencies import count_events
from rlgrade.spec.boxes import AXES, MAX_BOXES, corners
from rlgrade.spec.check import Answer, Case

MAX_UNCOVERED = 5e-4  # The volume that may lie in no box.


@dataclass(frozen=True)
class Map:
    """Boxes that do not overlap. Whether the code keeps to them is yet to be seen."""

    lows: np.ndarray  # A row for each box.
    highs: np.ndarray
    draws: list[list[Any]]  # What is predicted in each.
    stand_ins: bool

    @property
    def volumes(self) -> np.ndarray:
        return (self.highs - self.lows).prod(axis=1)

    @property
    def uncovered(self) -> float:
        return 1 - float(self.volumes.sum())

    @property
    def corners(self) -> np.ndarray:
        return corners(self.lows, self.highs).reshape(-1, AXES)

    def chances(self, case: Case) -> dict[str, float]:
        """Return the volume in which each event is predicted."""
        chances: dict[str, float] = defaultdict(float)
        for draw, volume in zip(self.draws, self.volumes.tolist(), strict=True):
            for event in count_events(case, [draw]):
                chances[event] += volume
        return dict(chances)

    def contradictions(self, points: np.ndarray, draws: Any) -> np.ndarray:
        """Return the points that lie in a box, and at which something else was drawn."""
        if not (isinstance(draws, list) and len(draws) == len(points)):
            return points
        is_inside = ((self.lows <= points[:, None]) & (points[:, None] < self.highs)).all(axis=2)
        pairs = np.argwhere(is_inside).tolist()
        return points[[point for point, box in pairs if draws[point] != self.draws[box]]]


def read_map(answer: Answer) -> Map | None:
    """Read a worker's boxes, unless they leave the cube, overlap, or cover too little of it."""
    boxes = answer.get("boxes")
    if not (isinstance(boxes, list) and 0 < len(boxes) <= MAX_BOXES):
        return None
    if not all(type(box) is list and len(box) == 3 and type(box[2]) is list for box in boxes):
        return None
    bounds = array([box[:2] for box in boxes])
    if bounds is None or bounds.shape != (len(boxes), 2, AXES):
        return None
    lows, highs = bounds[:, 0], bounds[:, 1]
    if not ((lows >= 0) & (lows <= highs) & (highs <= 1)).all():
        return None
    overlaps = (np.maximum(lows, lows[:, None]) < np.minimum(highs, highs[:, None])).all(axis=2)
    if np.triu(overlaps, 1).any():
        return None
    found = Map(lows, highs, [box[2] for box in boxes], answer.get("stand_ins") is True)
    return found if found.uncovered <= MAX_UNCOVERED else None
