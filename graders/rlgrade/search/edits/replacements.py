"""Edits that put another constant, variable or attribute in place of one."""

import ast
import difflib
import itertools
import re
from collections.abc import Iterator
from typing import Any

from rlgrade.search.edits.helpers import functions_in, methods_of
from rlgrade.search.edits.sites import Edit, Expression, Site
from rlgrade.search.kinds import NUMBERS, kind_of, unlikeness
from rlgrade.search.terms import fields_of

# Functions and methods that are taken for each other.
FAMILIES = [
    "max min sum mean argmax argmin",
    "sum prod cumsum len next",
    "mean median std var average",
    "maximum minimum max min",
    "zeros ones empty",
    "zeros_like ones_like zeros",
    "append extend add insert",
    "pop remove",
    "any all",
    "keys values items",
    "int float round",
    "floor ceil",
    "list set tuple sorted reversed",
    "exp log log2 log10 sqrt",
    "softmax log_softmax",
    "cross_entropy nll_loss",
    "dot outer multiply",
    "random normal standard_normal uniform integers",
    "stack cat tensor concatenate",
    "detach clone item",
    "SGD Adam",
    "lower upper",
    "index count find",
    "strip lstrip rstrip split",
]
COST_OF_REPLACING = {ast.Constant: 0.75, ast.Name: 1.25, ast.Attribute: 1.25, ast.Subscript: 1.25}
KIN: dict[str, list[str]] = {}
for family in map(str.split, FAMILIES):
    for member in family:
        KIN.setdefault(member, []).extend(other for other in family if other != member)


def other_constant(at: Expression) -> Iterator[Edit]:
    if isinstance(at.node, ast.Constant | ast.List | ast.UnaryOp) and at.is_read:
        for cost, text in _near(at.value):
            yield at.becomes(cost, f"`{text}` for `{at.piece.text(at.node)}`", text)
    if isinstance(at.node, ast.Constant):
        for other in _constants_beside(at):
            yield at.becomes(3, f"`{other!r}` for `{at.value!r}`", repr(other))
    elif at.is_read and at.kind in NUMBERS | {"flag", "none"}:
        for text in ("0", "1", "-1") if at.kind in NUMBERS else ("True", "False"):
            cost = 3.5 if isinstance(at.node, ast.Name | ast.Attribute) else 4.5
            yield at.becomes(cost, f"the constant `{text}`", text)


def _near(value: Any) -> Iterator[tuple[float, str]]:
    kind = kind_of(value)
    if kind == "flag":
        yield 1, repr(not value)
    elif kind == "none":
        yield from ((2.5, text) for text in ("0", "True", "False", "[]"))
    elif kind == "sequence" and not value:
        yield from ((3, text) for text in ("()", "{}", "0", "[0]"))
    elif kind in NUMBERS:
        yield from ((1, repr(number)) for number in (value + 1, value - 1))
        yield from ((2, repr(number)) for number in (0, 1, -value, 2 * value, value / 2))
        yield from ((3, text) for text in ("-float('inf')", "float('inf')", "None", "-1", "2"))
        if kind == "int":
            yield 2.5, repr(float(value))
        if 0 < abs(value) < 0.5:  # A threshold.
            yield 1.5, "1e-11"
        if value >= 10:  # A number of rounds.
            yield 2, repr(value * 100)


def _constants_beside(at: Expression) -> list[Any]:
    """List the other constants of this kind in the piece."""
    found = (node.value for node in ast.walk(at.piece.tree) if isinstance(node, ast.Constant))
    return [value for value in dict.fromkeys(found) if unlikeness(value, at.value) <= 1]


def other_term(at: Expression) -> Iterator[Edit]:
    """Put something else that is in scope in place of an expression, or of a target."""
    if at.is_called or isinstance(at.node, ast.Slice | ast.Starred):
        return
    base = COST_OF_REPLACING.get(type(at.node), 2) + (0 if at.is_read else 1)
    # What stands before a dot must have the attribute, but may be of any type.
    needs = at.parent.attr if isinstance(at.parent, ast.Attribute) else ""
    for term in at.site.terms:
        if needs and not (hasattr(type(term.value), needs) or needs in fields_of(term.value)):
            continue
        doubt = unlikeness(at.value, term.value)
        cost = base + term.cost + (min(doubt, 1) if needs else doubt)
        yield at.becomes(cost, f"`{term.text}` for `{at.text}`", term.text)


def other_name(at: Expression) -> Iterator[Edit]:
    """Call a function's kin, or mend a name that is misspelt."""
    if isinstance(at.node, ast.Name):
        owner, name, known = "", at.node.id, functions_in(at.piece.namespace)
    elif isinstance(at.node, ast.Attribute):
        value = at.value_of(at.node.value)
        owner, name, known = f"{at.text_of(at.node.value)}.", at.node.attr, methods_of(value)
    else:
        return
    options = [(1.5 + rank / 4, other) for rank, other in enumerate(KIN.get(name, []))]
    options = [*options, *((2.5, other) for other in known)] if at.is_called else []
    if at.has_raised:
        names = dir(value) if owner else [*at.piece.namespace, *at.piece.namespace["__builtins__"]]
        options += [(0.5, other) for other in difflib.get_close_matches(name, names)]
        options += [] if owner else [(1, f"{module}.{name}") for module in ("self", "np", "torch")]
    for cost, other in options:
        yield at.becomes(cost, f"`{other}` for `{name}`", owner + other)


def two_exchanged(at: Site) -> Iterator[Edit]:
    """Exchange two variables wherever a line has them."""
    variables = [term for term in at.terms if re.fullmatch(r"[\w.]+", term.text)]
    present = [term for term in variables if _whole(term.text).search(at.text)]
    for one, other in itertools.combinations(present, 2):
        if not unlikeness(one.value, other.value):
            text = _exchanged(one.text, other.text, at.text)
            yield at.with_first_line(2, f"exchange `{one.text}` and `{other.text}`", text)


def _exchanged(one: str, other: str, text: str) -> str:
    return _whole(one, other).sub(lambda found: other if found[0] == one else one, text)


def _whole(*names: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, names))})(?!\w)")


RULES = [other_constant, other_term, other_name]
