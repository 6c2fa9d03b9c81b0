"""Shorter versions of a case, as its check's `shrink=` option gives them."""

import inspect
import pickle
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rlgrade.common.errors import AuthorError
from rlgrade.spec.arguments import call_with, lacking
from rlgrade.spec.check import Args, Case, Check, Code

SHORT = 8  # A longer list is cut at its start, middle and end only.


def length_of(check: Check, args: Args) -> int:
    """Measure what the check would cut, or return 0 if that has no length.

    That is the first list that `shrink=` names, or the first argument of its function. There, a
    list of lists is as long as they are together.
    """
    if not isinstance(check.shrink, Code):
        return next((_length(args[name]) for name in check.shrink if name in args), 0)
    names = inspect.signature(check.shrink.load()).parameters
    value = next((args[name] for name in names if name in args), None)
    if isinstance(value, list) and all(isinstance(item, list) for item in value):
        return sum(map(len, value))
    return _length(value)


def shorter(check: Check, case: Case) -> Iterator[Args]:
    """Yield the arguments of shorter cases, the boldest cut first."""
    if not isinstance(check.shrink, Code):
        yield from _cut_together(check.shrink, case.args)
        return
    function = check.shrink.load()
    if lacking(function, case.args):
        return
    try:
        for changes in call_with(function, pickle.loads(case.blob)):
            yield case.args | changes
    except Exception as error:
        raise AuthorError(
            f"{check.id}: its shrink function, which must yield dicts of arguments, failed with"
            f" {error!r}."
        ) from error


def cuts(length: int) -> Iterator[range]:
    """Yield runs of places to cut out of a list, the longest first. None takes all of it."""
    size = length // 2
    while size:
        last = length - size
        for start in range(last, -1, -1) if length <= SHORT else (last, last // 2, 0):
            yield range(start, start + size)
        size //= 2


def without(items: Any, cut: range) -> Any:
    """Copy a list, a tuple, a text, an array or a tensor, less a run of its entries."""
    if _is_array(items):
        return items[[place for place in range(len(items)) if place not in cut]]
    return items[: cut.start] + items[cut.stop :]


def _cut_together(names: Sequence[str], args: Args) -> Iterator[Args]:
    lists = {name: args[name] for name in names if _length(args.get(name))}
    for cut in cuts(_length(next(iter(lists.values()), None))):
        yield args | {name: without(items, cut) for name, items in lists.items()}


def _length(value: Any) -> int:
    has_length = value.ndim > 0 if _is_array(value) else isinstance(value, list | tuple | str)
    return len(value) if has_length else 0


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) or type(value).__name__ == "Tensor"
