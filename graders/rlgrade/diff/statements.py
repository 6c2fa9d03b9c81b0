"""Code as a flat list of statements, without what cannot change its answers.

Type hints, docstrings, comments, layout, `pass` and prints are left out. A name that the writer
was free to choose becomes a Variable, so that it can be matched with one that is spelt otherwise.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rlgrade.diff.definitions import Definition
from rlgrade.submission.effects import Scope, bound_in
from rlgrade.submission.source import DEFINITIONS

IGNORED_FIELDS = ("annotation", "returns", "type_comment", "type_params", "ctx", "kind", "simple")
BLOCK_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")
Scopes = dict[str, ast.AST | None]  # Where each variable is bound. None is the top level.


class Variable(NamedTuple):
    name: str
    scope: ast.AST | None = None
    is_attribute: bool = False


class Token(NamedTuple):
    value: str | Variable
    line: int


@dataclass(eq=False)
class Statement:
    """A simple statement, or the head of a block."""

    path: str
    tokens: list[Token]
    parent: "Statement | None"  # The head of the block that holds it.
    is_head: bool
    is_definition: bool = False


class Flattener:
    """Flattens the definitions of one side."""

    def __init__(self, definitions: list[Definition], fixed: set[str]) -> None:
        """The `fixed` names are those of functions and classes that both sides have."""
        nodes = [node for each in definitions for node in ast.walk(each.node)]
        self.top: Scopes = dict.fromkeys({each.name for each in definitions} - fixed)
        self.methods = {
            method.name
            for node in nodes
            if isinstance(node, ast.ClassDef)
            for method in node.body
            if isinstance(method, DEFINITIONS)
        }
        stored = {
            node.attr
            for node in nodes
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        }
        self.attributes = (stored | self.methods) - fixed

    def statements(self, definition: Definition) -> list[Statement]:
        return list(self._block([definition.node], definition.path, None, self.top))

    def _block(
        self, nodes: list[ast.stmt], path: str, parent: Statement | None, outer: Scopes
    ) -> Iterator[Statement]:
        for node in nodes:
            if _has_no_effect(node):
                continue
            scopes = _entered(node, outer)
            blocks = {field: getattr(node, field, []) for field in BLOCK_FIELDS}
            line = getattr(node, "lineno", 0) or blocks["body"][0].lineno  # A `case` has none.
            tokens, is_head = self._tokens(node, scopes, line), any(blocks.values())
            head = Statement(path, tokens, parent, is_head, isinstance(node, DEFINITIONS))
            yield head
            for field, block in blocks.items():
                holder = head
                if block and field in ("orelse", "finalbody"):
                    # The tree has no line for an `else`. An `elif` is on that of its `if`.
                    is_elif = block[0].col_offset == node.col_offset
                    line = block[0].lineno if is_elif else block[0].lineno - 1
                    holder = Statement(path, [Token(field, line)], head, is_head=True)
                    yield holder
                yield from self._block(block, path, holder, scopes)

    def _tokens(self, node: ast.AST, scopes: Scopes, line: int) -> list[Token]:
        """Spell out a node, but for the blocks under it."""
        line = getattr(node, "lineno", line)
        if isinstance(node, ast.AnnAssign) and node.value:
            node = ast.Assign([node.target], node.value)
        if isinstance(node, ast.Constant):
            return [Token(repr(node.value), line)]
        if isinstance(node, ast.Name | ast.arg):
            name = node.id if isinstance(node, ast.Name) else node.arg
            return [Token(Variable(name, scopes[name]) if name in scopes else name, line)]
        tokens = [Token(type(node).__name__, line)]
        for field, value in ast.iter_fields(node):
            is_block = field in BLOCK_FIELDS and isinstance(value, list)
            if field in IGNORED_FIELDS or is_block or value is None or value == []:
                continue
            tokens.append(Token(field, line))
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, ast.AST):
                    tokens += self._tokens(item, _entered(item, scopes), line)
                else:
                    tokens.append(Token(self._word(node, str(item), scopes), line))
        return [*tokens, Token("end", line)]

    def _word(self, node: ast.AST, word: str, scopes: Scopes) -> str | Variable:
        """Read the name of an attribute or of a definition."""
        if isinstance(node, DEFINITIONS) and word in scopes and word not in self.methods:
            return Variable(word, scopes[word])
        is_member = isinstance(node, DEFINITIONS) or (
            isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"
        )
        return Variable(word, is_attribute=True) if is_member and word in self.attributes else word


def _entered(node: ast.AST, outer: Scopes) -> Scopes:
    """Add the variables of a function or a comprehension."""
    if not isinstance(node, Scope):
        return outer
    inner = [each.name for each in ast.iter_child_nodes(node) if isinstance(each, DEFINITIONS)]
    return outer | dict.fromkeys([*bound_in(node), *inner], node)


def _has_no_effect(node: ast.AST) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
            return True
        case ast.Expr(ast.Call(ast.Name("print"))):
            return True
    return False
