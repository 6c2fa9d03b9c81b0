"""Edits that add something to an expression: a sign, a call, a factor or a condition."""

import ast
import itertools
import re
from collections.abc import Iterator
from typing import Any

from rlgrade.search.edits.sites import Edit, Expression
from rlgrade.search.kinds import AMOUNTS, ARRAYS, NUMBERS, shape_of, unlikeness
from rlgrade.search.terms import Term, fields_of

NUMPY = "__import__('numpy')"  # The student's file need not import it.
X = re.compile(r"\bx\b")
OF_NUMBERS: dict[float, list[str]] = {
    2: ["-x"],
    3: ["abs(x)", "1 - x", "x ** 2", "x ** 0.5", "2 * x", "x / 2"],
    4: ["x + 1", "x - 1", "1 / x"],
}
OF_ARRAYS: dict[float, list[str]] = {
    3: ["x.sum()", "x.mean()", "x.max()", "x / x.sum()", "x[:, None]", "x.squeeze()"],
    4: ["x[0]", "x[-1]", "x[:-1]", "x[1:]", "x - x.max()", "x - x.mean()", "x.argmax()", "len(x)"],
}
# For each kind of value, by cost: what `x` may have been meant to be.
FORMS: dict[str, list[dict[float, list[str]]]] = {
    "flag": [{1.5: ["not x"]}],
    "int": [
        {1.5: ["x + 1", "x - 1"], 3: ["-x", "range(x)"]},
        {4: ["2 * x", "abs(x)", "x ** 2", "[x]", "(x,)", "float(x)", "str(x)", "1 - x"]},
    ],
    "float": [OF_NUMBERS, {4: [f"{NUMPY}.log(x)", f"{NUMPY}.exp(x)", "int(x)", "[x]"]}],
    "array": [
        OF_NUMBERS,
        OF_ARRAYS,
        {2: ["x.copy()"], 3: ["x[::-1]", "x.astype(float)"]},
        {4: [f"{NUMPY}.log(x)", f"{NUMPY}.exp(x)", f"{NUMPY}.cumsum(x)", f"{NUMPY}.maximum(x, 1)"]},
    ],
    "tensor": [
        OF_NUMBERS,
        OF_ARRAYS,
        {2: ["x.detach()", "x.item()"], 3: ["x.log()", "x.exp()", "x.float()", "x.long()"]},
        {3.5: ["x.softmax(-1)", "x.log_softmax(-1)", "x.clone()", "x.detach().numpy()"]},
    ],
    "sequence": [
        {2: ["list(x)", "x[::-1]"], 3: ["x[:-1]", "x[1:]", "len(x)", f"{NUMPY}.array(x, float)"]},
        {
            3.5: [
                "x[0]",
                "x[-1]",
                "x[1]",
                "tuple(x)",
                "sorted(x)",
                "sum(x)",
                "max(x)",
                "[x]",
                "(x,)",
            ]
        },
    ],
    "text": [{3: ["x.lower()", "x.strip()", "x.split()", "int(x)", "len(x)", "x[::-1]", "[x]"]}],
    "dict": [{2: ["x.items()", "x.values()"], 3: ["x.copy()", "list(x)", "len(x)"]}],
    "set": [{3: ["list(x)", "sorted(x)", "len(x)"]}],
    "function": [{1: ["x()"]}],
    "object": [{3.5: ["list(x)"]}],
}
OF_TABLES: dict[float, list[str]] = {
    2: ["x.T"],
    3.5: ["x.sum(1)", "x.sum(0)", "x / x.sum(-1, keepdims=True)", "x - x.max(-1, keepdims=True)"],
}
OF_ITERABLES: dict[float, list[str]] = {
    2: ["reversed(list(x))", "enumerate(x)", "range(len(x))", "range(x)"]
}


def wrapped(at: Expression) -> Iterator[Edit]:
    if not at.is_read or at.is_called or isinstance(at.node, ast.Constant):
        return
    tables = list(FORMS.get(at.kind, []))
    if len(shape_of(at.value)) > 1:
        tables.append(OF_TABLES)
    if isinstance(at.parent, ast.For | ast.comprehension):
        tables.append(OF_ITERABLES)
    if _is_a_condition(at):
        tables.append({1.5: ["not x"]})
    if _is_under(at, ast.Div) and getattr(at.parent, "right", None) is at.node:
        tables.append({2.5: [f"{NUMPY}.maximum(x, 1)", "2 * x"]})
    for table in tables:
        for cost, forms in table.items():
            for form in forms:
                yield at.becomes(
                    cost + 0.25, f"`{form.replace(NUMPY, 'np')}` for `x`", _filled(form, at)
                )


def _filled(form: str, at: Expression) -> str:
    return X.sub(lambda _: at.text, form)


def scaled(at: Expression) -> Iterator[Edit]:
    """Supply a factor that is missing. It is all one to which factor of a product it is joined."""
    if not _is_an_amount(at) or _is_under(at, ast.Mult, ast.Div):
        return
    base = 1.25 + _doubt(at)
    counters = [term for term in at.site.terms if term.kind == "int" and term.text.isidentifier()]
    for term in at.site.terms:
        for cost, factor in _factors(term, counters):
            cost += base + term.cost + (term.kind in ARRAYS and at.kind in NUMBERS)
            yield at.becomes(cost, f"`x {factor}` for `x`", f"{at.text} {factor}")


