"""A place at which edits are made, with all that a rule may want to know of it."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from rlgrade.search.kinds import kind_of
from rlgrade.search.pieces import Piece
from rlgrade.search.terms import Term, Terms
from rlgrade.search.watching import UNKNOWN, Watch, has_a_value

Found = TypeVar("Found")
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

    @property
    def line(self) -> int:
        return self.piece.line_of[self.node]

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
        self._remembered: dict[Any, Any] = {}

    def remembered(self, finder: Callable[["Site"], Iterable[Found]]) -> list[Found]:
        """Ask a finder only once, however many of the statement's expressions need it."""
        if finder not in self._remembered:
            self._remembered[finder] = list(finder(self))
        return self._remembered[finder]

    @cached_property
    def terms(self) -> list[Term]:
        return self.all_terms.within(self.watch.before.get(self.node, {}))

    @cached_property
    def terms_after(self) -> list[Term]:
        return self.all_terms.within(self.watch.after.get(self.node, {}))

    def terms_of(self, *kinds: str) -> list[Term]:
        return [term for term in self.terms if term.kind in kinds]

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

    def expressions(self) -> list["Expression"]:
        """Give the statement's own expressions, and none of a statement in its body."""
        found: list[Expression] = []
        waiting = list(ast.iter_child_nodes(self.node))
        for node in waiting:
            if isinstance(node, ast.stmt | ast.pattern):
                continue
            if has_a_value(node) and not self.watch.always_ran(node):
                continue
            if isinstance(node, ast.expr):
                found.append(Expression(self, node))
            if not isinstance(node, ast.JoinedStr):
                waiting += ast.iter_child_nodes(node)
        for each in found:
            same = [other.node for other in found if other.text == each.text]
            if same[0] is each.node:
                each.twins = same[1:]
        return found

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
        self.is_a_call = isinstance(node, ast.Call)
        self.text = self.text_of(node)
        self.twins: list[ast.expr] = []  # The others of its line that read the same.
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

    @property
    def is_a_condition(self) -> bool:
        return getattr(self.parent, "test", None) is self.node

    def is_under(self, *operators: type) -> bool:
        return isinstance(self.parent, ast.BinOp) and isinstance(self.parent.op, operators)

    def followed_by(self, cost: float, addition: str) -> Edit:
        return self.becomes(cost, f"`x {addition}` for `x`", f"{self.text} {addition}")

    def becomes(self, cost: float, change: str, text: str) -> Edit:
        line = self._left + (f"({text})" if self.is_read else text) + self._right
        number = self.node.lineno
        return Edit(cost, change, self.piece, self.node, number - 1, number, [line])

    def with_its_twins(self, edit: Edit) -> Edit:
        """Make an edit of this expression wherever its line has the same."""
        new = edit.lines[0].removeprefix(self._left).removesuffix(self._right).encode()
        line = self.piece.lines[edit.start].encode()
        for node in sorted([self.node, *self.twins], key=lambda node: -node.col_offset):
            line = line[: node.col_offset] + new + line[node.end_col_offset :]
        return edit._replace(cost=edit.cost + 0.75, lines=[line.decode()])


def span(statement: ast.stmt) -> tuple[int, int]:
    """Give the slice of a piece's lines that a statement takes up."""
    return statement.lineno - 1, statement.end_lineno or statement.lineno
