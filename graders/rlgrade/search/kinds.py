"""Sorting values into a few kinds, so that an edit is tried only where it makes sense."""

import sys
from collections import deque
from typing import Any

import numpy as np

from rlgrade.search.watching import UNKNOWN

KINDS: list[tuple[Any, str]] = [
    (bool | np.bool_, "flag"),
    (int | np.integer, "int"),
    (float | complex | np.number, "float"),
    (np.ndarray, "array"),
    (str, "text"),
    (list | tuple | range | deque, "sequence"),
    (dict, "dict"),
    (set | frozenset, "set"),
    (type(None), "none"),
]
NUMBERS = {"int", "float"}
ARRAYS = {"array", "tensor"}
AMOUNTS = NUMBERS | ARRAYS  # What can be added and multiplied.
SIZED = ARRAYS | {"sequence", "text", "dict", "set"}


def kind_of(value: Any) -> str:
    if value is UNKNOWN:
        return "unknown"
    for types, kind in KINDS:
        if isinstance(value, types):
            return kind
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        return "tensor"
    return "function" if callable(value) else "object"


def shape_of(value: Any) -> tuple[int, ...]:
    return tuple(value.shape) if kind_of(value) in ARRAYS else ()


def unlikeness(one: Any, other: Any) -> float:
    """Rate how seldom one of these values is written by mistake for the other."""
    kinds = {kind_of(one), kind_of(other)}
    if "unknown" in kinds:
        return 1
    if kinds == {"object"} or kinds == {"function"}:
        return 0 if type(one) is type(other) else 3
    if len(kinds) == 1:
        return 0 if len(shape_of(one)) == len(shape_of(other)) else 2
    if kinds in (NUMBERS, ARRAYS, {"array", "sequence"}):
        return 1
    return 5 if kinds & {"object", "function"} else 3
