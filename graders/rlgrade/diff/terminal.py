"""A Diff on the terminal. click drops the colours in a pipe."""

import itertools
import shutil
import textwrap

import click
from tabulate import tabulate

from rlgrade.common.text import printable, quoted
from rlgrade.diff.model import (
    Block,
    Cause,
    Code,
    Diff,
    Excerpt,
    Finding,
    Grid,
    Grids,
    Line,
    Listing,
    Pointer,
    Quote,
    Table,
    Text,
)
from rlgrade.view.terminal import WIDTH

MARK = "≠"
PIPE_COLUMNS = 160  # Room for two columns of code, where there is no terminal to ask.
MIN_COLUMNS = 60
MIN_ROOM = 75  # In a narrower column, too many lines of code would wrap.
MARGIN = 7  # For a line's marks and its number.
DIVIDER = "  │  "
SIDES = ("Student", "Reference")
MAX_LINES = 80  # Of a case or a script.
MAX_CELL = 60


def as_text(diff: Diff) -> str:
    parts = []
    for finding in diff.findings:
        word = click.style("DIFF", fg="red", bold=True)
        parts.append(f"{word}  {click.style(finding.name, bold=True)}: {finding.claim}")
        parts += _body(finding, diff.hidden_warning)
        for other in finding.also:
            parts.append(f"{click.style('ALSO', fg='red')}  {other.name}: {other.claim}")
            parts += _body(other, diff.hidden_warning)
    parts += map(_prose, diff.others)
    parts += [_block(Text(f"Note: {n.text}") if isinstance(n, Text) else n) for n in diff.notes]
    return "\n\n".join([*parts, click.style(diff.verdict, bold=True)])


def _body(finding: Finding, hidden_warning: str) -> list[str]:
    warning = [click.style(hidden_warning, fg="yellow", bold=True)] if finding.hidden else []
    return [textwrap.indent(part, "  ") for part in [*warning, *map(_block, finding.blocks)]]


def _block(block: Block) -> str:
    match block:
        case Text():
            return _prose(block.text)
        case Cause():
            return click.style(_prose(f"Likely cause: {block.text}"), fg="cyan")
        case Pointer():
            return _pointer(block)
        case Code():
            code = textwrap.indent(_clipped(block.text.split("\n")), "  ")
            return f"{_prose(f'{block.title}:')}\n{code}"
        case Quote():
            return f"{block.title}:\n{quoted(block.text)}"
        case Table():
            return _table(block)
        case Grids():
            return f"{printable(block.title)}:\n" + textwrap.indent(_grids(block.grids), "  ")
        case Listing():
            return _listing(block)


def _prose(text: str) -> str:
    """Wrap text. Later lines are indented, so that a student's words never start one."""
    width = min(WIDTH, _columns()) - 2
    return textwrap.fill(printable(text), width, subsequent_indent="  ", break_on_hyphens=False)


def _pointer(pointer: Pointer) -> str:
    lines = [click.style(_prose(f"Look at: {pointer.place}"), fg="cyan")]
    if pointer.edit:
        lines += [_prose(pointer.caption), textwrap.indent(printable(pointer.edit), "  ")]
    return "\n".join(lines)


def _clipped(lines: list[str]) -> str:
    rest = [f"… {len(lines) - MAX_LINES:,} more lines, which --html shows."]
    return "\n".join(lines if len(lines) <= MAX_LINES else lines[:MAX_LINES] + rest)


def _table(table: Table) -> str:
    headers, rows = table.headers, [list(map(_cell, row.cells)) for row in table.rows]
    if any(row.differs for row in table.rows):
        headers = [*headers, ""]
        for cells, row in zip(rows, table.rows, strict=True):
            cells.append(MARK if row.differs else "")
    return tabulate(rows, headers, disable_numparse=True)


def _cell(text: str) -> str:
    """Wrap a cell. If tabulate did, it would first read "False" as a boolean, and so as true."""
    return textwrap.fill(printable(text), MAX_CELL)


def _grids(grids: list[Grid]) -> str:
    """Put arrays side by side if there is room, and else one below another."""
    shown = [_grid(grid) for grid in grids]
    beside = _beside(shown)
    if max(map(len, beside.split("\n"))) <= _columns() - 4:
        return beside
    return "\n\n".join("\n".join(lines) for lines in shown)


def _grid(grid: Grid) -> list[str]:
    rows = [
        [label, *(f"{MARK if cell.differs else ''} {cell.text}" for cell in cells)]
        for label, cells in grid.rows
    ]
    headers = ["", *grid.columns] if any(grid.columns) else []
    table = tabulate(rows, headers, "plain", disable_numparse=True, stralign="right")
    return [grid.title, *table.split("\n")]


def _beside(columns: list[list[str]], widths: list[int] | None = None) -> str:
    widths = widths or [max(map(len, column)) for column in columns]
    return "\n".join(
        DIVIDER.join(map(str.ljust, row, widths)).rstrip()
        for row in itertools.zip_longest(*columns, fillvalue="")
    )


def _listing(listing: Listing) -> str:
    """Put the reference's code beside the student's if there is room, and else below it."""
    columns = _columns() - 2
    room = (columns - len(DIVIDER)) // 2
    excerpts = [each for pair in listing.pairs for each in pair if each]
    longest = max(len(line.text) for each in excerpts for line in each.lines)
    if room >= min(MARGIN + longest, MIN_ROOM):
        pairs = [
            [_excerpt(side, each, room) for side, each in zip(SIDES, pair, strict=True)]
            for pair in listing.pairs
        ]
        width = max((len(text) for left, _ in pairs for text in left), default=0)
        parts = [_beside(pair, [width, 0]) for pair in pairs]
    else:
        parts = [
            "\n".join(_excerpt(side, pair[index], columns))
            for index, side in enumerate(SIDES)
            for pair in listing.pairs
            if pair[index]
        ]
    legend = [_prose(f"{mark.sign} {mark.meaning}") for mark in listing.legend]
    return "\n\n".join(filter(None, ["\n".join(legend), *parts]))


def _excerpt(side: str, excerpt: Excerpt | None, room: int) -> list[str]:
    if not excerpt:
        return []
    title = textwrap.wrap(printable(f"{side}, {excerpt.source}:"), room, subsequent_indent="  ")
    return [*title, *(text for line in excerpt.lines for text in _wrapped(line, room))]


def _wrapped(line: Line, room: int) -> list[str]:
    """Write a line after its marks and its number. Where it goes on, ↪ takes the number's place."""
    margin = line.signs + f"{line.number or ''} ".rjust(MARGIN - len(line.signs))
    hanging = f"{'↪':>{MARGIN - 1}} " + " " * min(line.indent + 4, room // 2)
    wrapped = textwrap.wrap(
        printable(line.text),
        room,
        initial_indent=margin,
        subsequent_indent=hanging,
        break_on_hyphens=False,
    )
    return wrapped or [margin.rstrip()]


def _columns() -> int:
    return max(shutil.get_terminal_size((PIPE_COLUMNS, 0)).columns, MIN_COLUMNS)