def _factors(term: Term, counters: list[Term]) -> Iterator[tuple[float, str]]:
    if term.kind == "int":
        yield from [(1.5, f"* {term.text}"), (0.75, f"/ {term.text}")]
    elif term.kind in AMOUNTS:
        yield from [(0, f"* {term.text}"), (1.75, f"/ {term.text}"), (2.5, f"* (1 - {term.text})")]
    if term.kind == "float" and 0 <= term.value <= 1:
        yield from ((0.5 + each.cost / 2, f"* {term.text} ** {each.text}") for each in counters)


def switched_off(at: Expression) -> Iterator[Edit]:
    """Make a value 0 under a condition, without working it out."""
    if not (_is_an_amount(at) or (at.has_raised and at.is_a_call)):
        return
    for term in at.site.terms:
        for cost, condition in (
            [(2, term.text), (3.5, f"not {term.text}")] if term.kind == "flag" else []
        ):
            text = f"0 if {condition} else {at.text}"
            yield at.becomes(
                cost + term.cost + _doubt(at), f"`0 if {condition} else x` for `x`", text
            )


def raised_to_a_power(at: Expression) -> Iterator[Edit]:
    if at.kind == "float" and isinstance(at.node, ast.Name | ast.Attribute):
        for term in at.site.terms:
            if term.kind == "int":
                text = f"{at.text} ** {term.text}"
                yield at.becomes(2 + term.cost, f"`x ** {term.text}` for `x`", text)


def shifted(at: Expression) -> Iterator[Edit]:
    """Supply a term that is missing from a sum."""
    if not _is_an_amount(at) or _is_under(at, ast.Add):
        return
    for term in at.site.terms:
        if term.kind in AMOUNTS:
            cost = 2 + term.cost + _doubt(at) / 2 + unlikeness(at.value, term.value) / 2
            for doubt, sign in [(0, "-"), (0.25, "+")]:
                text = f"{at.text} {sign} {term.text}"
                yield at.becomes(cost + doubt, f"`x {sign} {term.text}` for `x`", text)


def indexed(at: Expression) -> Iterator[Edit]:
    """Take an item or a field, where the whole was used."""
    if not at.is_read and not isinstance(at.node, ast.Subscript):
        return
    if isinstance(at.node, ast.Subscript) and at.has_raised:
        text = f"{at.text_of(at.node.value)}.get({at.text_of(at.node.slice)}, 0)"
        yield at.becomes(1.5, "`get` with a default", text)
    for name in fields_of(at.value):
        yield at.becomes(3, f"`x.{name}` for `x`", f"{at.text}.{name}")
    if at.kind not in ARRAYS | {"sequence", "dict"} and at.is_read:
        return
    for term in at.site.terms:
        if term.kind == "int" or (at.kind == "dict" and term.kind in ("text", "sequence")):
            for cost, index in [(2.75, term.text), (3.5, f"{term.text}:"), (3.75, f":{term.text}")]:
                yield at.becomes(cost + term.cost, f"`x[{index}]` for `x`", f"{at.text}[{index}]")


def looked_up(at: Expression) -> Iterator[Edit]:
    """Take the item at a position in place of the position, or the other way round."""
    is_an_index = isinstance(at.parent, ast.Subscript) and at.parent.slice is at.node
    for term in at.site.terms if at.is_read and not at.is_called else []:
        if term.kind in ("sequence", "dict", "array") and "[" not in term.text:
            if at.kind == "int" or (term.kind == "dict" and is_an_index):
                cost = term.cost + (2 if at.parent is at.site.node or is_an_index else 3.5)
                yield at.becomes(cost, f"`{term.text}[x]` for `x`", f"{term.text}[{at.text}]")
            if (
                term.kind == "sequence"
                and at.kind in ("int", "text")
                and _is_among(at.value, term.value)
            ):
                text = f"{term.text}.index({at.text})"
                yield at.becomes(
                    2.5 + term.cost - is_an_index, f"`{term.text}.index(x)` for `x`", text
                )


def _is_among(value: Any, items: Any) -> bool:
    return any(type(item) is type(value) and item == value for item in itertools.islice(items, 100))


def conditioned(at: Expression) -> Iterator[Edit]:
    """Make a condition depend on one thing more."""
    if not _is_a_condition(at) and at.kind != "flag":
        return
    options = [
        (1.25 + term.cost, f"{join} {term.text}")
        for term in at.site.terms
        if term.kind == "flag"
        for join in ("and", "or", "and not", "or not")
    ]
    for one, other in itertools.combinations(at.site.terms, 2):
        if one.text.rpartition(".")[2] == other.text.rpartition(".")[2]:
            options.append((1.5 + one.cost, f"and {one.text} == {other.text}"))
    for cost, addition in options:
        yield at.becomes(cost, f"`x {addition}` for `x`", f"{at.text} {addition}")


def _is_a_condition(at: Expression) -> bool:
    return getattr(at.parent, "test", None) is at.node


def _is_an_amount(at: Expression) -> bool:
    return at.kind in AMOUNTS and not isinstance(at.parent, ast.Attribute)


def _is_under(at: Expression, *operators: type) -> bool:
    return isinstance(at.parent, ast.BinOp) and isinstance(at.parent.op, operators)


def _doubt(at: Expression) -> float:
    """Rate how seldom an amount in this place lacks a factor. An index hardly ever does."""
    if isinstance(at.parent, ast.Subscript | ast.Tuple | ast.Slice) and at.kind != "float":
        return 3
    return 1.5 if at.kind == "int" or isinstance(at.parent, ast.Call | ast.Compare) else 0


RULES = [wrapped, scaled, switched_off, raised_to_a_power, shifted, indexed, looked_up, conditioned]
