"""Cutting the file that students start from out of the reference's."""

import ast
import re
from collections.abc import Collection
from typing import NamedTuple

from rlgrade.common.errors import AuthorError
from rlgrade.submission.effects import altered, bound_at_top
from rlgrade.submission.source import first_line

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
STUB = "raise NotImplementedError"
SOLVED = "# This is given, and earns no points. Leave it as it is."
Definition = ast.FunctionDef | ast.ClassDef


class Cut(NamedTuple):
    stub: str
    blocks: list[list[str]]  # The lines of each piece that was cut out.
    given: list[str]  # The functions, classes and methods that students get as they are.


class Span(NamedTuple):
    """Lines to cut out, counted from 1, and what to put in their place."""

    first: int
    last: int
    replacement: list[str]


def cut_solutions(
    source: str,
    file: str,
    graded: Collection[str],
    skipped: Collection[str] = (),
    solved: Collection[str] = (),
) -> Cut:
    """Cut out what is marked, the body of an unmarked `graded` name, and its private helpers.

    What is `solved` stays as it is written. Any other `skipped` name leaves no stub.
    """
    lines, marked, tree = source.split("\n"), _marked(source, file), ast.parse(source)
    for statement in tree.body:
        if names_set_by(statement).intersection(solved):
            marked = [piece for span in marked for piece in _sparing(statement, span)]
    definitions = [node for node in _definitions_in(tree) if node.name not in solved]
    dropped = [_whole(node, lines) for node in definitions if node.name in skipped]
    labels = [
        Span(first_line(node), first_line(node) - 1, [SOLVED])
        for node in _definitions_in(tree)
        if node.name in skipped and node.name in solved
    ]
    unmarked = [node for node in definitions if not _is_marked(node, marked)]
    spans = marked + [
        span for node in unmarked if node.name in graded for span in _bodies(node, lines)
    ]
    helpers = [node for node in unmarked if node.name not in graded]
    private = [node for node in helpers if node.name.startswith("_")]
    # A private helper stays only if the stubs, or a helper that stays, mention it.
    while True:
        cuts = sorted(spans + [_whole(node, lines) for node in private])
        stub = _without(lines, _merged(cuts + dropped) + labels)
        mentioned = {
            node.id for node in ast.walk(_parsed(stub, file)) if isinstance(node, ast.Name)
        }
        if not any(node.name in mentioned for node in private):
            break
        private = [node for node in private if node.name not in mentioned]
    blocks = [
        [line for line in lines[span.first - 1 : span.last] if line.strip() not in (BEGIN, END)]
        for span in cuts
    ]
    given_methods = [
        f"{node.name}.{method.name}"
        for node in definitions
        if isinstance(node, ast.ClassDef) and node not in unmarked and node.name not in skipped
        for method in _definitions_in(node)
        if not _is_marked(method, marked)
    ]
    return Cut(stub, blocks, [node.name for node in helpers if node not in private] + given_methods)


def names_set_by(statement: ast.stmt) -> set[str]:
    """Find the names that a top-level statement defines, imports or fills."""
    if isinstance(statement, Definition):
        return {statement.name}
    return bound_at_top(statement) | altered(statement)


def _sparing(statement: ast.stmt, span: Span) -> list[Span]:
    """Return what is still to cut of a marked span, if a top-level statement must stay whole."""
    first, last = first_line(statement), statement.end_lineno or 0
    if first < span.first <= last:  # Only the markers.
        return [Span(span.first, span.first, []), Span(span.last, span.last, [])]
    if span.first <= first <= span.last:
        return [Span(span.first, first - 1, ["", ""]), Span(last + 1, span.last, ["", ""])]
    return [span]


def _merged(spans: list[Span]) -> list[Span]:
    """Let each span take in those that start inside it."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.first, -span.last)):
        if merged and span.first <= merged[-1].last:
            merged[-1] = merged[-1]._replace(last=max(merged[-1].last, span.last))
        else:
            merged.append(span)
    return merged


def _definitions_in(node: ast.Module | ast.ClassDef) -> list[Definition]:
    return [each for each in node.body if isinstance(each, Definition)]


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
    return any(span.first <= (node.end_lineno or 0) and node.lineno <= span.last for span in spans)


def _whole(node: Definition, lines: list[str]) -> Span:
    """Find a definition, with the comments that stand right above it."""
    first = first_line(node)
    while first > 1 and lines[first - 2].startswith("#") and lines[first - 2].strip() != END:
        first -= 1
    return Span(first, _last_line(node, lines), [])


def _bodies(node: Definition, lines: list[str]) -> list[Span]:
    """Find all that follows a function's docstring, or that of each of a class's methods."""
    if isinstance(node, ast.ClassDef):
        return [span for method in _definitions_in(node) for span in _bodies(method, lines)]
    has_docstring = ast.get_docstring(node) is not None
    body = node.body[1:] if has_docstring else node.body
    if not body:
        return []
    first = first_line(body[0])
    before = lines[body[0].lineno - 1].encode()[: body[0].col_offset].decode()
    heading_end = (node.body[0].end_lineno or 0) if has_docstring else node.lineno
    while before.isspace() and first - 1 > heading_end and _is_not_code(lines[first - 2]):
        first -= 1
    return [Span(first, _last_line(node, lines), [before + STUB])]


def _last_line(node: Definition, lines: list[str]) -> int:
    """Find the end of a definition, with the indented comments that follow its last statement."""
    last = node.end_lineno or node.lineno
    for number, line in enumerate(lines[last:], last + 1):
        if line.strip():
            if not _is_not_code(line) or line.index("#") <= node.col_offset:
                break
            last = number
    return last


def _is_not_code(line: str) -> bool:
    return line.strip()[:1] in ("", "#")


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
