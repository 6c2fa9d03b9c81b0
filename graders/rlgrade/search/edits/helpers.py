"""Edits that call a function which is at hand, and which the student has left out."""

import inspect
from collections.abc import Iterator
from typing import Any

from rlgrade.search.edits.sites import Edit, Expression, Site
from rlgrade.search.terms import fields_of

MAX_METHODS = 12  # An object with more is a library's.


def functions_in(namespace: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in namespace.items() if inspect.isfunction(value)}


def methods_of(value: Any) -> dict[str, Any]:
    """Give an object's methods that are written in Python, and the functions that it holds."""
    names = [name for name in dir(type(value)) if not name.startswith("__")]
    unbound = functions_in({name: getattr(type(value), name, None) for name in names})
    bound = {name: function.__get__(value) for name, function in unbound.items()}
    held = {name: each for name, each in fields_of(value).items() if inspect.isroutine(each)}
    return bound | held if len(bound) <= MAX_METHODS else held


def helpers_at(site: Site) -> Iterator[tuple[float, str, list[str]]]:
    """Give what a statement could call, each with its cost and the names of its parameters."""
    found = functions_in(site.piece.namespace)
    for term in site.terms:
        if term.kind == "object" and term.text.isidentifier():
            found |= {f"{term.text}.{name}": each for name, each in methods_of(term.value).items()}
    for text, function in found.items():
        code = getattr(function, "__code__", None)
        if code and getattr(function, "__func__", function) is not site.piece.function:
            required = code.co_argcount - len(function.__defaults__ or ())
            cost = 1 if text.rpartition(".")[2] in site.watch.mentioned else 0.5
            yield cost, text, list(code.co_varnames[inspect.ismethod(function) : required])


def helper_called(at: Expression) -> Iterator[Edit]:
    """Call a helper in place of an expression, with what has its parameters' names.

    The expression itself, or the first thing that it is made from, may fill one parameter.
    """
    if not at.is_read or at.kind in ("function", "object"):
        return
    by_name = {term.last_name: term.text for term in reversed(at.site.terms)}
    inner = list(map(at.text_of, getattr(at.node, "args", [])[:1] if at.is_a_call else []))
    inner = [f"list{text}" if " for " in text and text[0] == "(" else text for text in inner]
    for cost, function, parameters in at.site.remembered(helpers_at):
        missing = [name for name in parameters if name not in by_name]
        change = f"call `{function}`"
        if not missing and (at.is_a_call or at.parent is at.site.node):
            arguments = [by_name[name] for name in parameters]
            yield at.becomes(2 + cost, change, f"{function}({', '.join(arguments)})")
        for name in by_name if len(parameters) == 1 else []:
            if name.endswith(f"_{parameters[0]}"):
                yield at.becomes(3 + cost, change, f"{function}({by_name[name]})")
        for hole in (missing or parameters[:1]) if len(missing) <= 1 else []:
            for text in [at.text, *inner]:
                arguments = [text if name == hole else by_name[name] for name in parameters]
                doubt = 0.5 if text == by_name.get(hole, text) or text in inner else 1.5
                yield at.becomes(2.5 + cost + doubt, change, f"{function}({', '.join(arguments)})")


RULES = [helper_called]
