"""Edits of a whole statement: what it does with its value, where it stands, and whether it does."""

import ast
from collections.abc import Iterator

from rlgrade.search.edits.operations import OTHER_SIGNS, SIGNS
from rlgrade.search.edits.sites import Edit, Site, span
from rlgrade.search.pieces import INDENT

BLOCKS = (ast.For, ast.While, ast.If, ast.With)


def other_use(at: Site) -> Iterator[Edit]:
    """Assign, add or return a value in another way."""
    for cost, change, text in _other_uses(at):
        yield at.with_first_line(cost, change, text)


def _other_uses(at: Site) -> Iterator[tuple[float, str, str]]:
    text = at.piece.text
    match at.node:
        case ast.Assign(targets=[target], value=value):
            for cost, sign in [(1.5, "+="), (2.5, "-="), (2.5, "*=")]:
                yield cost, f"`{sign}` for `=`", f"{text(target)} {sign} {text(value)}"
            yield 2.5, "assign to `self`", f"self.{at.text}"
            yield 3, "assign in place", f"{text(target)}[:] = {text(value)}"
            yield 3, "append for `=`", f"{text(target)}.append({text(value)})"
            yield 2.5, "do not assign", text(value)
        case ast.AugAssign(target=target, value=value):
            left, sign, right = text(target), SIGNS[type(at.node.op)], text(value)
            for rank, other in enumerate(["", *OTHER_SIGNS.get(sign, [])]):
                yield 1 + rank / 2, f"`{other}=` for `{sign}=`", f"{left} {other}= {right}"
            yield 2, "not in place", f"{left} = {left} {sign} ({right})"
            for term in at.terms_of("float"):
                scaled = f"{left} = {term.text} * {left} {sign} ({right})"
                yield 2.5 + term.cost, f"multiply what is kept by `{term.text}`", scaled
        case ast.Expr(value=ast.Compare(ops=[ast.Eq()])):
            yield 0.5, "`=` for `==`", at.text.replace(" == ", " = ", 1)
        case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=[value])):
            yield 1, "`return` for `print`", f"return {text(value)}"
        case ast.Expr(value=value):
            yield 1.5, "return the value", f"return {at.text}"
            for node in ast.walk(value):
                is_a_name = isinstance(node, ast.Name | ast.Attribute)
                if is_a_name and not callable(at.watch.value(node)):
                    yield 2, "keep the value", f"{text(node)} = {at.text}"
        case ast.Break() | ast.Continue():
            for word in ("break", "continue", "return"):
                yield 1.5, f"`{word}` for `{at.text}`", word
        case ast.Return():
            for word in ("break", "continue") if at.is_in_a_loop else ():
                yield 2.5, f"`{word}` for `return`", word
        case ast.If() | ast.While():
            word, _, rest = at.text.partition(" ")
            for other in ("if", "elif", "while"):
                yield 2, f"`{other}` for `{word}`", f"{other} {rest}"


def left_out(at: Site) -> Iterator[Edit]:
    """Drop a statement, or only the first line of a block."""
    if at.text.startswith("elif "):
        return
    yield at.with_lines(2.5, "leave out a statement", [f"{at.indent}pass"])
    if isinstance(at.node, BLOCKS):
        for block in (at.node.body, getattr(at.node, "orelse", [])):
            if block:
                body = at.piece.lines[span(block[0])[0] : span(block[-1])[1]]
                yield at.with_lines(2, f"leave out `{at.text.split()[0]}`", _at(at.indent, body))


def moved(at: Site) -> Iterator[Edit]:
    """Move a statement to any other place in its function, the nearest first."""
    lines = at.piece.lines
    for place, indent in _places(at.piece.tree, lines):
        if at.start < place < at.stop or (place in (at.start, at.stop) and indent == at.indent):
            continue
        first, last = min(place, at.start), max(place, at.stop)
        above, below = lines[first : at.start], lines[at.stop : last]
        gap = [f"{at.indent}pass"] if len(at.block) == 1 else []
        new = _at(indent, at.lines)
        result = [*new, *above, *gap] if place <= at.start else [*gap, *below, *new]
        depth = abs(len(indent) - len(at.indent)) / len(INDENT)
        distance = min(len(above) + len(below), 4) + depth
        cost = (2 if isinstance(at.node, BLOCKS) else 1.5) + distance / 2
        change = "move a statement" if above or below else "indent a statement differently"
        yield Edit(cost, change, at.piece, at.node, first, last, result)


def _places(node: ast.AST, lines: list[str]) -> Iterator[tuple[int, str]]:
    """Give each place at which a statement could stand, as a line's index and an indent."""
    for inner in ast.walk(node):
        for block in (getattr(inner, "body", None), getattr(inner, "orelse", None)):
            if isinstance(block, list) and block:
                first = lines[span(block[0])[0]]
                if not first.lstrip().startswith("elif "):
                    indent = " " * block[0].col_offset
                    yield span(block[0])[0], indent
                    yield from ((span(statement)[1], indent) for statement in block)


def guarded(at: Site) -> Iterator[Edit]:
    """Run a statement only under a condition."""
    body = _at(at.indent + INDENT, at.lines)
    conditions = []
    for term in at.terms:
        if term.kind == "flag":
            conditions += [(2.25 + term.cost, text) for text in (term.text, f"not {term.text}")]
        elif term.kind in ("sequence", "int", "text") and term.cost < 2:
            conditions.append((4 + term.cost, term.text))
    for cost, condition in conditions:
        yield at.with_lines(cost, f"only `if {condition}`", [f"{at.indent}if {condition}:", *body])
    if "torch" in at.piece.namespace:
        yield at.with_lines(2.5, "without gradients", [f"{at.indent}with torch.no_grad():", *body])


def _at(indent: str, lines: list[str]) -> list[str]:
    """Shift some lines, so that the first has this indent."""
    old = len(lines[0]) - len(lines[0].lstrip())
    return [indent + line[old:] for line in lines]


RULES = [other_use, left_out, moved, guarded]
