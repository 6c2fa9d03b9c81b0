"""Any two plain answers side by side."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlgrade.diff.arrays import grids, window
from rlgrade.diff.model import Block, Row, Table
from rlgrade.judge.compare import NOTHING, agree, array
from rlgrade.result.values import text
from rlgrade.spec.answers import Opaque
from rlgrade.spec.check import Answer

MAX_ARRAYS, MAX_ROWS = 2, 10
SHORT = 40  # Characters. Longer values that differ are taken apart.
MISSING = Opaque(NOTHING)


class Pair(NamedTuple):
    """One value, or one piece of it, as the student has it and as the reference does."""

    label: str
    got: Any
    expected: Any
    differs: bool
    quotes_text: bool  # Quotes tell "1" from 1, but a probe's own words need none.

    @property
    def is_two_arrays(self) -> bool:
        return is_array(self.got) and is_array(self.expected)


def side_by_side(
    got: Answer, expected: Answer, tolerance: float, failed: str | None = None
) -> list[Block]:
    """Show the arrays that differ, and a table of the rest. The `failed` label counts as wrong."""
    pairs: list[Pair] = []
    for label, right in expected.items():
        given = got.get(label, MISSING)
        differs = label == failed or not agree(given, right, tolerance)
        quotes_text = not label or isinstance(given, str) != isinstance(right, str)
        pairs += _pieces(Pair(label or "Answer", given, right, differs, quotes_text), tolerance)
    rest = [pair for pair in pairs if not pair.is_two_arrays]
    arrays = [pair for pair in pairs if pair.is_two_arrays and pair.differs]
    blocks: list[Block] = []
    if wrong := [place for place, pair in enumerate(rest) if pair.differs]:
        rows = [_row(rest[place]) for place in window(len(rest), wrong[0], MAX_ROWS)]
        blocks.append(Table(["", "Student", "Reference"], rows))
    for pair in arrays[:MAX_ARRAYS]:
        blocks.append(grids(pair.label, pair.got, pair.expected, tolerance))
    return blocks


def is_array(value: Any) -> bool:
    """Say whether a value is a list of numbers, or of equally long lists of them."""
    if not isinstance(value, list) or array(value) is None:
        return False
    return np.size(value) > 0 and np.asarray(value).dtype.kind != "b"


def _pieces(pair: Pair, tolerance: float) -> Iterator[Pair]:
    """Take two long values apart, as far as they differ and are of one type."""
    label, got, expected = pair.label, pair.got, pair.expected
    is_long = max(len(text(got)), len(text(expected))) > SHORT
    can_split = type(got) is type(expected) and is_long and not pair.is_two_arrays
    if not can_split or agree(got, expected, tolerance):
        yield pair
    elif isinstance(expected, set):
        yield Pair(f"{label}: not in both", got - expected, expected - got, True, True)
        yield Pair(f"{label}: members", len(got), len(expected), len(got) != len(expected), True)
    elif isinstance(expected, str):
        start = max(0, len(os.path.commonprefix([got, expected])) - SHORT // 2)
        where = f"{label}[{start}:{start + SHORT}]"
        yield Pair(where, got[start : start + SHORT], expected[start : start + SHORT], True, True)
    elif isinstance(expected, list | dict):
        if isinstance(expected, list):
            got, expected = dict(enumerate(got)), dict(enumerate(expected))
        for key in expected | got:
            given, right = got.get(key, MISSING), expected.get(key, MISSING)
            differs = key not in got or key not in expected or not agree(given, right, tolerance)
            yield from _pieces(Pair(f"{label}[{key!r}]", given, right, differs, True), tolerance)
    else:
        yield pair


def _row(pair: Pair) -> Row:
    cells = [_line(value, pair.quotes_text) for value in (pair.got, pair.expected)]
    return Row([pair.label, *cells], pair.differs)


def _line(value: Any, quotes_text: bool) -> str:
    return " ".join(line.strip() for line in text(value, quotes_text).split("\n"))
