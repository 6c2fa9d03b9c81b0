"""What an edit may put into a statement: the variables in scope, and the like."""

import ast
import contextlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

from rlgrade.search.kinds import ARRAYS, SIZED, kind_of
from rlgrade.search.pieces import Piece
from rlgrade.search.watching import Scope, Watch

MAX_FIELDS = 20  # Of one object.


class Term(NamedTuple):
    text: str
    value: Any
    kind: str
    cost: float  # The less likely it is to be what a student left out, the higher.


class Terms:
    """Lists the terms of one piece. `mentioned` has the attributes that any piece reads."""

    def __init__(self, piece: Piece, watch: Watch, mentioned: set[str]) -> None:
        self.piece, self.watch, self.mentioned = piece, watch, mentioned
        self.read = {
            node.id
            for node in ast.walk(piece.tree)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        }

    def within(self, scope: Scope, statement: ast.AST) -> list[Term]:
        """List the terms for a statement, each once, at its lowest cost."""
        variables = list(self._variables(scope))
        found = [*variables, *self._fields(variables), *self._constants()]
        found += [*self._parts_of(found), *self._written(scope, statement)]
        cheapest: dict[str, Term] = {}
        for term in sorted(found, key=lambda term: term.cost):
            cheapest.setdefault(term.text, term)
        return list(cheapest.values())

    def _variables(self, scope: Scope) -> Iterator[Term]:
        """A variable that nothing reads is very often what is missing."""
        for name, value in scope.items():
            if name != "__class__":
                yield _term(name, value, 1 if name in self.read or name == "_" else 0)

    def _fields(self, variables: list[Term]) -> Iterator[Term]:
        for owner in variables:
            for name, value in list(fields_of(owner.value).items())[:MAX_FIELDS]:
                cost = 1.5 if name in self.mentioned else 0.5
                yield _term(f"{owner.text}.{name}", value, cost + (owner.text != "self") / 2)

    def _constants(self) -> Iterator[Term]:
        for name, value in self.piece.namespace.items():
            if not name.startswith("_") and kind_of(value) not in ("function", "object"):
                yield _term(name, value, 2)

    def _parts_of(self, terms: list[Term]) -> Iterator[Term]:
        """Give the length of each container, and its item at each index that is in scope."""
        indices = [term for term in terms if term.kind == "int" and "." not in term.text]
        indices += [term for term in terms if term.kind == "int" and term.text.count(".") == 1]
        for whole in terms:
            if whole.kind not in SIZED:
                continue
            with contextlib.suppress(TypeError):
                yield _term(f"len({whole.text})", len(whole.value), whole.cost / 2 + 1.5)
            for index in indices if whole.kind in ARRAYS | {"sequence", "dict"} else []:
                if _holds(whole.value, index.value):
                    cost = 1.5 * whole.cost + 1.5 + ("." in index.text) / 2
                    yield _term(f"{whole.text}[{index.text}]", whole.value[index.value], cost)

    def _written(self, scope: Scope, statement: Any) -> Iterator[Term]:
        """Give what the piece looks up or calls anywhere, and a comprehension's own variables."""
        for node in ast.walk(self.piece.tree):
            if node not in self.watch.values or callable(value := self.watch.values[node]):
                continue
            is_here = node.lineno == statement.lineno  # type: ignore[attr-defined]
            if isinstance(node, ast.Name) and is_here and not isinstance(value, ModuleType):
                yield _term(node.id, value, 1)
            elif isinstance(node, ast.Subscript | ast.Attribute | ast.Call) and value is not None:
                names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
                if is_here or names & self._locals <= scope.keys():
                    yield _term(self.piece.text(node), value, 3)

    @property
    def _locals(self) -> set[str]:
        function = self.piece.function
        return (
            {*function.__code__.co_varnames, *function.__code__.co_cellvars} if function else set()
        )


def fields_of(value: Any) -> dict[str, Any]:
    """Read an object's own attributes, which runs none of its code."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if kind_of(value) == "object" and not isinstance(value, ModuleType):
        return dict(getattr(value, "__dict__", {}))
    return {}


def _holds(whole: Any, index: int) -> bool:
    if isinstance(whole, dict):
        return index in whole
    return getattr(whole, "ndim", 1) > 0 and 0 <= index < len(whole)


def _term(text: str, value: Any, cost: float) -> Term:
    return Term(text, value, kind_of(value), cost)
