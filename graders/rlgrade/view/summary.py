"""What is shown of a Report, on the terminal and in a notebook alike."""

import itertools
import textwrap
from dataclasses import dataclass
from typing import NamedTuple

from rlgrade.common.text import printable
from rlgrade.result.results import Report, Result

REMARK_WIDTH = 44
FAILED = ("failed", "failed hidden")
WORDS = {
    "passed": ("ok", "green"),
    "lent": ("ok", "green"),
    "failed": ("FAIL", "red"),
    "failed hidden": ("FAIL", "red"),
    "not started": ("todo", "yellow"),
    "not run": ("skip", "yellow"),
}


class Row(NamedTuple):
    """One name's line."""

    lead: Result  # Its first check that did not pass, or else its first.
    score: float
    points: float
    remark: str


@dataclass(frozen=True)
class Summary:
    rows: list[Row]
    failures: list[Result]  # In the order in which to look at them.
    other_checks: list[Result]  # In a report on one name, those that fail besides its first.
    unwritten: list[str]  # The names that are not started.
    notes: list[str]
    score: str
    next: Result | None  # What to work on first.

    def in_full(self, count: int) -> list[Result]:
        """List what is shown in full: so many failures, and all that fails of a single name."""
        return _distinct([*self.failures[:count], *self.other_checks])

    @property
    def unplaced(self) -> list[str]:
        """The name whose line is worth a search at home: the one shown in full, if it has none."""
        shown = self.in_full(1)
        return [shown[0].name] if shown and not any(each.line for each in shown) else []


def summarise(report: Report) -> Summary:
    groups = itertools.groupby(report.results, lambda result: result.name)
    rows = [_row(list(group)) for _, group in groups]
    leads = sorted((row.lead for row in rows), key=lambda lead: lead.is_extra)
    # Root causes come first and extra credit last, and a file that does not import is shown once.
    failures = _distinct([lead for lead in leads if lead.status in FAILED])
    failures.sort(key=lambda result: (result.is_extra, bool(result.blamed)))
    unwritten = [lead for lead in leads if lead.status == "not started"]
    return Summary(
        rows=rows,
        failures=failures,
        other_checks=[
            result
            for result in (report.results if len(rows) == 1 else [])
            if result.status in FAILED and result is not leads[0]
        ],
        unwritten=[lead.name for lead in unwritten],
        notes=[
            *(f"Note: {printable(note)}" for note in report.notes),
            *(f"Leaderboard: {column} {value:.3f}" for column, value in report.leaderboard.items()),
        ],
        score=f"Score: {report.score:g} / {report.points:g}{_extra_credit(report)}",
        next=min([*failures, *unwritten], key=lambda result: result.is_extra, default=None),
    )


def next_label(first: Result) -> str:
    return "For extra credit:" if first.is_extra else "Next:"


def _distinct(failures: list[Result]) -> list[Result]:
    """Keep the first of those that read alike."""
    firsts: dict[tuple[str, str], Result] = {}
    for failure in failures:
        firsts.setdefault((failure.detail, failure.cause), failure)
    return list(firsts.values())


def _extra_credit(report: Report) -> str:
    extra = [result for result in report.results if result.is_extra]
    score, points = sum(r.score for r in extra), sum(r.points for r in extra)
    return f", with {score:g} of {points:g} for extra credit" if extra else ""


def _row(group: list[Result]) -> Row:
    lead = next((result for result in group if not result.passed), group[0])
    score, points = sum(r.score for r in group), sum(r.points for r in group)
    remarks = ["extra credit" if lead.is_extra else "", _remark(lead, group)]
    return Row(lead, score, points, "; ".join(filter(None, remarks)))


def _remark(lead: Result, group: list[Result]) -> str:
    blamed = next((result.blamed for result in group if result.blamed), ())
    if lead.passed:
        return f"held up only by {blamed[0]}" if blamed else ""
    if blamed:
        return f"fix {blamed[0]} first"
    if lead.status == "failed":
        is_one_line = "\n" not in lead.detail
        remark = lead.cause or (lead.detail if is_one_line else "")
        return textwrap.shorten(remark, REMARK_WIDTH, placeholder="…")
    if lead.stub:
        return f"{lead.stub} is not started"
    return "fails a hidden case only" if lead.status == "failed hidden" else lead.status
