"""A student's objects as plain data, which is all that leaves a worker."""

import dataclasses
import math
from collections import deque
from numbers import Real
from typing import Any

import numpy as np

FLOAT = np.dtype(float)
MAX_ENTRIES = 200_000  # Several times the largest right answer.
UNCHANGED = 1e-12  # The contract's allowance for an argument that is nudged and put back.


class Breach(Exception):
    """A probe saw a rule of the contract broken. The text is for the student."""


def plain(value: Any) -> Any:
    """Copy numbers, text and containers of them. Anything else becomes its type's name."""
    if value is None or type(value) in (float, str, bool):
        return value
    if hasattr(value, "shape") and hasattr(value, "tolist"):  # NumPy's and torch's.
        _refuse_huge(math.prod(value.shape))
        is_float = getattr(value, "dtype", None) is FLOAT
        return value.tolist() if is_float else _item(value.tolist())
    return _item(value)


def _item(value: Any) -> Any:
    if isinstance(value, list | tuple | range | deque):
        _refuse_huge(len(value))
        return [item if type(item) in (float, str) else plain(item) for item in value]
    if isinstance(value, dict):
        _refuse_huge(len(value))
        return {k if type(k) is str else spell(k): plain(v) for k, v in value.items()}
    if value is None or type(value) in (str, bool):
        return value
    if type(value) is int and abs(value) < 2**53:
        return value
    if isinstance(value, Real):
        return float(value)
    return f"<{type(value).__name__} object>"


def _refuse_huge(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise Breach(f"The answer has {entries:,} entries, far more than the right one.")


def numbers(answer: Any) -> np.ndarray:
    """Read an answer in any form that the contract allows as a float64 array."""
    found = answer if type(answer) is np.ndarray else np.asarray(plain(answer))
    if found.dtype.kind not in "fiub":
        raise Breach(f"Expected numbers, but got {plain(answer)!r:.200}.")
    return found.astype(float)


def spell(value: Any) -> str:
    """Write a state, action or reward so that equal ones read alike, such as 2 and np.int64(2)."""
    if type(value) in (int, str, bool) or value is None:
        return repr(value)
    if isinstance(value, float | int):
        return f"{value + 0:.6g}"
    if isinstance(value, tuple):
        return f"({', '.join(map(spell, value))})"
    if getattr(value, "shape", None) == ():
        return spell(value.item())
    return f"<{type(value).__name__} object>"


def unchanged(before: Any, after: Any) -> bool:
    """Say whether an argument is still what its untouched copy is."""
    if type(before) is not type(after):
        return False
    if isinstance(before, np.ndarray):
        return before.shape == after.shape and (
            before.tobytes() == after.tobytes() or bool(np.abs(before - after).max() <= UNCHANGED)
        )
    if dataclasses.is_dataclass(before):
        return all(unchanged(value, vars(after).get(key)) for key, value in vars(before).items())
    try:
        if before == after:
            return True
    except ValueError:  # It holds arrays.
        pass
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(unchanged, before, after))
    return isinstance(before, float) and abs(before - after) <= UNCHANGED
