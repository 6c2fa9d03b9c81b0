"""report.html: the spread of scores, the pass rate of each name, and the class by mistake."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path

from rlgrade.classroom import store
from rlgrade.classroom.entries import Student
from rlgrade.classroom.outcomes import Failure, Outcome
from rlgrade.view.pages import render

BINS = 10
MAX_GROUPS = 40  # Of failures outside the catalogue, each of which shows an example in full.


@dataclass
class Group:
    """The students who fail in one way."""

    first: Failure
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    names: dict[str, None] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(len(outcome.entry.students) for outcome in self.outcomes.values())


def report_html(
    out: Path, title: str, outcomes: list[Outcome], absent: list[Student], points: float
) -> bytes:
    def example(group: Group) -> str:
        stored = store.load(store.results_path(out, next(iter(group.outcomes))))
        tests = stored["tests"] if stored else []
        return next(
            (t["output"] for t in tests if t["extra_data"]["check"] == group.first.check), ""
        )

    outcomes = sorted(outcomes, key=lambda outcome: outcome.entry.label.casefold())
    counted = [outcome for outcome in outcomes if outcome.counts]
    scores = [o.score for o in counted if o.score is not None for _ in o.entry.students]
    groups = group_failures(counted)
    unknown = [group for group in groups if not group.first.mistake and group.first.answers]
    shared = [group for group in unknown if len(group.outcomes) > 1][:MAX_GROUPS]
    others: dict[str, list[Outcome]] = defaultdict(list)
    for group in groups:
        if not group.first.mistake and not any(group is each for each in shared):
            others[group.first.name] += group.outcomes.values()
    page = render(
        "report.html",
        title=title,
        points=points,
        outcomes=outcomes,
        absent=absent,
        scores=scores,
        mean=statistics.fmean(scores or [0]),
        median=statistics.median(scores or [0]),
        bins=_bins(scores, points),
        rates=pass_rates(counted),
        known=[group for group in groups if group.first.mistake],
        shared=shared,
        others=others,
        example=example,
    )
    return page.encode()


def group_failures(outcomes: list[Outcome]) -> list[Group]:
    """Group by catalogued mistake, or else by equal answers to a name's checks. Largest first."""
    groups: dict[Hashable, Group] = {}
    for outcome in outcomes:
        by_name = defaultdict(list)
        for failure in outcome.failures:
            if failure.status == "failed":
                by_name[failure.name].append(failure)
        for name, failures in by_name.items():
            keys: dict[Hashable, Failure] = {f.mistake: f for f in failures[::-1] if f.mistake}
            if not keys:
                answers = tuple((failure.check, failure.answers) for failure in failures)
                keys[answers] = min(failures, key=lambda failure: not failure.answers)
            for key, failure in keys.items():
                group = groups.setdefault(key, Group(failure))
                group.outcomes[outcome.entry.results] = outcome
                group.names[name] = None
    return sorted(groups.values(), key=lambda group: -group.size)


def pass_rates(outcomes: list[Outcome]) -> dict[str, Counter[str]]:
    """Count, for each name, the students who passed, failed, or have no verdict."""
    rates: dict[str, Counter[str]] = defaultdict(Counter)
    for outcome in outcomes:
        failed = {f.name for f in outcome.failures if f.status.startswith("failed")}
        unjudged = {failure.name for failure in outcome.failures}
        for name in outcome.names:
            verdict = "failed" if name in failed else "unjudged" if name in unjudged else "passed"
            rates[name][verdict] += len(outcome.entry.students)
    return rates


def _bins(scores: list[float], points: float) -> list[tuple[str, int]]:
    """Count the scores in each tenth of the points. Full marks get a bin of their own."""
    counts = Counter(int(round(BINS * score / points, 6)) if points else BINS for score in scores)
    edges = [f"{round(points * i / BINS, 1):g}" for i in range(BINS + 1)]
    labels = [f"{low}–{high}" for low, high in zip(edges, edges[1:], strict=False)]
    return [(label, counts[i]) for i, label in enumerate([*labels, f"{points:g}"])]
