"""Edits of a call's arguments."""

import ast
from collections.abc import Iterator

from rlgrade.search.edits.operations import rearranged
from rlgrade.search.edits.sites import Edit, Expression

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
    if name == "range" and len(args) == 1:
        yield called(2, "start the range at 1", "1", *args)
    for term in at.site.terms:
        if name in OPEN_OPTIONS and term.kind in ("array", "sequence", "function"):
            option = f"{OPEN_OPTIONS[name]}={term.text}"
            yield called(1.5 + term.cost, f"add `{option}`", *args, *keywords, option)
        for place in range(len(args) + 1):
            is_likely = at.has_raised or place == len(args) or name == "range"
            cost = term.cost + (2 if at.has_raised else 3.5 if is_likely else 6)
            others = [*args[:place], term.text, *args[place:]]
            yield called(cost, f"pass `{term.text}`", *others, *keywords)


RULES = [other_arguments]
