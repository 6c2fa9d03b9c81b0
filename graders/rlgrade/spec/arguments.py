"""Calling an author's function with those of a case's arguments that it names."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from rlgrade.spec.check import Args

VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def call_with(function: Callable[..., Any], args: Args) -> Any:
    """Pass what the function names, or everything if it takes `**args`."""
    parameters = _parameters(function)
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return function(**args)
    return function(**{each.name: args[each.name] for each in parameters if each.name in args})


def lacking(function: Callable[..., Any], args: Args) -> list[str]:
    """List what the function needs that is not among the arguments."""
    return [
        each.name
        for each in _parameters(function)
        if each.name not in args and each.default is each.empty and each.kind not in VARIADIC
    ]


@functools.lru_cache(1024)
def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())
