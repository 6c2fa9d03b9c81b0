"""Cutting the unit cube into boxes on which a random function seems to be constant.

The boxes are only a guess. The judge tests them, so a mistake here can cost time but no points.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rlgrade.spec.boxes import AXES, Box, corners

GAP = 1e-5  # How closely a cut is found. What lies within it is in no box.
NUDGE = 0.004  # Enough to move a slanting cut by far more than GAP, and seldom across another.
FIRST_TRIES, TRIES = 12, 3  # Random points in the cube, and in a box that seems to be whole.
# Beyond the most, the frequency test would be as quick. The rest are earned by finishing boxes.
FREE_LOOKS, MAX_LOOKS = 300, 900


class NoBoxes(Exception):
    """The results do not fill a few boxes."""


class Look(NamedTuple):
    point: np.ndarray
    events: list[Any]


def find_boxes(
    events_at: Callable[[np.ndarray], list[Any]], points: np.ndarray, seed: int
) -> list[Box]:
    """Return boxes that agree with the function at these points too, or none."""
    mapper = _Mapper(events_at, seed)
    try:
        seen = list(map(mapper.look, [*points, *mapper.rng.random((FIRST_TRIES, AXES))]))
        return list(mapper.boxes(np.zeros(AXES), np.ones(AXES), seen))
    except NoBoxes:
        return []


class _Mapper:
    def __init__(self, events_at: Callable[[np.ndarray], list[Any]], seed: int) -> None:
        self.events_at, self.rng = events_at, np.random.default_rng([seed, 2])
        self.looks: dict[bytes, Look] = {}
        self.finished = 0.0  # The volume of the boxes so far.
        self.sides: set[float] = set()  # Of the cuts so far. The same chance often comes again.

    def look(self, point: np.ndarray) -> Look:
        if (key := point.tobytes()) not in self.looks:
            if len(self.looks) >= FREE_LOOKS + self.finished * (MAX_LOOKS - FREE_LOOKS):
                raise NoBoxes
            self.looks[key] = Look(point, self.events_at(point))
        return self.looks[key]

    def boxes(self, low: np.ndarray, high: np.ndarray, seen: list[Look]) -> Iterator[Box]:
        """Cut a box in two for as long as it holds two results. `seen` are the looks within it."""
        lowest, highest = corners(low, high)
        first = self.look(lowest)
        seen = [self.look(highest), *seen]
        shares = self.rng.random((TRIES, AXES))
        shares[0] = shares[0].round()  # A third corner, since that is where a rare result lies.
        tries = lowest + (highest - lowest) * shares
        if all(look.events == first.events for look in seen):
            seen += map(self.look, tries)
        other = next((look for look in seen if look.events != first.events), None)
        if not other:
            self.finished += float((high - low).prod())
            yield Box(low.tolist(), high.tolist(), first.events)
            return
        axis, below, above = self._first_change(first, other)
        below, above = self._closed_in(axis, below, above, seen)
        start, end = below.point[axis], above.point[axis]
        if not {start, end} <= self.sides:
            self._require_straight(axis, below, above, tries[-1])
            self.sides |= {start, end}
        before = [look for look in seen if look.point[axis] <= start]
        after = [look for look in seen if look.point[axis] >= end]
        yield from self.boxes(low, _moved(high, axis, start), before)
        yield from self.boxes(_moved(low, axis, end), high, after)

    def _first_change(self, look: Look, other: Look) -> tuple[int, Look, Look]:
        """Walk up to the other point axis by axis. Return the step that changes the result."""
        for axis in range(AXES):
            before, look = look, self.look(_moved(look.point, axis, other.point[axis]))
            if look.events != before.events:
                return axis, before, look
        raise NoBoxes

    def _closed_in(
        self, axis: int, below: Look, above: Look, seen: list[Look]
    ) -> tuple[Look, Look]:
        """Bisect between two results, and add each look to those `seen`."""
        seen += [below, above]
        while (end := above.point[axis]) - (start := below.point[axis]) > GAP:
            known = [side for side in self.sides if start < side < end]
            look = self.look(_moved(below.point, axis, min(known, default=(start + end) / 2)))
            seen.append(look)
            below, above = (look, above) if look.events == below.events else (below, look)
        return below, above

    def _require_straight(self, axis: int, below: Look, above: Look, inner: np.ndarray) -> None:
        """Give up early on a cut that moves with the other axes, as with Gumbel noise."""
        for look in (below, above):
            nudged = _moved(look.point + NUDGE * (inner - look.point), axis, look.point[axis])
            if self.look(nudged).events != look.events:
                raise NoBoxes


def _moved(point: np.ndarray, axis: int, to: float) -> np.ndarray:
    moved = point.copy()
    moved[axis] = to
    return moved
