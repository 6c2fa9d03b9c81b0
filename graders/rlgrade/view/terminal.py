"""A Report on the terminal. click drops the colours in a pipe."""

import textwrap
from collections.abc import Iterable, Iterator

import click

from rlgrade.result.results import Report, Result
from rlgrade.view.summary import WORDS, Summary, next_label, summarise

WIDTH = 100
MAX_FAILURES = 10  # Shown in full by `grade`.


def show_report(report: Report, command: str, shown: int) -> None:
    """Print a line for each name, `shown` failures in full, and what to run next."""
    summary = summarise(report)
    show_verdicts(summary, shown)
    show_ending(summary, command, shown)


def show_verdicts(summary: Summary, shown: int) -> None:
    _echo(_verdicts(summary, shown))


def show_line(failure: Result) -> None:
    """Print where a failure is, which may have been found only after the rest was printed."""
    _echo(_line(failure))


def show_ending(summary: Summary, command: str, shown: int) -> None:
    _echo([*_totals(summary), *_advice(summary, command, shown)])


def coloured_lines(summary: Summary, shown: int) -> list[str]:
    return [*_verdicts(summary, shown), *_totals(summary)]


def _echo(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


def _verdicts(summary: Summary, shown: int) -> Iterator[str]:
    width = max(len(row.lead.name) for row in summary.rows)
    for lead, score, points, remark in summary.rows:
        line = f"{_word(lead)}  {lead.name:{width}}  {score:5.2f} / {points:5.2f}  {remark}"
        yield line.rstrip()
    for failure in summary.in_full(shown):
        yield f"\n{_word(failure)}  {click.style(failure.name, bold=True)}: {failure.claim}\n"
        yield textwrap.indent(failure.detail, "  ")
        if failure.cause:
            cause = textwrap.fill(f"Likely cause: {failure.cause}", WIDTH - 2)
            yield click.style("\n" + textwrap.indent(cause, "  "), fg="cyan")
        yield from _line(failure)


def _line(failure: Result) -> Iterator[str]:
    if failure.line:
        yield click.style(f"\n  Look at: {failure.line}", fg="cyan", bold=True)


def _totals(summary: Summary) -> list[str]:
    return ["", *summary.notes, click.style(summary.score, bold=True)]


def _advice(summary: Summary, command: str, shown: int) -> Iterator[str]:
    failures, first = summary.failures, summary.next
    if len(failures) > shown:
        yield f"{len(failures) - shown} more failing. See one in full with --only NAME."
    if first:
        write = (
            f"write {first.stub or first.name}, then run: " if first.status == "not started" else ""
        )
        yield f"{next_label(first)} {write}{command} --only {first.name}"


def _word(result: Result) -> str:
    word, colour = WORDS[result.status]
    return click.style(f"{word:4}", fg=colour, bold=True)
