"""A place at which edits are made, with all that a rule may want to know of it."""

import ast
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from rlgrade.search.kinds import kind_of
from rlgrade.search.pieces import Piece
from rlgrade.search.terms import Term, Terms
from rlgrade.search.watching import UNKNOWN, Watch, has_a_value

ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.List, ast.ListComp)


class Edit(NamedTuple):
    """Puts `lines` in place of piece.lines[start:stop]."""

    cost: float
    change: str  # In words, for staff.
    piece: Piece
    node: ast.AST  # Its line is the one to look at.
    start: int
    stop: int
    lines: list[str]

    def applied(self) -> list[str]:
        return [*self.piece.lines[: self.start], *self.lines, *self.piece.lines[self.stop :]]


class Site:
    """A statement that ran."""

    def __init__(self, piece: Piece, watch: Watch, terms: Terms, node: ast.stmt) -> None:
        self.piece, self.watch, self.all_terms, self.node = piece, watch, terms, node
        self.start, self.stop = span(node)
        self.lines = piece.lines[self.start : self.stop]
        self.text = self.lines[0].lstrip()  # Of a block, only its first line.
        self.indent = self.lines[0].removesuffix(self.text)

    @cached_property
    def terms(self) -> list[Term]:
        return self.all_terms.within(self.watch.before.get(self.node, {}), self.node)

    @cached_property
    def terms_after(self) -> list[Term]:
        return self.all_terms.within(self.watch.after.get(self.node, {}), self.node)

    @property
    def parent(self) -> ast.AST:
        return self.piece.parents[self.node]

    @cached_property
    def block(self) -> list[ast.stmt]:
        """This statement, among those before and after it."""
        blocks = (value for _, value in ast.iter_fields(self.parent) if isinstance(value, list))
        return next(block for block in blocks if self.node in block)

    def enclosing(self) -> Iterator[ast.AST]:
        node: ast.AST = self.node
        while node in self.piece.parents:
            node = self.piece.parents[node]
            yield node

    @cached_property
    def is_in_a_loop(self) -> bool:
        return any(isinstance(node, ast.For | ast.While) for node in self.enclosing())

    def expressions(self) -> Iterator["Expression"]:
        """Give the statement's own expressions, and none of a statement in its body."""
        waiting = list(ast.iter_child_nodes(self.node))
        for node in waiting:
            if isinstance(node, ast.stmt | ast.pattern):
                continue
            if has_a_value(node) and node not in self.watch.ran:
                continue
            if isinstance(node, ast.expr):
                yield Expression(self, node)
            if not isinstance(node, ast.JoinedStr):
                waiting += ast.iter_child_nodes(node)

    def with_first_line(self, cost: float, change: str, text: str) -> Edit:
        lines = [self.indent + text]
        return Edit(cost, change, self.piece, self.node, self.start, self.start + 1, lines)

    def with_lines(self, cost: float, change: str, lines: list[str]) -> Edit:
        return Edit(cost, change, self.piece, self.node, self.start, self.stop, lines)


class Expression:
    """An expression that ran, or the target of an assignment."""

    def __init__(self, site: Site, node: ast.expr) -> None:
        self.site, self.node, self.piece = site, node, site.piece
        self.parent = site.piece.parents[node]
        self.value = site.watch.value(node)
        self.kind = kind_of(self.value)
        self.is_read = has_a_value(node)
        self.has_raised = self.is_read and self.value is UNKNOWN
        self.text = self.text_of(node)
        line = site.piece.lines[node.lineno - 1].encode()
        self._left = line[: node.col_offset].decode()
        self._right = line[node.end_col_offset :].decode()

    def text_of(self, node: ast.AST) -> str:
        """Write a node so that it can be an operand."""
        is_bare = isinstance(node, ATOMS) or not has_a_value(node)
        return self.piece.text(node) if is_bare else f"({self.piece.text(node)})"

    def value_of(self, node: ast.AST) -> Any:
        return self.site.watch.value(node)

    @property
    def is_called(self) -> bool:
        return isinstance(self.parent, ast.Call) and self.parent.func is self.node

    def becomes(self, cost: float, change: str, text: str) -> Edit:
        line = (
            f"{self._left}({text}){self._right}"
            if self.is_read
            else self._left + text + self._right
        )
        number = self.node.lineno
        return Edit(cost, change, self.piece, self.node, number - 1, number, [line])


def span(statement: ast.stmt) -> tuple[int, int]:
    """Give the slice of a piece's lines that a statement takes up."""
    return statement.lineno - 1, statement.end_lineno or statement.lineno
