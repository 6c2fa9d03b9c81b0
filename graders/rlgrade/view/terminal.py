"""A Report on the terminal. click drops the colours in a pipe."""

import itertools
import textwrap

import click

from rlgrade.common.text import printable
from rlgrade.result.results import Report, Result

WIDTH, REMARK_WIDTH = 100, 44
WORDS = {
    "passed": ("ok", "green"),
    "lent": ("ok", "green"),
    "failed": ("FAIL", "red"),
    "failed hidden": ("FAIL", "red"),
    "not started": ("todo", "yellow"),
    "not run": ("late", "yellow"),
}
MAX_FAILURES = 10  # Shown in full by `grade`.


def show_report(report: Report, command: str, shown: int) -> None:
    """Print a line for each name, `shown` failures in full, and what to run next."""
    groups = [list(group) for _, group in itertools.groupby(report.results, lambda r: r.name)]
    leads = [next((r for r in group if not r.passed), group[0]) for group in groups]
    width = max(len(lead.name) for lead in leads)
    for group, lead in zip(groups, leads, strict=True):
        score, points = sum(r.score for r in group), sum(r.points for r in group)
        line = (
            f"{_word(lead)}  {lead.name:{width}}  {score:5.2f} / {points:5.2f}  "
            f"{_remark(lead, group)}"
        )
        click.echo(line.rstrip())
    # Root causes come first, and a file that does not import is shown once.
    failures = [lead for lead in leads if lead.status in ("failed", "failed hidden")]
    failures = list({(r.detail, r.cause): r for r in reversed(failures)}.values())[::-1]
    failures.sort(key=lambda result: bool(result.blamed))
    for failure in failures[:shown]:
        click.echo(f"\n{_word(failure)}  {click.style(failure.name, bold=True)}: {failure.claim}\n")
        click.echo(textwrap.indent(failure.detail, "  "))
        if failure.cause:
            cause = textwrap.fill(f"Likely cause: {failure.cause}", WIDTH - 2)
            click.secho("\n" + textwrap.indent(cause, "  "), fg="cyan")
    click.echo()
    for note in report.notes:
        click.echo(f"Note: {printable(note)}")
    for column, value in report.leaderboard.items():
        click.echo(f"Leaderboard: {column} {value:.3f}")
    click.secho(f"Score: {report.score:g} / {report.points:g}", bold=True)
    unwritten = [lead for lead in leads if lead.status == "not started"]
    if len(failures) > shown:
        click.echo(f"{len(failures) - shown} more failing. See one in full with --only NAME.")
    if failures:
        click.echo(f"Next: {command} --only {failures[0].name}")
    elif unwritten:
        click.echo(
            f"Next: write {unwritten[0].name}, then run: {command} --only {unwritten[0].name}"
        )


def _word(result: Result) -> str:
    word, colour = WORDS[result.status]
    return click.style(f"{word:4}", fg=colour, bold=True)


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
    return "fails a hidden case only" if lead.status == "failed hidden" else lead.status
