"""What an edit may put into a statement: the variables in scope, and what can be made of them."""

import ast
import itertools
import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from rlgrade.search.kinds import ARRAYS, SIZED, kind_of, shape_of
from rlgrade.search.pieces import Piece
from rlgrade.search.watching import UNKNOWN, Scope, Watch

WORD = re.compile(r"\w+")
MAX_FIELDS = 20  # Of one object.
MAX_TERMS = 50  # For one statement.
CONSTANT_COST, WRITTEN_COST = 2, 2.5


class Term(NamedTuple):
    text: str
    value: Any
    kind: str
    cost: float  # The less likely it is to be what a student left out, the higher.

    @property
    def last_name(self) -> str:
        return self.text.rpartition(".")[2]


class Terms:
    """Lists the terms of one piece."""

    def __init__(self, piece: Piece, watch: Watch) -> None:
        self.piece, self.watch = piece, watch
        nodes = list(ast.walk(piece.tree))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        self.unread = {name for name, count in piece.reads.items() if not count}
        self.assigned = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        self.indices = {piece.text(node.slice) for node in nodes if isinstance(node, ast.Subscript)}
        # What the piece looks up or calls, each with the variables that it needs.
        self.written = [
            (_term(piece.text(node), watch.value(node), WRITTEN_COST), self._needs(node))
            for node in nodes
            if isinstance(node, ast.Subscript | ast.Attribute | ast.Call)
            and kind_of(watch.value(node)) not in ("function", "none", "unknown")
        ]
        self.written += [
            (_term(piece.text(node.target), 0.5, 1), self._needs(node.target))
            for node in nodes
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Subscript)
        ]

    def within(self, scope: Scope) -> list[Term]:
        """List the terms that these variables give, each once, the cheapest first."""
        variables = list(self._variables(scope))
        named = [*variables, *self._fields(variables), *self._constants()]
        written = [term for term, needs in self.written if needs <= scope.keys()]
        found = list(map(self._favoured, [*named, *_sizes(named), *self._items(named), *written]))
        cheapest: dict[str, Term] = {}
        for term in sorted(found, key=lambda term: term.cost):
            cheapest.setdefault(term.text, term)
        return list(cheapest.values())[:MAX_TERMS]

    def _favoured(self, term: Term) -> Term:
        """A variable that nothing reads is very often what is missing."""
        is_unread = self.unread and not self.unread.isdisjoint(WORD.findall(term.text))
        return term._replace(cost=term.cost - 2.25) if is_unread else term

    def _needs(self, node: ast.AST) -> set[str]:
        return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} & self.assigned

    def _variables(self, scope: Scope) -> Iterator[Term]:
        for name, value in scope.items():
            if name.isidentifier() and name != "__class__":
                yield _term(name, value, 1)

    def _fields(self, variables: list[Term]) -> Iterator[Term]:
        for owner in variables:
            for name, value in list(fields_of(owner.value).items())[:MAX_FIELDS]:
                cost = 1.5 if name in self.watch.mentioned else 1
                yield _term(f"{owner.text}.{name}", value, cost - (owner.text == "self") / 2)

    def _constants(self) -> Iterator[Term]:
        for name, value in self.piece.namespace.items():
            if not name.startswith("_") and kind_of(value) not in ("function", "object"):
                yield _term(name, value, CONSTANT_COST)

    def _items(self, terms: list[Term]) -> Iterator[Term]:
        """Look each container up at each index, or pair of them, that is in scope."""
        keys = [(term.text, term.value) for term in terms if _may_be_an_index(term)]
        ints = [(text, value) for text, value in keys if kind_of(value) == "int"]
        keys += [(f"{a}, {b}", (i, j)) for (a, i), (b, j) in itertools.permutations(ints[:6], 2)]
        for whole, (text, key) in itertools.product(terms, keys):
            if (item := _item(whole, key)) is not UNKNOWN:
                is_in_use = text in self.indices or f"({text})" in self.indices
                cost = whole.cost + (0.75 if is_in_use else 2 + text.count(","))
                yield _term(f"{whole.text}[{text}]", item, cost)


def fields_of(value: Any) -> dict[str, Any]:
    """Read an object's own attributes, which runs none of its code."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    if kind_of(value) == "object" and not isinstance(value, ModuleType):
        return dict(getattr(value, "__dict__", {}))
    return {}


def _sizes(terms: list[Term]) -> Iterator[Term]:
    for term in terms:
        if term.kind in SIZED - ARRAYS or shape_of(term.value):
            yield _term(f"len({term.text})", len(term.value), term.cost / 2 + 1.5)
        if term.kind == "array" and term.value.ndim == 1 and term.value.dtype.kind == "f":
            yield _term(f"{term.text}.sum()", 0.5, term.cost + 1.25)


def _may_be_an_index(term: Term) -> bool:
    if term.kind == "array":
        return bool(term.value.ndim == 1 and term.value.dtype.kind == "i")
    if isinstance(term.value, list):
        return bool(term.value) and all(kind_of(item) == "int" for item in term.value)
    return term.kind in ("int", "text")


def _item(whole: Term, key: Any) -> Any:
    """Look an item up without changing a container, as a `defaultdict` would."""
    try:
        if whole.kind == "dict":
            return dict.get(whole.value, key, UNKNOWN)
        if whole.kind in ARRAYS | {"sequence", "text"} and not fields_of(whole.value):
            is_a_list = isinstance(key, list | np.ndarray) and whole.kind not in ARRAYS
            return UNKNOWN if is_a_list or isinstance(key, str) else whole.value[key]
    except (IndexError, TypeError):
        pass
    return UNKNOWN


def _term(text: str, value: Any, cost: float) -> Term:
    return Term(text, value, kind_of(value), cost)
