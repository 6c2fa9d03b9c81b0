"""Judging a random function: by its exact chances if they can be found, or else by frequencies.

A worker's map is never believed. It counts only once it has predicted draws at random points of the
judge's choosing. docs/verdicts.md derives the bounds.
"""

import hashlib
import math
from typing import Any

import numpy as np

from rlgrade.judge.frequencies import REJECT, count_events, frequencies, impossible, surprise
from rlgrade.judge.maps import Map, read_map
from rlgrade.spec.boxes import AXES, BoxesWanted, DrawsAt
from rlgrade.spec.check import Ask, Case, Corners, Draws
from rlgrade.spec.failure import Failure

RESOLUTION = 0.001  # A chance that is off by this much is wrong.
SLACK = 0.0001  # One that is off by no more than this is right, and the bound holds for it.
PASSING_RUN = 200  # A right map predicts so many, of code that is off by 0.05, once in 20,000.
MAX_BATCH = 2000
MAX_MAPS = 3  # Each is one test, of those that MAX_TESTS counts.
MAX_CONTRADICTIONS = 20  # The next map is told of this many.
SURPRISING = 7  # 160 draws that are all alike are over this, if their chance is 0.95 or less.
DRAWS_FOR_AN_ERROR = 3000  # Enough, as a rule, to meet one whose chance is 0.001.
NO_POINTS = np.empty((0, AXES))


class ScriptFailed(Exception):
    """The code raised or stopped on a scripted generator, which alone is not held against it."""


def by_chance(case: Case, ask: Ask) -> None:
    """Pass the reference's own draws, and then try each of the two tests."""
    draws = ask().get("draws")
    try:
        if draws == case.answer["draws"] and _has_the_references_corners(case, ask):
            return
        if _passes_exactly(case, ask, draws):
            return
    except ScriptFailed:  # If the code is at fault, it will do the same on an ordinary generator.
        ask(rng=Draws(case.args["rng"].seed, DRAWS_FOR_AN_ERROR))
    frequencies(case, ask, draws)


def corners_of(case: Case, ask: Ask) -> Corners | None:
    """Find the reference's corners, for the key."""
    if _is_certain(case):
        return None
    seed = case.args["rng"].seed
    try:
        if not (found := read_map(_scripted(ask, BoxesWanted(seed, NO_POINTS)))):
            return None
        points = found.corners
        draws = _scripted(ask, DrawsAt(seed, points, found.stand_ins, warm_up=1)).get("draws")
    except ScriptFailed:
        return None
    return Corners(points.tolist(), found.stand_ins, draws) if draws else None


def _has_the_references_corners(case: Case, ask: Ask) -> bool:
    """A threshold that has moved a little changes few draws, but it leaves a corner behind."""
    if not case.corners:
        return True
    points, stand_ins, draws = case.corners
    wanted = DrawsAt(case.args["rng"].seed, np.array(points), stand_ins, warm_up=1)
    return _scripted(ask, wanted).get("draws") == draws


def _passes_exactly(case: Case, ask: Ask, draws: Any) -> bool:
    """Raise Failure if the exact chances are wrong. Return False if they settle nothing."""
    counts = count_events(case, draws)
    has_failed = impossible(counts, len(draws), case.truth)
    if _is_certain(case) or (has_failed and not case.is_shown):
        return False
    if not _has_a_right_map(case, ask):
        return False
    # Code that resets torch's seed at each call is right only with the stand-ins.
    return not has_failed and surprise(counts, len(draws), case.truth) < SURPRISING


def _has_a_right_map(case: Case, ask: Ask) -> bool:
    first: Draws = case.args["rng"]
    # No worker has the truth, so no map can depend on the points that will test it.
    rng = np.random.default_rng(list(hashlib.sha256(f"{first} {case.truth}".encode()).digest()))
    missed = NO_POINTS
    for _ in range(MAX_MAPS):
        if not (found := read_map(_scripted(ask, BoxesWanted(first.seed, missed)))):
            return False
        chances = found.chances(case)
        error, event = _largest_error(chances, found.uncovered, case.truth)
        is_right = error < RESOLUTION
        if is_right and first.is_fine:  # With no map at all, it would pass too.
            return True
        # Right code contradicts a wrong map with a chance of at least error − SLACK at each draw.
        run = PASSING_RUN if is_right else max(PASSING_RUN, math.ceil(REJECT / (error - SLACK)))
        contradictions = _first_contradictions(found, run, ask, rng)
        if len(contradictions):
            missed = np.concatenate([found.corners, contradictions[:MAX_CONTRADICTIONS]])
        elif is_right:
            return True
        else:
            shares = {each: volume / (1 - found.uncovered) for each, volume in chances.items()}
            message = "The results do not have the right chances. The figures are exact."
            raise Failure("chance", message, event, case.truth, shares, is_exact=True)
    return False


def _largest_error(
    chances: dict[str, float], uncovered: float, truth: dict[str, float]
) -> tuple[float, str]:
    """Find the event whose chance is furthest off, whatever happens outside the boxes."""

    def error(event: str) -> float:
        excess = chances.get(event, 0) - truth.get(event, 0)
        return max(excess, -excess - uncovered)

    events = list(truth | chances)
    # That an impossible result comes says more than that the others come less often.
    unknown = [event for event in events if event not in truth and error(event) >= RESOLUTION]
    return max(map(error, events)), max(unknown or events, key=error)


def _first_contradictions(found: Map, run: int, ask: Ask, rng: np.random.Generator) -> np.ndarray:
    """Draw at `run` random points, in growing batches, until one batch contradicts the map."""
    done = 0
    while done < run:
        points = rng.random((min(max(done, PASSING_RUN), MAX_BATCH, run - done), AXES))
        answer = _scripted(ask, DrawsAt(int(rng.integers(2**32)), points, found.stand_ins))
        if len(contradictions := found.contradictions(points, answer.get("draws"))):
            return contradictions
        done += len(points)
    return NO_POINTS


def _scripted(ask: Ask, wanted: DrawsAt | BoxesWanted) -> dict[str, Any]:
    try:
        return ask(rng=wanted)
    except Failure as failure:
        if failure.kind in ("raised", "breach", "hang", "crash"):
            raise ScriptFailed from None
        raise


def _is_certain(case: Case) -> bool:
    return min(case.truth.values(), default=1) == 1
