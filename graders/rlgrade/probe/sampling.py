"""Watching a random function draw."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rlgrade.probe.mapping import find_boxes
from rlgrade.probe.pulse import pulse
from rlgrade.probe.scripting import LookedInside, Script, SealedBits
from rlgrade.probe.stand_ins import StandIns, torch_drawing_from
from rlgrade.spec.answers import plain
from rlgrade.spec.boxes import WARM_UP, BoxesWanted, DrawsAt
from rlgrade.spec.check import Answer, Draws
from rlgrade.spec.failure import Breach

REPEATED_DRAWS = 20  # Drawn twice from one seed.
Results = Callable[[np.random.Generator], Iterator[Any]]  # It yields without end.


class Events(NamedTuple):
    """A draw that counts as several things at once, such as "even" and "above 3"."""

    names: list[str]
    exact: Any = None  # What was drawn, if the names do not tell it. One seed must repeat it.


class Unrepeatable(Breach):
    def __init__(self, message: str = "The same seed gave two different results.") -> None:
        cause = "some randomness does not come from `rng`, or something is kept between calls."
        super().__init__(message, cause)


def sample(results: Results, wanted: Draws | DrawsAt | BoxesWanted) -> Answer:
    """Answer what the judge has put in the place of a case's `rng`."""
    if isinstance(wanted, Draws):
        return _draws(results, wanted)
    try:
        return (
            _draws_at(results, wanted) if isinstance(wanted, DrawsAt) else _boxes(results, wanted)
        )
    except LookedInside:
        return {}


def _draws(results: Results, wanted: Draws) -> Answer:
    drawn = _take(results, wanted.seed, wanted.size)
    if wanted.tests_repeating:
        again = _take(results, wanted.seed, REPEATED_DRAWS)
        if repr(drawn[:REPEATED_DRAWS]) != repr(again):
            raise Unrepeatable
    return {"draws": [plain(each.names) if isinstance(each, Events) else [each] for each in drawn]}


def _take(results: Results, seed: int, size: int) -> list[Any]:
    source, taken = results(np.random.default_rng(seed)), []
    for _ in range(size):
        result = next(source)
        taken.append(result if isinstance(result, Events) else plain(result))
        pulse()
    return taken


def _draws_at(results: Results, wanted: DrawsAt) -> Answer:
    with _scripted(results, wanted.seed, wanted.stand_ins, wanted.warm_up) as (script, _):
        return {"draws": list(map(_events, script.draw_at(wanted.points)))}


def _boxes(results: Results, wanted: BoxesWanted) -> Answer:
    with _scripted(results, wanted.seed, stand_ins=True, warm_up=WARM_UP) as (script, rng):

        def events_at(point: np.ndarray) -> list[Any]:
            [result] = script.draw_at(point[None])
            return _events(result)

        boxes = find_boxes(events_at, wanted.points, wanted.seed)
    return {"boxes": list(map(list, boxes)), "stand_ins": rng.were_used}


@contextlib.contextmanager
def _scripted(
    results: Results, seed: int, stand_ins: bool, warm_up: int
) -> Iterator[tuple[Script, Any]]:
    """Start the probe on a generator that can be scripted. Give the script and that generator."""
    bits = SealedBits(seed)
    rng: Any = StandIns(bits) if stand_ins else np.random.Generator(bits)
    with torch_drawing_from(rng) if stand_ins else contextlib.nullcontext():
        yield Script(results(rng), bits, warm_up), rng


def _events(result: Any) -> list[Any]:
    return plain(result.names) if isinstance(result, Events) else [plain(result)]
