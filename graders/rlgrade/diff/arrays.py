"""Laying arrays side by side."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from rlgrade.diff.model import Cell, Grid, Grids, Row
from rlgrade.judge.compare import agree, size

MAX_ROWS, MAX_COLUMNS = 12, 8
NOISE = 1e-7  # Of the largest entry: what float32 and finite differences leave of a zero.


def number(value: float, scale: float = 1.0) -> str:
    return "0" if abs(value) < NOISE * scale else f"{value:.6g}"


def number_row(title: str, pair: Iterable[float], tolerance: float) -> Row:
    """Write the student's number and the reference's as a row of a table."""
    got, expected = map(float, pair)
    return Row([title, number(got), number(expected)], not agree(got, expected, tolerance))


def differing(got: np.ndarray, expected: np.ndarray, tolerance: float) -> np.ndarray:
    """Mark the entries that are off by more than the tolerance allows."""
    if got.shape != expected.shape:
        return np.zeros(got.shape, bool)
    scale = size(expected) if expected.dtype.kind == "f" else 1
    with np.errstate(invalid="ignore"):
        is_near = np.abs(got.astype(float) - expected) <= tolerance * scale
    return ~(is_near | (got == expected) | (np.isnan(got) & np.isnan(expected)))


def window(length: int, first: int, most: int) -> range:
    """Choose at most `most` places, with some before `first`."""
    start = max(0, min(first - most // 2, length - most))
    return range(start, min(length, start + most))


def grids(
    title: str,
    got: Any,
    expected: Any,
    tolerance: float,
    more: Mapping[str, Any] | None = None,
    rows: Sequence[str] = (),
    columns: Sequence[str] = (),
) -> Grids:
    """Show the student's array, the reference's and any more, around their first difference."""
    given = {"Student": got, "Reference": expected, **(more or {})}
    arrays = {name: np.asarray(values) for name, values in given.items()}
    got, expected = arrays["Student"], arrays["Reference"]
    wrong = differing(got, expected, tolerance)
    top, left = np.argwhere(_flat(wrong))[0] if wrong.any() else (0, 0)
    largest = max(_largest(values) for values in arrays.values()) or 1.0
    noise = min(1.0, _largest(expected))
    shown = []
    for name, values in arrays.items():
        flat = _flat(values)
        marks = _flat(wrong) if name == "Student" else np.zeros(flat.shape, bool)
        heat = np.nan_to_num(flat / largest, posinf=1, neginf=-1).round(2)
        down, across = window(len(flat), top, MAX_ROWS), window(flat.shape[1], left, MAX_COLUMNS)
        if got.shape != expected.shape or (len(down), len(across)) != flat.shape:
            name += f", shape {values.shape}"
        lines = []
        for i in down:
            cells = [
                Cell(_entry(flat[i, j], noise), float(heat[i, j]), bool(marks[i, j]))
                for j in across
            ]
            lines.append((rows[i] if rows else _row_index(values, i), cells))
        heads = [columns[j] if columns else _column_index(values, j) for j in across]
        shown.append(Grid(name, heads, lines))
    return Grids(title, shown)


def _largest(values: np.ndarray) -> float:
    return float(np.abs(values[np.isfinite(values)].astype(float)).max(initial=0))


def _entry(value: Any, noise: float) -> str:
    return str(value) if isinstance(value, np.integer) else number(value, noise)


def _flat(values: np.ndarray) -> np.ndarray:
    """Make a vector a column, and run all but the last axis of a larger array down the rows."""
    return values.reshape(-1, values.shape[-1] if values.ndim > 1 else 1)


def _row_index(values: np.ndarray, row: int) -> str:
    return str([int(index) for index in np.unravel_index(row, values.shape[:-1] or values.shape)])


def _column_index(values: np.ndarray, column: int) -> str:
    return f"[{column}]" if values.ndim > 1 else ""
