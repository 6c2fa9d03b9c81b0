"""Finding the statement and the definitions that a line of a file belongs to."""

import ast
import copy
import functools
from collections.abc import Iterator

from rlgrade.submission.source import DEFINITIONS, first_line, parse

Function = ast.FunctionDef | ast.AsyncFunctionDef
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


@functools.lru_cache(256)
def statements_at(source: bytes, line: int) -> list[ast.stmt]:
    """List the statements around a line, from the outermost in."""
    return [
        node
        for top in parse(source)
        if _spans(top, line)
        for node in ast.walk(top)
        if isinstance(node, ast.stmt) and _spans(node, line)
    ]


def _spans(statement: ast.stmt, line: int) -> bool:
    return first_line(statement) <= line <= (statement.end_lineno or 0)


def function_at(source: bytes, line: int) -> Function | None:
    """Find the innermost function around a line."""
    functions = [node for node in statements_at(source, line) if isinstance(node, Function)]
    return functions[-1] if functions else None


def name_at(source: bytes, line: int) -> str:
    """Name the definition around a line, as in "total" or "Stack.push"."""
    around = statements_at(source, line)
    return ".".join(node.name for node in around if isinstance(node, DEFINITIONS))


def heading(statement: ast.stmt) -> ast.stmt:
    """Copy a statement, with `pass` in place of the blocks under it."""
    bare = copy.copy(statement)
    for block in BLOCKS:
        if hasattr(bare, block):
            setattr(bare, block, [ast.Pass()] if block == "body" else [])
    return bare


def body_of(definition: Function | ast.ClassDef) -> list[ast.stmt]:
    """Return a definition's statements, without its docstring."""
    return definition.body[1:] if ast.get_docstring(definition) is not None else definition.body


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Walk a function, but not the definitions inside it."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, DEFINITIONS):
            yield child
            yield from own_nodes(child)
