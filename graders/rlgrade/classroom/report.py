"""report.html: the spread of scores, the pass rate of each name, and the class by mistake."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path

from rlgrade.classroom import store
from rlgrade.classroom.entries import Student
from rlgrade.classroom.outcomes import Outcome
from rlgrade.result.results import Result
from rlgrade.view.pages import render

BINS = 10
FAILED = ("failed", "failed hidden")
MAX_GROUPS = 40  # Of failures outside the catalogue, each of which shows an example in full.


@dataclass
class Group:
    """The students who fail in one way."""

    first: Result  # The failure that is shown as the example.
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # By the name of the results file.
    names: dict[str, None] = field(default_factory=dict)  # A set that keeps its order.

    @property
    def size(self) -> int:
        return sum(len(outcome.entry.students) for outcome in self.outcomes.values())


def report_html(
    out: Path,
    title: str,
    export_name: str,
    outcomes: list[Outcome],
    absent: list[Student],
    points: float,
) -> bytes:
    """Return the page for the assignment of this `title`."""

    def example(group: Group) -> str:
        grade = store.load_if_whole(out, next(iter(group.outcomes)))
        results = grade.report.results if grade else []
        return next((each.output for each in results if each.check == group.first.check), "")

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
        export_name=export_name,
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
            for key, failure in _ways_of_failing(failures).items():
                group = groups.setdefault(key, Group(failure))
                group.outcomes[outcome.entry.results] = outcome
                group.names[name] = None
    return sorted(groups.values(), key=lambda group: -group.size)


def _ways_of_failing(failures: list[Result]) -> dict[Hashable, Result]:
    """Key one name's failures by their known mistakes, or else by all of their answers."""
    known: dict[Hashable, Result] = {}
    for failure in failures:
        if failure.mistake:
            known.setdefault(failure.mistake, failure)
    if known:
        return known
    answers = tuple((failure.check, failure.answers) for failure in failures)
    return {answers: next((failure for failure in failures if failure.answers), failures[0])}


def pass_rates(outcomes: list[Outcome]) -> dict[str, Counter[str]]:
    """Count, for each name, the students who passed, failed, or have no verdict."""
    rates: dict[str, Counter[str]] = defaultdict(Counter)
    for outcome in outcomes:
        failed = {each.name for each in outcome.results if each.status in FAILED}
        not_passed = {failure.name for failure in outcome.failures}
        for name in dict.fromkeys(result.name for result in outcome.results):
            if name in failed:
                verdict = "failed"
            else:
                verdict = "unjudged" if name in not_passed else "passed"
            rates[name][verdict] += len(outcome.entry.students)
    return rates


def _bins(scores: list[float], points: float) -> list[tuple[str, int]]:
    """Count the scores in each tenth of the points. Full marks get a bin of their own."""
    shares = (min(score / points, 1) if points else 1 for score in scores)
    counts = Counter(int(round(BINS * share, 6)) for share in shares)
    edges = [f"{round(points * i / BINS, 1):g}" for i in range(BINS + 1)]
    labels = [f"{low}–{high}" for low, high in zip(edges, edges[1:], strict=False)]
    return [(label, counts[i]) for i, label in enumerate([*labels, f"{points:g}"])]
