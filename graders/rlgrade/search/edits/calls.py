"""Edits of a call's arguments."""

import ast
import itertools
from collections.abc import Iterator

import numpy as np

from rlgrade.search.edits.operations import rearranged
from rlgrade.search.edits.sites import Edit, Expression
from rlgrade.search.kinds import ARRAYS, kind_of

AXES = ["axis=0", "axis=1", "axis=-1", "axis=-1, keepdims=True", "keepdims=True"]
# The options that are forgotten, after the functions that take them.
OPTIONS = {
    "sum mean max min amax argmax argmin any all cumsum std var norm softmax log_softmax": AXES,
    "std var": ["ddof=1"],
    "zeros ones zeros_like ones_like empty_like full full_like array asarray": ["dtype=float"],
    "tensor as_tensor": ["dtype=torch.float32", "dtype=torch.long"],
    "sort sorted": ["reverse=True"],
    "cross_entropy nll_loss mse_loss": ["reduction='sum'", "reduction='none'"],
    "enumerate": ["1"],
    "get": ["0"],
    "pop": ["0"],
}
# Those whose value is something in scope.
OPEN_OPTIONS = {"choice": "p", "average": "weights", "max": "key", "min": "key"}


def other_arguments(at: Expression) -> Iterator[Edit]:
    if not isinstance(call := at.node, ast.Call):
        return
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    args = list(map(at.text_of, call.args))
    keywords = list(map(at.piece.text, call.keywords))

    def called(cost: float, change: str, *arguments: str) -> Edit:
        return at.becomes(cost, change, f"{at.text_of(call.func)}({', '.join(arguments)})")

    for cost, change, others in rearranged(args):
        yield called(cost, change.replace("an item", "an argument"), *others, *keywords)
    if len(args) == 1:
        yield called(3.5, "leave out an argument", *keywords)
    if len(args) > 1:
        yield called(1 if at.has_raised else 4, "one tuple", f"({', '.join(args)})", *keywords)
    for keyword in keywords:
        others = [each for each in keywords if each != keyword]
        yield called(1.5, f"leave out `{keyword}`", *args, *others)
    for names, options in OPTIONS.items():
        for option in options if name in names.split() else []:
            yield called(2, f"add `{option}`", *args, *keywords, option)
    if name in OPEN_OPTIONS and len(args) > 1:
        option = f"{OPEN_OPTIONS[name]}={args[-1]}"
        yield called(1, f"pass `{OPEN_OPTIONS[name]}` by name", *args[:-1], *keywords, option)
    if name == "range" and len(args) == 1:
        yield called(2, "start the range at 1", "1", *args)
    for term in at.site.terms:
        if name in OPEN_OPTIONS and term.kind in ("array", "sequence", "function"):
            option = f"{OPEN_OPTIONS[name]}={term.text}"
            yield called(1.5 + term.cost, f"add `{option}`", *args, *keywords, option)
        if name == "choice" and term.kind == "array":
            option = f"p={term.text} / {term.text}.sum()"
            yield called(1.5 + term.cost, f"add `{option}`", *args, *keywords, option)
        for place in range(len(args) + 1):
            is_likely = at.has_raised or place == len(args) or name == "range"
            cost = term.cost + (2 if at.has_raised else 3 if is_likely else 6)
            others = [*args[:place], term.text, *args[place:]]
            yield called(cost, f"pass `{term.text}`", *others, *keywords)


def not_a_call(at: Expression) -> Iterator[Edit]:
    """Round brackets may have been meant as a product, or as an index."""
    match at.node:
        case ast.Call(func=function, args=[argument]) if at.has_raised:
            left, right = at.text_of(function), at.text_of(argument)
            yield at.becomes(1, "a product for a call", f"{left} * {right}")
            yield at.becomes(1, "an index for a call", f"{left}[{right}]")


def weighted_sum(at: Expression) -> Iterator[Edit]:
    """Put a sum with weights in place of a plain mean, or of the largest entry."""
    match at.node:
        case ast.Call(func=ast.Attribute(value=owner, attr="mean" | "max"), args=args):
            if args and kind_of(at.value_of(owner)) == "object":  # Such as `np.mean(x)`.
                owner, args = args[0], args[1:]
            options = ", ".join(map(at.piece.text, [*args, *at.node.keywords]))
            for term in at.site.terms_of(*ARRAYS):
                text = f"({term.text} * {at.text_of(owner)}).sum({options})"
                yield at.becomes(0.5 + term.cost, f"a sum with the weights `{term.text}`", text)


def calls_joined(at: Expression) -> Iterator[Edit]:
    """Turn `lib.log(lib.softmax(x))` into `lib.log_softmax(x)`, where the library has that."""
    match at.node:
        case ast.Call(
            func=ast.Attribute(value=library, attr=outer),
            args=[ast.Call(func=ast.Attribute(attr=inner)) as call],
        ) if f"{outer}_{inner}" in dir(at.value_of(library)):
            arguments = ", ".join(map(at.piece.text, [*call.args, *call.keywords]))
            text = f"{at.text_of(library)}.{outer}_{inner}({arguments})"
            yield at.becomes(0.5, f"call `{outer}_{inner}`", text)


def drawn_by_chance(at: Expression) -> Iterator[Edit]:
    """Draw an index with given chances, where the likeliest was taken, or any one alike."""
    if not (at.is_a_call and at.kind == "int"):
        return
    generators = [term for term in at.site.terms if isinstance(term.value, np.random.Generator)]
    for generator, term in itertools.product(generators, at.site.terms):
        if term.kind in ("array", "sequence") and term.text in at.text:
            text = f"{generator.text}.choice(len({term.text}), p={term.text})"
            yield at.becomes(1.5, f"draw with the chances `{term.text}`", text)


RULES = [other_arguments, not_a_call, drawn_by_chance, weighted_sum, calls_joined]
