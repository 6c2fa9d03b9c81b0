"""Edits of an operation: another operator, other brackets, or one side alone."""

import ast
import itertools
from collections.abc import Iterator

from rlgrade.search.edits.sites import Edit, Expression
from rlgrade.search.kinds import ARRAYS, kind_of, unlikeness

SIGNS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.MatMult: "@", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not"},
    **{ast.And: "and", ast.Or: "or", ast.LShift: "<<", ast.RShift: ">>"},
}
# For each sign, those that it is mistaken for, the likeliest first.
OTHER_SIGNS = {
    "+": ["-", "*"],
    "-": ["+", "/", "*"],
    "*": ["/", "**", "+", "@", "-"],
    "/": ["*", "//", "-", "%"],
    "//": ["/", "%"],
    "%": ["//", "/"],
    "**": ["*"],
    "@": ["*"],
    "^": ["**"],
    "&": ["|", "and"],
    "|": ["&", "or"],
    "<": ["<=", ">", ">=", "==", "!="],
    "<=": ["<", ">=", ">", "=="],
    ">": [">=", "<", "<=", "==", "!="],
    ">=": [">", "<=", "<", "=="],
    "==": ["!=", ">=", "<=", ">", "<", "in"],
    "!=": ["==", "<", ">", "not in"],
    "in": ["not in", "=="],
    "not in": ["in", "!="],
    "is": ["==", "is not"],
    "is not": ["!=", "is"],
    "and": ["or", "&"],
    "or": ["and", "|"],
}
UNEQUAL_SIDES = ("-", "/", "//", "**", "@", "in", "and", "or")


def other_operator(at: Expression) -> Iterator[Edit]:
    operands, signs = _operation(at.node)
    texts = list(map(at.text_of, operands))
    has_arrays = all(kind_of(at.value_of(each)) in ARRAYS for each in operands)
    for place, sign in enumerate(signs):
        for rank, other in enumerate(OTHER_SIGNS.get(sign, [])):
            if other != "@" or has_arrays:
                new = [*signs[:place], other, *signs[place + 1 :]]
                yield at.becomes(1 + rank / 2, f"`{other}` for `{sign}`", _joined(texts, new))
    if len(operands) == 2 and (signs[0] in UNEQUAL_SIDES or at.kind in ("sequence", "text")):
        yield at.becomes(1.5, f"exchange the sides of `{signs[0]}`", _joined(texts[::-1], signs))


def other_brackets(at: Expression) -> Iterator[Edit]:
    """Turn `a * b + c` into `a * (b + c)`, and the other way round."""
    text, sign = at.text_of, _sign
    match at.node:
        case ast.BinOp(left=ast.BinOp() as inner, right=last) as outer:
            grouped = f"({text(inner.right)} {sign(outer)} {text(last)})"
            yield at.becomes(2, "other brackets", f"{text(inner.left)} {sign(inner)} {grouped}")
    match at.node:
        case ast.BinOp(left=first, right=ast.BinOp() as inner) as outer:
            grouped = f"({text(first)} {sign(outer)} {text(inner.left)})"
            yield at.becomes(2, "other brackets", f"{grouped} {sign(inner)} {text(inner.right)}")
    match at.node:
        case ast.Subscript(value=whole, slice=ast.Tuple(elts=indices)):
            chained = "".join(f"[{text(index)}]" for index in indices)
            yield at.becomes(3, "one index at a time", text(whole) + chained)
        case ast.Subscript(value=ast.Subscript(value=whole, slice=first), slice=second):
            table, row, column = text(whole), text(first), text(second)
            yield at.becomes(3, "both indices at once", f"{table}[{row}, {column}]")
            yield at.becomes(2, "exchange two items", f"{table}[{column}][{row}]")


def factor_moved(at: Expression) -> Iterator[Edit]:
    """Turn `a * (b + c)` into `b + a * c`, or `a * b + c` into the same."""
    text = at.text_of
    for whole, outer in _orders(at.node, ast.Mult):
        if isinstance(whole, ast.BinOp) and isinstance(whole.op, ast.Add | ast.Sub):
            left, sign, right = text(whole.left), _sign(whole), text(whole.right)
            yield at.becomes(2, "other brackets", f"{left} {sign} {text(outer)} * {right}")
            yield at.becomes(2, "other brackets", f"{left} * {text(outer)} {sign} {right}")
    for product, other in _orders(at.node, ast.Add):
        for factor, rest in _orders(product, ast.Mult):
            moved = f"{text(rest)} + {text(factor)} * {text(other)}"
            yield at.becomes(2, "move a factor to the other term", moved)


