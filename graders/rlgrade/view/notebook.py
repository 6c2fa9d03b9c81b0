"""A Report as the output of a notebook's cell: HTML, and plain text for where that is not shown.

Styles are inline, since Jupyter drops the style sheets of a notebook that it does not trust. Text
takes the page's colour and shading is translucent, so that one look suits light and dark themes.
"""

import textwrap
from collections.abc import Iterator
from html import escape

import click

from rlgrade.common.text import printable, with_code
from rlgrade.result.results import Report, Result
from rlgrade.spec.check import parts_of, short
from rlgrade.view.summary import WORDS, Row, Summary, next_label, summarise
from rlgrade.view.terminal import coloured_lines

Output = dict[str, str]  # The same thing in several forms, by their MIME types.

COLOURS = {"green": "#1a7f37", "red": "#cf222e", "yellow": "#8a6100"}  # Behind white text.
SHADE = "rgba(128,128,128,0.12)"
# Jupyter has styles of its own for tables, which are meant for data frames.
TABLE = "border:none;border-collapse:collapse;margin:0;font-size:inherit;color:inherit"
TABLE_CELL = "border:none;padding:2px 14px 2px 0"
LISTING = (
    f"background:{SHADE};color:inherit;margin:6px 0;padding:8px 10px;border-radius:4px;"
    "overflow-x:auto;white-space:pre;line-height:1.35"
)
CODE_TAG = '<code style="background:none;color:inherit;padding:0">'
NO_FORMULAS = "tex2jax_ignore mathjax_ignore"  # Or MathJax would set what is between two $.


def check_call(name: str, every_name: list[str]) -> str:
    """Write the shortest call that checks just this name."""
    words = [*map(short, every_name), *parts_of(every_name)]
    return f'check("{short(name) if words.count(short(name)) == 1 else name}")'


def report_output(report: Report, every_name: list[str]) -> Output:
    """Show a line for each name, the first failure in full, and what to do next."""
    summary = summarise(report)
    advice = list(_advice(summary, every_name))
    rows = summary.rows
    if len(rows) == 1 and summary.failures:  # Its remark follows in full.
        rows = [rows[0]._replace(remark="extra credit" if rows[0].lead.is_extra else "")]
    blocks = [
        f'<table style="{TABLE}">{"".join(map(_row, rows))}</table>',
        *map(_failure, summary.in_full(1)),
        *map(_paragraph, summary.notes),
        *([f"<div><b>{summary.score}</b></div>"] if len(rows) > 1 else []),
        *map(_paragraph, advice),
    ]
    return {
        "text/html": f'<div class="{NO_FORMULAS}" style="line-height:1.5">{"".join(blocks)}</div>',
        "text/plain": click.unstyle("\n".join([*coloured_lines(summary, shown=1), *advice])),
    }


def text_output(text: str) -> Output:
    return {"text/plain": printable(text)}


def _advice(summary: Summary, every_name: list[str]) -> Iterator[str]:
    if len(summary.failures) > 1:
        call = check_call(summary.failures[1].name, every_name)
        yield f"{len(summary.failures) - 1} more failing. See the next in full with `{call}`."
    if first := summary.next:
        verb = "write" if first.status == "not started" else "fix"
        name = next((each for each in first.blamed if each in every_name), first.name)
        call = check_call(name, every_name)
        what = first.stub or short(name)
        yield f"{next_label(first)} {verb} `{what}`, run its cell, and then `{call}`."


def _row(row: Row) -> str:
    cells = [
        ("left", _badge(row.lead)),
        ("left", _code(row.lead.name)),
        ("right", f"{row.score:.2f}&nbsp;/&nbsp;{row.points:.2f}"),
        ("left", _prose(row.remark)),
    ]
    written = (f'<td style="{TABLE_CELL};text-align:{side}">{html}</td>' for side, html in cells)
    return f'<tr style="background:none;border:none">{"".join(written)}</tr>'


def _failure(failure: Result) -> str:
    cause = f"<div><b>Likely cause:</b> {_prose(failure.cause)}</div>" if failure.cause else ""
    line = f"<div><b>Look at:</b> {escape(failure.line)}</div>" if failure.line else ""
    return (
        f'<div style="border-left:3px solid {COLOURS["red"]};margin:10px 0;padding-left:12px">'
        f"<div><b>{_code(failure.name)}</b>: {_prose(failure.claim)}</div>"
        f"{_detail(failure)}{cause}{line}</div>"
    )


def _detail(failure: Result) -> str:
    """Give a call a box of its own, with no indent, so that it is easy to copy into a cell."""
    if not failure.call:
        return _listing(failure.detail)
    before, _, after = failure.detail.partition(textwrap.indent(failure.call, "  "))
    return _paragraph(before.strip()) + _listing(failure.call) + _listing(after.strip("\n"))


def _listing(text: str) -> str:
    return f'<pre style="{LISTING}">{escape(text)}</pre>' if text else ""


def _badge(result: Result) -> str:
    word, colour = WORDS[result.status]
    return (
        f'<b style="display:inline-block;width:3.2em;text-align:center;border-radius:4px;'
        f'color:white;background:{COLOURS[colour]}">{word}</b>'
    )


def _paragraph(text: str) -> str:
    return f'<div style="margin:4px 0">{_prose(text)}</div>'


def _prose(text: str) -> str:
    """Escape a sentence, and set what it has between backticks as code."""
    return with_code(escape(text), CODE_TAG)


def _code(text: str) -> str:
    return f"{CODE_TAG}{escape(text)}</code>"
