"""Taking an assignment's hints out of a handout, for a course with `hints = "none"`."""

import ast
import importlib.util
from collections.abc import Collection, Iterator
from dataclasses import replace

from rlgrade.spec.assignment import Outline
from rlgrade.spec.check import Case

CAUSE_PLACE = {"Breach": 1, "Failure": 5}  # Where `cause` stands among each class's arguments.


def hintless_outline(outline: Outline) -> Outline:
    checks = (
        replace(
            check,
            hint="",
            stopped_early=None,
            when_to_stop="",
            has_known_mistakes=False,
            error_causes=(),
        )
        for check in outline.checks
    )
    return replace(outline, checks=tuple(checks))


def hintless_case(case: Case) -> Case:
    return replace(case, traits=(), factors={})


def hintless_code(source: bytes, outline: Outline) -> bytes:
    """Empty the strings of a Python file that are causes, or that repeat a check's advice."""
    tree = ast.parse(source)
    advice = {text for check in outline.checks for text in (check.hint, check.when_to_stop) if text}
    repeats = (n for n in ast.walk(tree) if isinstance(n, ast.Constant) and n.value in advice)
    return _emptied(source, {*_causes(tree), *repeats})


def _causes(tree: ast.Module) -> Iterator[ast.expr]:
    """Find the strings that are given as a cause, at once or through a variable of this file."""
    given = [
        value for node in ast.walk(tree) for cause in _cause_of(node) for value in _values(cause)
    ]
    other_reads = {
        node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node not in given
    }
    variables = {value.id for value in given if isinstance(value, ast.Name)} - other_reads
    for node in ast.walk(tree):
        match node:
            case ast.Assign([ast.Name(name)], value) if name in variables:
                given += _values(value)
    return filter(_is_text, given)


def _cause_of(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in CAUSE_PLACE:
            by_place = node.args[CAUSE_PLACE[name] :][:1]
            return by_place + [each.value for each in node.keywords if each.arg == "cause"]
    return []


def _values(node: ast.expr) -> list[ast.expr]:
    """List what an expression chooses between, or adds up."""
    match node:
        case ast.IfExp(_, first, second) | ast.BinOp(first, ast.Add(), second):
            return _values(first) + _values(second)
    return [node]


def _is_text(node: ast.expr) -> bool:
    is_plain = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_plain or isinstance(node, ast.JoinedStr)


def _emptied(source: bytes, strings: Collection[ast.expr]) -> bytes:
    """Put "" in the place of each string. A node's columns count bytes of UTF-8."""
    if not strings:
        return source
    lines = importlib.util.decode_source(source).encode().splitlines(keepends=True)
    for node in sorted(strings, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        assert node.end_lineno
        before = lines[node.lineno - 1][: node.col_offset]
        after = lines[node.end_lineno - 1][node.end_col_offset :]
        lines[node.lineno - 1 : node.end_lineno] = [before + b'""' + after]
    return b"".join(lines)
