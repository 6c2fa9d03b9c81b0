"""Fitting a case's arguments to the function that they are passed to."""

import functools
import inspect
from typing import Any

from rlgrade.author.part import Recipe
from rlgrade.common.errors import AuthorError
from rlgrade.common.text import listing, suggestion
from rlgrade.spec.check import Args


def fitted_arguments(recipe: Recipe, solution: Any, args: Args) -> Args:
    """See that the arguments fit what they are passed to, and put them in the solution's order."""
    check = recipe.check
    function = check.probe.function.load() if check.probe.function else solution
    parameters = list(_signature(function).parameters.values())[bool(check.probe.function) :]
    named = {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    takes_any = check.probe.function and any(p.kind is p.VAR_KEYWORD for p in parameters)
    for name in [*args, *recipe.named_arguments]:
        if name not in named and not takes_any:
            raise AuthorError(
                f"{check.id}: {function.__name__} has no argument {name!r}."
                f" {suggestion(name, named)}"
            )
    if missing := [name for name, p in named.items() if name not in args and p.default is p.empty]:
        raise AuthorError(
            f"{check.id}: a case lacks {listing(missing)}, which {function.__name__} needs."
        )
    if check.probe.function:
        return args
    # To be passed by position, an argument needs all those before it.
    last = max(
        (n for n, name in enumerate(named) if name in args and name not in check.probe.keywords),
        default=0,
    )
    return {
        name: args.get(name, p.default)
        for n, (name, p) in enumerate(named.items())
        if n < last or name in args
    }


_signature = functools.cache(inspect.signature)
