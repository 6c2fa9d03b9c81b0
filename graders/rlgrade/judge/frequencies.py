"""Judging a random function by how often things happen. docs/verdicts.md derives the bounds.

The probe answers {"draws": [the events of each draw, …]} for a `seed` and a `count`. The
check's truth gives the exact chance of every possible event.
"""

import math
from collections import Counter
from typing import Any

from rlgrade.spec.check import Ask, Case, Failure

OFFSET = 0.05  # The error in a chance that must be found.
MAX_TESTS = 4000  # More one-sided tests than one grading can run, reruns included.
REJECT = math.log(MAX_TESTS * 1e6)  # So that all of them together fail right code once in 1e6.
ACCEPT = math.log(5e-4)  # Half of the one failure in 1,000 that is allowed.
FIRST_DRAWS = 160  # An error of OFFSET survives these with chance 0.95^160, under the other half.
BATCH = 300
MAX_DRAWS = 60_000  # Reached only by a chance about halfway between right and off by OFFSET.
SHOWN_DRAWS = 1500  # A failure's frequencies should be steady enough to diagnose.
RARE = 0.03  # It would take too many draws to show that a rarer event is too rare.


def frequencies(case: Case, ask: Ask) -> None:
    """Pass at once on the reference's own draws, and otherwise test sequentially."""
    draws = ask().get("draws")
    if draws == case.answer["draws"]:
        return
    chances: dict[str, float] = case.truth
    undecided = [(event, rival) for event, p in chances.items() for rival in rivals(p)]
    counts: Counter[str] = Counter()
    total, wrong = 0, None
    while True:
        total += _count(draws, counts)
        wrong = _impossible(counts, total, chances) or wrong
        ratios = {
            (event, rival): _log_ratio(counts[event], total, chances[event], rival)
            for event, rival in undecided
        }
        if not wrong and max(ratios.values(), default=0) >= REJECT:
            wrong = max(ratios, key=ratios.__getitem__)[0]
        undecided = [test for test in undecided if ratios[test] > ACCEPT]
        if wrong and (total >= SHOWN_DRAWS or case.args["count"] < FIRST_DRAWS):
            shares = {event: count / total for event, count in counts.most_common(100)}
            message = f"The draws are not distributed as they should be ({total:,} were made)."
            raise Failure("chance", message, wrong, chances, shares)
        if not wrong and (not undecided or total >= MAX_DRAWS):
            return
        draws = ask(seed=case.args["seed"] + total, count=BATCH).get("draws")


def rivals(p: float) -> list[float]:
    """List the wrong chances that an event of chance p is tested against."""
    if math.isclose(p, 1):
        return []
    lower = [max(p - OFFSET, p / 4)] if p >= RARE else []
    upper = [min(p + OFFSET, 1 - (1 - p) / 4)] if 1 - p >= RARE else []
    return lower + upper


def _log_ratio(hits: int, total: int, p: float, rival: float) -> float:
    return hits * math.log(rival / p) + (total - hits) * math.log((1 - rival) / (1 - p))


def _impossible(counts: Counter[str], total: int, chances: dict[str, float]) -> str | None:
    """Find an event that cannot happen and did, or that must happen and did not."""
    unknown = [event for event in counts if event not in chances]
    missed = [event for event, p in chances.items() if not rivals(p) and counts[event] != total]
    return next(iter(unknown + missed), None)


def _count(draws: Any, counts: Counter[str]) -> int:
    if not (isinstance(draws, list) and draws and all(isinstance(d, list) for d in draws)):
        raise Failure("breach", "The draws could not be read.")
    counts.update(str(event) for events in draws for event in events)
    return len(draws)