def _orders(node: ast.expr, operator: type) -> list[tuple[ast.expr, ast.expr]]:
    """Give the two sides of such an operation, both ways round."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, operator):
        return [(node.left, node.right), (node.right, node.left)]
    return []


def part_alone(at: Expression) -> Iterator[Edit]:
    """Put an operand or an argument in place of the whole."""
    if not at.is_read:
        return
    for part in _parts(at.node):
        if not isinstance(part, ast.Starred):
            cost = 1.5 + unlikeness(at.value, at.value_of(part)) / 2
            yield at.becomes(cost, "leave out part of an expression", at.text_of(part))


def other_items(at: Expression) -> Iterator[Edit]:
    match at.node:
        case ast.Tuple(elts=items) | ast.List(elts=items):
            form = "[{}]" if isinstance(at.node, ast.List) else "({},)" if at.is_read else "{},"
            for cost, change, texts in rearranged(list(map(at.text_of, items))):
                yield at.becomes(cost, change, form.format(", ".join(texts)))
            if isinstance(at.parent, ast.For | ast.comprehension) and at.is_read:
                yield at.becomes(1, "`zip` for a tuple", f"zip{at.text}")
            if not at.is_read and isinstance(at.node, ast.Tuple):
                yield at.becomes(2, "unpack one more", ", ".join([*map(at.text_of, items), "_"]))
        case ast.IfExp(test=test, body=first, orelse=second):
            text = f"{at.text_of(second)} if {at.text_of(test)} else {at.text_of(first)}"
            yield at.becomes(1.5, "exchange the branches", text)


def other_slice(at: Expression) -> Iterator[Edit]:
    if not isinstance(at.node, ast.Slice):
        return
    for text in (":", "1:", ":-1", "::-1"):
        yield at.becomes(2.5, f"the slice `{text}`", text)
    start, _, stop = at.text.partition(":")
    yield at.becomes(2, "the other side of the slice", f"{stop}:{start}")
    yield at.becomes(2.5, "an index for a slice", start or stop)
    for term in at.site.terms_of("int"):
        for text in (f"{term.text}:{stop}", f"{start}:{term.text}"):
            yield at.becomes(2.5 + term.cost, f"slice at `{term.text}`", text)


def rearranged(items: list[str]) -> Iterator[tuple[float, str, list[str]]]:
    """Exchange two items of a short list, or drop one."""
    if not 2 <= len(items) <= 8:
        return
    for one, other in itertools.combinations(range(len(items)), 2):
        new = list(items)
        new[one], new[other] = new[other], new[one]
        yield 1 + (other - one) / 2, "exchange two items", new
    for place in range(len(items)):
        yield 3, "leave out an item", [*items[:place], *items[place + 1 :]]


def _sign(node: ast.BinOp) -> str:
    return SIGNS[type(node.op)]


def _operation(node: ast.expr) -> tuple[list[ast.expr], list[str]]:
    """Give the operands of an operation, and the signs between them."""
    match node:
        case ast.BinOp():
            return [node.left, node.right], [SIGNS[type(node.op)]]
        case ast.Compare():
            return [node.left, *node.comparators], [SIGNS[type(op)] for op in node.ops]
        case ast.BoolOp():
            return node.values, [SIGNS[type(node.op)]] * (len(node.values) - 1)
    return [], []


def _joined(texts: list[str], signs: list[str]) -> str:
    return texts[0] + "".join(
        f" {sign} {text}" for sign, text in zip(signs, texts[1:], strict=True)
    )


def _parts(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Call(func=ast.Attribute(value=owner)):
            return [owner, *node.args]
        case ast.Call():
            return node.args
        case ast.UnaryOp():
            return [node.operand]
        case ast.IfExp():
            return [node.body, node.orelse]
        case ast.Attribute(value=whole) | ast.Subscript(value=whole):
            return [whole]
        case ast.List(elts=[item]) | ast.Tuple(elts=[item]):
            return [item]
    return _operation(node)[0]


RULES = [other_operator, other_brackets, factor_moved, part_alone, other_items, other_slice]
