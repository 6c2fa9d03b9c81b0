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
    Grid,
    Grids,
    Line,
    Listing,
    Quote,
    Table,
    Text,
)
from rlgrade.view.terminal import WIDTH

MARK = "≠"
PIPE_COLUMNS = 160  # Room for two columns of code, where there is no terminal to ask.
MAX_LINES = 80  # Of one piece of code.
MAX_CELL = 60


def as_text(diff: Diff) -> str:
    parts = []
    for finding in diff.findings:
        word = click.style("DIFF", fg="red", bold=True)
        parts.append(f"{word}  {click.style(finding.name, bold=True)}: {finding.claim}")
        if finding.hidden:
            parts.append(click.style(f"  {diff.hidden_warning}", fg="yellow", bold=True))
        parts += [textwrap.indent(_block(block), "  ") for block in finding.blocks]
    parts += map(_prose, diff.others)
    parts += [_block(Text(f"Note: {n.text}") if isinstance(n, Text) else n) for n in diff.notes]
    return "\n\n".join([*parts, click.style(diff.verdict, bold=True)])


def _block(block: Block) -> str:
    match block:
        case Text():
            return _prose(block.text)
        case Cause():
            return click.style(_prose(f"Likely cause: {block.text}"), fg="cyan")
        case Code():
            return f"{block.title}:\n" + textwrap.indent(_clipped(block.text.split("\n")), "  ")
        case Quote():
            return f"{block.title}:\n{quoted(block.text)}"
        case Table():
            return _table(block)
        case Grids():
            grids = _beside([_grid(grid) for grid in block.grids])
            return f"{printable(block.title)}:\n" + textwrap.indent(grids, "  ")
        case Listing():
            return _listing(block)


def _prose(text: str) -> str:
    """Wrap text. Later lines are indented, so that a student's words never start one."""
    return textwrap.fill(printable(text), WIDTH - 2, subsequent_indent="  ", break_on_hyphens=False)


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
        "  │  ".join(map(str.ljust, row, widths)).rstrip()
        for row in itertools.zip_longest(*columns, fillvalue="")
    )


def _listing(listing: Listing) -> str:
    room = (max(shutil.get_terminal_size((PIPE_COLUMNS, 0)).columns, 60) - 7) // 2
    pairs = [[["Student"], ["Reference"]]]
    pairs += [[_wrapped(line, differs, room) for line in pair] for *pair, differs in listing.rows]
    width = max(len(text) for left, _ in pairs for text in left)
    return _clipped("\n".join(_beside(pair, [width, 0]) for pair in pairs).split("\n"))


def _wrapped(line: Line, differs: bool, room: int) -> list[str]:
    margin = f"{MARK if differs and line.number else ' '}{line.number:>4} "
    text = printable(line.text)
    hanging = " " * min(len(margin) + len(text) - len(text.lstrip()) + 4, room // 2)
    return textwrap.wrap(text, room, initial_indent=margin, subsequent_indent=hanging) or [""]
