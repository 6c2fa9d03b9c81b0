"""Cutting the file that students start from out of the reference's."""

import ast
import re
from collections.abc import Collection
from typing import NamedTuple

from rlgrade.common.errors import AuthorError

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
STUB = "raise NotImplementedError"
Definition = ast.FunctionDef | ast.ClassDef


class Cut(NamedTuple):
    stub: str
    blocks: list[list[str]]  # The lines of each piece that was cut out.
    given: list[str]  # The functions and classes that students get as they are.


class Span(NamedTuple):
    """Lines to cut out, counted from 1, and what to put in their place."""

    first: int
    last: int
    replacement: list[str]


def cut_solutions(source: str, file: str, graded: Collection[str]) -> Cut:
    """Cut out what is marked, the body of an unmarked `graded` name, and its private helpers."""
    lines, spans = source.split("\n"), _marked(source, file)
    definitions = [node for node in ast.parse(source).body if isinstance(node, Definition)]
    unmarked = [node for node in definitions if not _is_marked(node, spans)]
    for node in unmarked:
        if node.name in graded:
            spans += _bodies(node, lines)
    helpers = [node for node in unmarked if node.name not in graded]
    private = [node for node in helpers if node.name.startswith("_")]
    # A private helper stays only if the stubs, or a helper that stays, mention it.
    while True:
        stub = _without(lines, spans + [_whole(node) for node in private])
        mentioned = {
            node.id for node in ast.walk(_parsed(stub, file)) if isinstance(node, ast.Name)
        }
        if not any(node.name in mentioned for node in private):
            break
        private = [node for node in private if node.name not in mentioned]
    blocks = [
        [line for line in lines[span.first - 1 : span.last] if line.strip() not in (BEGIN, END)]
        for span in sorted(spans + [_whole(node) for node in private])
    ]
    return Cut(stub, blocks, [node.name for node in helpers if node not in private])


def _marked(source: str, file: str) -> list[Span]:
    spans, first, replacement = [], 0, []
    for number, line in enumerate(source.split("\n"), 1):
        marker = line.strip()
        if marker not in (BEGIN, END) and re.search(r"(?i)#\s*(BEGIN|END)[ _]*SOLUTION", marker):
            raise AuthorError(f"{file}, line {number}: write just `{BEGIN}` or `{END}` there.")
        if marker == (BEGIN if first else END):
            raise AuthorError(f"{file}, line {number}: unbalanced {marker}")
        if marker == BEGIN:
            indent = line[: len(line) - len(line.lstrip())]
            first, replacement = number, [indent + STUB] if indent else []  # Or else a helper.
        elif marker == END:
            spans.append(Span(first, number, replacement))
            first = 0
    if first:
        raise AuthorError(f"{file}: the last {BEGIN} is never closed")
    return spans


def _is_marked(node: Definition, spans: list[Span]) -> bool:
    whole = _whole(node)
    return any(span.first <= whole.last and whole.first <= span.last for span in spans)


def _whole(node: Definition) -> Span:
    first = min(each.lineno for each in [node, *node.decorator_list])
    return Span(first, node.end_lineno or first, [])


def _bodies(node: Definition, lines: list[str]) -> list[Span]:
    """Find all that follows a function's docstring, or that of each of a class's methods."""
    if isinstance(node, ast.ClassDef):
        methods = [each for each in node.body if isinstance(each, Definition)]
        return [span for method in methods for span in _bodies(method, lines)]
    body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    if not body:
        return []
    first = _whole(body[0]).first if isinstance(body[0], Definition) else body[0].lineno
    before = lines[body[0].lineno - 1].encode()[: body[0].col_offset].decode()
    # Comments above the first statement belong to the solution.
    earliest = (node.body[0].end_lineno or 0) if body is not node.body else node.lineno
    while not before.strip() and first - 1 > earliest and lines[first - 2].strip()[:1] in ("", "#"):
        first -= 1
    return [Span(first, node.end_lineno or first, [before + STUB])]


def _without(lines: list[str], spans: list[Span]) -> str:
    kept = list(lines)
    for span in sorted(spans, reverse=True):
        kept[span.first - 1 : span.last] = span.replacement
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(kept).rstrip()) + "\n"


def _parsed(stub: str, file: str) -> ast.Module:
    try:
        return ast.parse(stub)
    except SyntaxError as error:
        raise AuthorError(
            f"{file} is not valid Python once its solutions are cut out ({error.msg}). Put each"
            f" {BEGIN} at the indentation of the whole statements that follow it."
        ) from None
