"""Any two answers side by side. This needs to know nothing about the name."""

from typing import Any

from rlgrade.spec.check import Answer
from rlgrade.spec.failure import Failure
from rlgrade.judge.compare import agree, array
from rlgrade.diff.arrays import grids, window
from rlgrade.diff.model import Block, Quote, Row, Table, Text
from rlgrade.result.values import text

MAX_ARRAYS, MAX_ROWS = 2, 10


def side_by_side(got: Answer, expected: Answer, first: str) -> list[Block]:
    """Show the arrays that differ and a table of the rest. `first` is the label that failed."""
    blocks: list[Block] = []
    rows = []
    for label, value in expected.items():
        found = got.get(label, "nothing")
        differs = label == first or not agree(found, value)
        ours, theirs = array(found), array(value)
        if ours is not None and theirs is not None and _has_rows(ours) and _has_rows(theirs):
            if differs and len(blocks) < MAX_ARRAYS:
                blocks.append(grids(label or "Answer", {"Student": ours, "Reference": theirs}))
        else:
            rows.append(Row([label or "Answer", _line(found), _line(value)], differs))
    if wrong := [place for place, row in enumerate(rows) if row.differs]:
        shown = [rows[place] for place in window(len(rows), wrong[0], MAX_ROWS)]
        blocks.insert(0, Table(["", "Student", "Reference"], shown))
    return blocks


def frequency_table(miss: Failure) -> Table:
    """Set the student's frequencies beside the exact chances, the largest gaps first."""
    got, chances = miss.got, miss.expected
    events = sorted({*chances, *got}, key=lambda e: (-abs(got.get(e, 0) - chances.get(e, 0)), e))
    rows = [
        Row([text(e), f"{got.get(e, 0):.3f}", f"{chances.get(e, 0):.3f}"], e == miss.label)
        for e in list(dict.fromkeys([miss.label, *events]))[:MAX_ROWS]
    ]
    return Table(["Event", "Student's frequency", "Exact chance"], rows)


def what_happened(miss: Failure) -> list[Block]:
    """Give a miss's message, its traceback and its prints."""
    blocks: list[Block] = [Text(miss.message)] if miss.message else []
    if miss.error or miss.trace:
        title = "The student's code raised" if miss.error else "It was here"
        blocks.append(Quote(title, f"{miss.trace}\n{miss.error}".strip()))
    if miss.printed:
        blocks.append(Quote("It printed", miss.printed))
    return blocks


def _has_rows(values: Any) -> bool:
    return bool(values.ndim and values.size)


def _line(value: Any) -> str:
    return " ".join(text(value).split())
