"""What a student is told of their grade: as a page, as plain text, and in a few lines."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import click

from rlgrade.common.text import listing, printable
from rlgrade.result.results import Report, Result
from rlgrade.view.pages import render
from rlgrade.view.summary import Summary, summarise
from rlgrade.view.terminal import coloured_lines

MAX_BRIEF = 8  # Of each kind of thing, in a few lines.


class Failure(NamedTuple):
    """What is wrong with a name."""

    names: list[str]  # Several, if they fail for the very same reason.
    checks: list[Result]  # Each says something that the others do not.


@dataclass(frozen=True)
class Feedback:
    """It has no field for staff's flags, or for anything of another student."""

    title: str
    summary: Summary
    failures: list[Failure]
    findings: str  # The failures and the points as HTML, made once for all the pages that show it.
    graded: float  # The score before any adjustment.
    out_of: float
    score: float | None = None  # The final one. What goes to a whole group has none.
    adjustments: tuple[tuple[float, str], ...] = ()  # The points and the reason of each.

    @property
    def score_line(self) -> str:
        if self.score is None:
            return f"Score before any adjustment: {self.graded:g} / {self.out_of:g}"
        return f"Score: {self.score:g} / {self.out_of:g}"

    @property
    def adjustment_lines(self) -> list[str]:
        if not self.adjustments:
            return []
        lines = [f"From the checks: {self.graded:g}"]
        for points, reason in self.adjustments:
            lines.append(f"Adjusted by {points:+g}" + (f": {reason}" if reason else ""))
        return lines


def feedback_on(title: str, report: Report) -> Feedback:
    """Return the feedback on a submission, which is the same for all who handed it in."""
    summary = summarise(report)
    failed = [result for result in report.results if result.status in ("failed", "failed hidden")]
    leads = [row.lead for row in summary.rows if not row.lead.passed]

    def failure(lead: Result) -> Failure:
        alike = [each.name for each in leads if _gist(each) == _gist(lead)]
        checks: dict[tuple[str, str], Result] = {}
        for result in failed:
            if result.name in alike:
                checks.setdefault(_gist(result), result)
        return Failure(alike, list(checks.values()))

    failures = list(map(failure, summary.failures))
    findings = render("feedback/findings.html", failures=failures, rows=summary.rows)
    return Feedback(title, summary, failures, findings, report.score, report.points)


def _gist(result: Result) -> tuple[str, str]:
    return result.detail, result.cause


def as_page(feedback: Feedback, student: str = "") -> bytes:
    return render("feedback.html", feedback=feedback, student=student).encode()


def as_text(feedback: Feedback) -> str:
    """Say what the page does, laid out as on the terminal."""
    checks = [check for failure in feedback.failures for check in failure.checks]
    summary = replace(feedback.summary, failures=checks, score=feedback.score_line)
    lines = [f"Feedback on {feedback.title}", feedback.score_line, *feedback.adjustment_lines, ""]
    lines += map(click.unstyle, coloured_lines(summary, len(checks)))
    return printable("\n".join(lines))


def in_brief(feedback: Feedback) -> list[str]:
    """Give the score, and a line for each name that failed."""
    lines = [feedback.score_line, *feedback.adjustment_lines, *feedback.summary.notes[:MAX_BRIEF]]
    for names, (lead, *_) in feedback.failures[:MAX_BRIEF]:
        cause = f" Likely cause: {lead.cause}" if lead.cause else ""
        line = f" Look at: {lead.line}." if lead.line else ""
        lines.append(f"{listing(names, MAX_BRIEF)} failed the check “{lead.claim}”.{cause}{line}")
    if others := [name for names, _ in feedback.failures[MAX_BRIEF:] for name in names]:
        lines.append(f"Also failed: {listing(others, MAX_BRIEF)}.")
    if unwritten := feedback.summary.unwritten:
        lines.append(f"Not started: {listing(unwritten, MAX_BRIEF)}.")
    return list(map(printable, lines))
