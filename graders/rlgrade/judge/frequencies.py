"""Judging a random function by how often things happen. docs/verdicts.md derives the bounds.

The probe answers {"draws": [the events of each draw, …]}. The case's truth gives the exact chance
of every possible Event.
"""

import math
from collections import Counter
from itertools import chain
from typing import Any

from rlgrade.judge.compare import agree
from rlgrade.spec.check import FIRST_DRAWS, Ask, Case, Draws
from rlgrade.spec.failure import Failure

OFFSET = 0.05  # The error in a chance that must be found.
MAX_TESTS = 4000  # More one-sided tests than one grading can run, reruns included.
REJECT = math.log(MAX_TESTS * 1e6)  # So that all of them together fail right code once in 1e6.
ACCEPT = math.log(5e-4)  # Half of the one miss in 1,000 that is allowed. chances.py has the rest.
BATCH = 300
MAX_DRAWS = 60_000  # Reached only by a chance about halfway between right and off by OFFSET.
SHOWN_DRAWS = 1500  # A failure's frequencies should be steady enough to diagnose.
RARE = 0.03  # It would take too many draws to show that a rarer event is too rare.


class Event(str):
    """One possible result, written out."""

    value: Any

    def __new__(cls, value: Any) -> "Event":
        is_a_word = isinstance(value, str) and value != ""
        event = super().__new__(cls, value if is_a_word else repr(_rounded(value)))
        event.value = value
        return event

    def __reduce__(self) -> tuple[Any, ...]:
        return Event, (self.value,)


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_rounded, value))
    return float(f"{value:.10g}") + 0.0 if isinstance(value, float) else value


def frequencies(case: Case, ask: Ask, draws: Any) -> None:
    """Test sequentially, starting with the case's own draws."""
    chances: dict[str, float] = case.truth
    first: Draws = case.args["rng"]
    undecided = [(event, rival) for event, p in chances.items() for rival in rivals(p)]
    undecided = [] if first.is_fine else undecided
    shown_draws = SHOWN_DRAWS if case.is_shown and first.size >= FIRST_DRAWS else 0
    counts: Counter[str] = Counter()
    total, wrong = 0, None
    while True:
        counts += count_events(case, draws)
        total += len(draws)
        wrong = impossible(counts, total, chances) or wrong
        ratios = {
            (event, rival): _log_ratio(counts[event], total, chances[event], rival)
            for event, rival in undecided
        }
        if not wrong and max(ratios.values(), default=0) >= REJECT:
            wrong = max(ratios, key=ratios.__getitem__)[0]
        undecided = [test for test in undecided if ratios[test] > ACCEPT]
        if wrong and total >= shown_draws:
            shares = {event: count / total for event, count in counts.most_common(100)}
            message = f"The draws are not distributed as they should be ({total:,} were made)."
            raise Failure("chance", message, wrong, chances, shares)
        if not wrong and (not undecided or total >= MAX_DRAWS):
            return
        draws = ask(rng=Draws(first.seed + total, BATCH)).get("draws")


def rivals(p: float) -> list[float]:
    """List the wrong chances that an event of chance p is tested against."""
    if math.isclose(p, 1):
        return []
    lower = [max(p - OFFSET, p / 4)] if p >= RARE else []
    upper = [min(p + OFFSET, 1 - (1 - p) / 4)] if 1 - p >= RARE else []
    return lower + upper


def _log_ratio(hits: int, total: int, p: float, rival: float) -> float:
    return hits * math.log(rival / p) + (total - hits) * math.log((1 - rival) / (1 - p))


def surprise(counts: Counter[str], total: int, chances: dict[str, float]) -> float:
    """Return the largest log ratio by which an event's frequency fits better than its chance."""
    shares = {event: min(max(counts[event] / total, 1e-9), 1 - 1e-9) for event in chances}
    uncertain = [event for event, p in chances.items() if rivals(p)]
    return max((_log_ratio(counts[e], total, chances[e], shares[e]) for e in uncertain), default=0)


def impossible(counts: Counter[str], total: int, chances: dict[str, float]) -> str | None:
    """Find an event that cannot happen and did, or that must happen and did not."""
    unknown = [event for event in counts if event not in chances]
    missed = [event for event, p in chances.items() if not rivals(p) and counts[event] != total]
    return next(iter(unknown + missed), None)


def count_events(case: Case, draws: Any) -> Counter[str]:
    """Count each result under the possible one that it equals, within the tolerance."""
    if not (isinstance(draws, list) and set(map(type, draws)) == {list}):
        raise Failure("breach", "The draws could not be read.")
    results = list(chain.from_iterable(draws))
    are_words = set(map(type, results)) == {str}
    texts = results if are_words else list(map(repr, results))  # A list cannot be counted as it is.
    distinct = dict(zip(texts, results, strict=True))
    counts: Counter[str] = Counter()
    for text, count in Counter(texts).items():
        counts[_event_of(distinct[text], case)] += count
    return counts


def _event_of(result: Any, case: Case) -> str:
    equal = [event for event in case.truth if result == event.value]  # This is much the quicker.
    near = equal or [event for event in case.truth if agree(result, event.value, case.tolerance)]
    if near:
        return str(near[0])
    written = Event(result)
    return f"the text {str(written)!r}" if written in case.truth else written
