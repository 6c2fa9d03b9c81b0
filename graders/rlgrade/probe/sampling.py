"""Watching a random function draw."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rlgrade.probe.pulse import pulse
from rlgrade.spec.answers import plain
from rlgrade.spec.check import Answer, Draws
from rlgrade.spec.failure import Breach

REPEATED_DRAWS = 20  # Drawn twice from one seed.


class Events(NamedTuple):
    """A draw that counts as several things at once, such as "even" and "above 3"."""

    names: list[str]
    exact: Any = None  # What was drawn, if the names do not tell it. One seed must repeat it.


class Unrepeatable(Breach):
    def __init__(self, message: str = "The same seed gave two different results.") -> None:
        cause = "some randomness does not come from `rng`, or something is kept between calls."
        super().__init__(message, cause)


def sample(results: Callable[[np.random.Generator], Iterator[Any]], draws: Draws) -> Answer:
    """List the events of each draw. `results` takes a generator, and yields without end."""
    drawn = _take(results, draws.seed, draws.size)
    if draws.tests_repeating:
        again = _take(results, draws.seed, REPEATED_DRAWS)
        if repr(drawn[:REPEATED_DRAWS]) != repr(again):
            raise Unrepeatable
    return {"draws": [plain(each.names) if isinstance(each, Events) else [each] for each in drawn]}


def _take(
    results: Callable[[np.random.Generator], Iterator[Any]], seed: int, size: int
) -> list[Any]:
    source, taken = results(np.random.default_rng(seed)), []
    for _ in range(size):
        result = next(source)
        taken.append(result if isinstance(result, Events) else plain(result))
        pulse()
    return taken
