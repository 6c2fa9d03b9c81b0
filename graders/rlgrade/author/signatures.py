"""Fitting a case's arguments to the function that they are passed to."""

import functools
from collections.abc import Collection
from inspect import Parameter, signature
from typing import Any

from rlgrade.author.part import Recipe
from rlgrade.common.errors import AuthorError
from rlgrade.common.text import listing, suggestion
from rlgrade.spec.check import Args

STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def fitted_arguments(recipe: Recipe, solution: Any, args: Args) -> Args:
    """See that the arguments fit what they are passed to, and put them in the solution's order."""
    check, probe = recipe.check, recipe.check.probe.function
    function = probe.load() if probe else solution
    parameters = _parameters(function)
    if probe:
        parameters = parameters[1:]  # The first is the student's object.
    named = {each.name: each for each in parameters if each.kind not in STARRED}
    takes_any = probe and any(each.kind is Parameter.VAR_KEYWORD for each in parameters)
    for name in [*args, *recipe.named_arguments]:
        if name not in named and not takes_any:
            raise AuthorError(
                f"{check.id}: {function.__name__} has no argument {name!r}."
                f" {suggestion(name, named)}"
            )
    required = [name for name, each in named.items() if each.default is Parameter.empty]
    if missing := [name for name in required if name not in args]:
        raise AuthorError(
            f"{check.id}: a case lacks {listing(missing)}, which {function.__name__} needs."
        )
    return args if probe else _in_order(args, named, check.probe.keywords)


def _in_order(args: Args, parameters: dict[str, Parameter], keywords: Collection[str]) -> Args:
    """To be passed by position, an argument needs all before it, so fill in their defaults."""
    names = list(parameters)
    positions = [names.index(name) for name in args if name not in keywords]
    leading = names[: max(positions, default=0)]
    return {
        name: args.get(name, parameters[name].default)
        for name in names
        if name in args or name in leading
    }


@functools.cache
def _parameters(function: Any) -> list[Parameter]:
    return list(signature(function).parameters.values())
