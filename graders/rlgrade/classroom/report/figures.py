"""The class report's figures: the spread of scores, and the pass rate of each name."""

import statistics
from collections import Counter
from dataclasses import dataclass

from rlgrade.classroom.outcomes import Outcome

BINS = 10
FAILED = ("failed", "failed hidden")


@dataclass(frozen=True)
class Spread:
    students: int
    mean: float
    median: float
    full_marks: int  # With those who have more.
    bins: list[tuple[str, int]]


@dataclass
class Rate:
    """How many students passed a name, failed it, or have no verdict."""

    name: str
    is_extra: bool
    passed: int = 0
    failed: int = 0
    unjudged: int = 0

    @property
    def students(self) -> int:
        return self.passed + self.failed + self.unjudged


def spread_of(scores: list[float], points: float) -> Spread:
    """Count the scores in each tenth of the points. Full marks and more get a bin of their own."""

    def bin_of(score: float) -> int:
        return BINS if score >= points else int(round(BINS * score / points, 6))

    counts = Counter(map(bin_of, scores))
    edges = [f"{round(points * i / BINS, 2):g}" for i in range(BINS + 1)]
    labels = [f"{low}–{high}" for low, high in zip(edges, edges[1:], strict=False)]
    labels.append(f"{points:g}+" if max(scores) > points else f"{points:g}")
    return Spread(
        students=len(scores),
        mean=statistics.fmean(scores),
        median=statistics.median(scores),
        full_marks=counts[BINS],
        bins=[(label, counts[i]) for i, label in enumerate(labels)],
    )


def pass_rates(outcomes: list[Outcome]) -> list[Rate]:
    """List the hardest name first. Extra credit comes last, since few may have tried it."""
    rates: dict[str, Rate] = {}
    for outcome in outcomes:
        students, failures = len(outcome.entry.students), outcome.failures
        failed = {failure.name for failure in failures if failure.status in FAILED}
        not_passed = {failure.name for failure in failures}
        for name, is_extra in {each.name: each.is_extra for each in outcome.results}.items():
            if name not in rates:
                rates[name] = Rate(name, is_extra)
            if name in failed:
                rates[name].failed += students
            elif name in not_passed:
                rates[name].unjudged += students
            else:
                rates[name].passed += students
    return sorted(
        rates.values(), key=lambda rate: (rate.is_extra, rate.passed / rate.students, -rate.failed)
    )


def percent(count: int, total: int) -> str:
    """Round to a whole number, but to 0% or 100% only if it is just that."""
    rounded = int(100 * count / total + 0.5)
    if rounded == 0 and count > 0:
        return "<1%"
    if rounded == 100 and count < total:
        return ">99%"
    return f"{rounded}%"
