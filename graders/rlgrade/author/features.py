"""A case's traits and factors: the check's own, or else what can be said of any arguments."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from rlgrade.author.part import Recipe
from rlgrade.spec.arguments import call_with, lacking
from rlgrade.spec.check import Args, Trait

SIZED = (list, tuple, str, dict, set, np.ndarray)


def traits_of(recipe: Recipe, args: Args) -> Iterator[Trait]:
    if "traits" not in recipe.options:
        yield from _automatic_traits(args)
    for trait in recipe.options.get("traits", []):
        if trait.test and not lacking(trait.test, args) and call_with(trait.test, args):
            yield _without_test(trait)


@functools.cache
def _without_test(trait: Trait) -> Trait:
    return trait._replace(test=None)


def factors_of(recipe: Recipe, args: Args) -> dict[str, float]:
    if "factors" not in recipe.options:
        return _automatic_factors(args)
    factors = {}
    for text, function in recipe.options["factors"].items():
        try:
            factor = None if lacking(function, args) else call_with(function, args)
        except ZeroDivisionError:
            continue
        if factor is not None:
            factors[text] = float(factor)
    return factors


def _automatic_traits(args: Args) -> Iterator[Trait]:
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


def _automatic_factors(args: Args) -> dict[str, float]:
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
