"""Describing any object in a few words, without running any of its own code."""

import itertools
import math
import sys
from collections import deque
from types import ModuleType
from typing import Any

import numpy as np

from rlgrade.common.text import with_article
from rlgrade.spec.failure import Variable

MAX_TEXT = 90  # Characters, after which a container's other items are left out.
MAX_STRING = 40
MAX_DEPTH = 3
MAX_INT_BITS = 128
SMALL_ARRAY = 6  # Entries. Those of a larger array are not shown.
BRACKETS: dict[Any, str] = {
    list: "[]",
    tuple: "()",
    dict: "{}",
    set: "{}",
    frozenset: "{}",
    deque: "[]",
}


def is_array(value: Any) -> bool:
    """Recognise NumPy's arrays and torch's tensors, but no subclass that a student may write."""
    torch = sys.modules.get("torch")
    return type(value) in (np.ndarray, *((torch.Tensor, torch.nn.Parameter) if torch else ()))


def is_scalar(value: Any) -> bool:
    kind = type(value)
    is_numpy = issubclass(kind, np.number | np.bool_ | np.str_) and kind.__module__ == "numpy"
    return is_numpy or kind in (int, float, complex, bool, str, type(None))


def container_of(value: Any) -> Any:
    """Return the built-in container that this is a kind of. Its methods are safe to call."""
    return next((base for base in BRACKETS if issubclass(type(value), base)), None)


def variable(source: str, value: Any) -> Variable:
    kind = type(value).__name__
    if is_array(value):
        return Variable(source, kind, _array(value), tuple(value.shape), _dtype(value))
    if callable(value) or issubclass(type(value), ModuleType):
        return Variable(source, kind, "")
    if base := container_of(value):
        length, text = base.__len__(value), _short(value, MAX_DEPTH, MAX_TEXT)
        return Variable(
            source, kind, f"{text} ({length:,} items)" if "…" in text else text, (length,)
        )
    return Variable(source, kind, _short(value, 0, MAX_TEXT), _length_of_text(value))


def _length_of_text(value: Any) -> tuple[int] | None:
    return (len(value),) if type(value) is str else None


def _dtype(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


def _array(array: Any) -> str:
    text = f"{with_article(_array_in_short(array))}, {_dtype(array)}"
    if math.prod(array.shape) <= SMALL_ARRAY:
        text += f": {_short(array.tolist(), MAX_DEPTH, MAX_TEXT)}"
    return text


def _array_in_short(array: Any) -> str:
    return f"{'array' if type(array) is np.ndarray else 'tensor'} of shape {tuple(array.shape)}"


def _short(value: Any, depth: int, room: int) -> str:
    """Write a value as `repr` would, going no deeper than `depth` and little beyond `room`."""
    if is_scalar(value):
        return _scalar(value.item() if isinstance(value, np.generic) else value)
    if is_array(value):
        return f"<{_array_in_short(value)}>"
    if type(value) is range:
        return repr(value)[:MAX_STRING]
    if base := container_of(value):
        return _container(value, base, depth, room)
    return f"<{type(value).__name__[:MAX_STRING]} object>"


def _scalar(value: Any) -> str:
    if type(value) is str and len(value) > MAX_STRING:
        return f"{value[:MAX_STRING]!r}…"
    if type(value) is int and value.bit_length() > MAX_INT_BITS:
        return f"<int of {value.bit_length():,} bits>"
    return repr(float(f"{value:.6g}") if type(value) is float else value)


def _container(value: Any, base: Any, depth: int, room: int) -> str:
    length, texts = base.__len__(value), []
    items = dict.items(value) if base is dict else zip(base.__iter__(value))
    for item in itertools.islice(items, length if depth else 0):
        if room <= 0:
            break
        texts.append(": ".join(_short(each, depth - 1, room) for each in item))
        room -= len(texts[-1]) + len(", ")
    inside = ", ".join(texts if len(texts) == length else [*texts, "…"])
    opening, closing = BRACKETS[base][0], BRACKETS[base][1]
    if type(value) is tuple and length == 1:
        return f"({inside},)"
    if type(value) in (list, tuple, dict) or (type(value) is set and length):
        return opening + inside + closing
    name = type(value).__name__[:MAX_STRING]
    return (
        f"{name}({inside})"
        if base is tuple or not length
        else f"{name}({opening}{inside}{closing})"
    )
