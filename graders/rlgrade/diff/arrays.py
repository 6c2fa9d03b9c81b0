"""Laying arrays side by side."""

from collections.abc import Sequence

import numpy as np

from rlgrade.judge.compare import TOLERANCE, size
from rlgrade.diff.model import Cell, Grid, Grids, Text

MAX_ROWS, MAX_COLUMNS = 12, 8
NOISE = 1e-7  # Of the largest entry: what float32 and finite differences leave of a zero.


def number(value: float, scale: float = 1.0) -> str:
    return "0" if abs(value) < NOISE * scale else f"{value:.6g}"


def differing(got: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Fingerprint the entries that are off by more than the contract allows."""
    if got.shape != expected.shape:
        return np.zeros(got.shape, bool)
    return ~(np.abs(got - expected) <= TOLERANCE * size(expected))


def window(length: int, first: int, most: int) -> range:
    """Choose at most `most` places, with some before `first`."""
    start = max(0, min(first - most // 2, length - most))
    return range(start, min(length, start + most))


def grids(
    title: str,
    arrays: dict[str, np.ndarray],
    rows: Sequence[str] = (),
    columns: Sequence[str] = (),
) -> Grids:
    """Show the student's array, the reference's and any more, around their first difference."""
    got, expected, *_ = arrays.values()
    wrong = differing(got, expected)
    top, left = np.argwhere(_flat(wrong))[0] if wrong.any() else (0, 0)
    scale = max(np.abs(each[np.isfinite(each)]).max(initial=1e-300) for each in arrays.values())
    noise, shown = min(1.0, np.abs(expected).max()), []
    for name, values in arrays.items():
        flat, marks = _flat(values), _flat(wrong if values is got else np.zeros(values.shape))
        heat = np.nan_to_num(flat / scale, posinf=1, neginf=-1).round(2)
        down, across = window(len(flat), top, MAX_ROWS), window(flat.shape[1], left, MAX_COLUMNS)
        if got.shape != expected.shape or (len(down), len(across)) != flat.shape:
            name += f", shape {values.shape}"
        labels = rows or [
            str(list(index)) for index in np.ndindex(values.shape[:-1] or values.shape)
        ]
        cells = [
            [Cell(number(flat[i, j], noise), float(heat[i, j]), bool(marks[i, j])) for j in across]
            for i in down
        ]
        heads = [columns[j] if columns else f"[{j}]" * (values.ndim > 1) for j in across]
        shown.append(Grid(name, heads, list(zip([labels[i] for i in down], cells, strict=True))))
    return Grids(title, shown)


def _flat(values: np.ndarray) -> np.ndarray:
    """Make a vector a column, and run all but the last axis of a larger array down the rows."""
    return values.reshape(-1, values.shape[-1] if values.ndim > 1 else 1)


def direction(got: np.ndarray, expected: np.ndarray) -> list[Text]:
    """Compare two gradients by their cosine and the ratio of their lengths."""
    if got.shape != expected.shape or not np.all(np.abs(got) < 1e100):
        return []
    ours, theirs = np.linalg.norm(got), np.linalg.norm(expected)
    if min(ours, theirs) < NOISE:
        lengths = f"the student's is {number(float(ours))}, the reference's {number(float(theirs))}"
        return [Text(f"No cosine, as a length is 0: {lengths}.")]
    cosine = np.vdot(got, expected) / (ours * theirs)
    return [
        Text(f"Cosine {cosine:.4f}; ratio of lengths {ours / theirs:.4g} (student / reference).")
    ]
