"""The traits and factors of a check that names none: what can be said of any arguments."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlgrade.spec.check import Args, Trait

SIZED = (list, tuple, str, dict, set, np.ndarray)


def automatic_traits(args: Args) -> Iterator[Trait]:
    """These give no advice, which would have to guess what an argument is for."""
    for name, value in _without_tensors(args).items():
        for text in _observations(value):
            yield Trait(f"`{name}` {text}", advice="")


def _observations(value: Any) -> Iterator[str]:
    if isinstance(value, bool) or value is None:
        yield f"is {value}"
    elif isinstance(value, int | float):
        yield "is 0" if value == 0 else "is not 0"
        if value < 0:
            yield "is negative"
    elif _is_sized(value):
        yield from _observations_of_items(value)


def _observations_of_items(value: Any) -> Iterator[str]:
    items = value.ravel().tolist() if isinstance(value, np.ndarray) else list(value)
    yield {0: "is empty", 1: "has a single item"}.get(len(items), "has more than one item")
    if len(set(map(repr, items))) < len(items):
        yield "holds an item twice"
    if any(isinstance(item, int | float) and item < 0 for item in items):
        yield "holds a negative number"
    if isinstance(value, np.ndarray) and len(set(value.shape)) > 1:
        yield "has axes of different lengths"


def automatic_factors(args: Args) -> dict[str, float]:
    factors: dict[str, float] = {}
    for name, value in _without_tensors(args).items():
        if type(value) in (int, float) and abs(value) < 1e100:
            factors[f"has one factor `{name}` too many"] = value
            if value:
                factors[f"lacks one factor `{name}`"] = 1 / value
        elif _is_sized(value) and len(value):
            factors[f"is divided by the length of `{name}`: a mean, not a sum"] = 1 / len(value)
            factors[f"is multiplied by the length of `{name}`: a sum, not a mean"] = len(value)
    return factors


def _is_sized(value: Any) -> bool:
    return (
        isinstance(value, SIZED) and getattr(value, "ndim", 1) > 0 and not hasattr(value, "_fields")
    )


def _without_tensors(args: Args) -> Args:
    return {
        name: value.detach().numpy() if hasattr(value, "detach") else value
        for name, value in args.items()
    }
