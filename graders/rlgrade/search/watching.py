"""Running the unedited code, to learn which of it runs and what each expression holds."""

import ast
from functools import cached_property
from typing import Any

from rlgrade.search.pieces import Piece

WATCH = "_rlgrade_watch"  # The name under which watched code finds the Watch.
UNKNOWN: Any = object()  # The value of an expression that raised.
Scope = dict[str, Any]


class Watch:
    """What was seen of some pieces. A later run adds to what an earlier one has left."""

    def __init__(self) -> None:
        self.nodes: list[ast.AST] = []
        # The nodes that were reached by some failing cases, by a passing one, and by the latest.
        self.failing_runs: list[set[ast.AST]] = []
        self.passing_run: set[ast.AST] = set()
        self.run: set[ast.AST] = set()
        self.values: dict[ast.AST, Any] = {}  # The first of each expression.
        self.before: dict[ast.AST, Scope] = {}  # The variables at the start of each statement.
        self.after: dict[ast.AST, Scope] = {}

    def watched(self, piece: Piece) -> list[str]:
        """Rewrite a piece so that it reports here."""
        twin = ast.parse("\n".join(piece.lines)).body[0]
        numbers = {node: len(self.nodes) + place for place, node in enumerate(ast.walk(twin))}
        self.nodes += ast.walk(piece.tree)
        rewritten = _Reporting(numbers).generic_visit(twin)
        return [line for line in ast.unparse(rewritten).split("\n") if line]

    def ever_ran(self, node: ast.AST) -> bool:
        return any(node in run for run in self.failing_runs)

    def always_ran(self, node: ast.AST) -> bool:
        return all(node in run for run in self.failing_runs)

    @cached_property
    def mentioned(self) -> set[str]:
        """The variables and attributes that any piece reads."""
        read = [node for node in self.nodes if has_a_value(node)]
        return {getattr(node, "attr", getattr(node, "id", "")) for node in read}

    def value(self, node: ast.AST) -> Any:
        return self.values.get(node, UNKNOWN)

    def start(self, number: int) -> int:
        self.run.add(self.nodes[number])
        return number

    def end(self, number: int, value: Any) -> Any:
        self.values.setdefault(self.nodes[number], value)
        return value

    def enter(self, number: int, variables: Scope) -> None:
        self.run.add(self.nodes[number])
        self.before.setdefault(self.nodes[number], {}).update(variables)

    def leave(self, number: int, variables: Scope) -> None:
        self.after[self.nodes[number]] = dict(variables)


class _Reporting(ast.NodeTransformer):
    def __init__(self, numbers: dict[ast.AST, int]) -> None:
        self.numbers = numbers
        self.statement = 0

    def visit(self, node: ast.AST) -> Any:
        number = self.numbers[node]
        if isinstance(node, ast.pattern):
            return node
        if isinstance(node, ast.stmt):
            self.statement = number
        if not isinstance(node, ast.JoinedStr):
            self.generic_visit(node)
        if isinstance(node, ast.comprehension):  # Its variables count as its statement's.
            node.ifs.insert(0, _code(f"not {WATCH}.enter({self.statement}, locals())"))
        if isinstance(node, ast.stmt):
            enter, leave = (
                ast.Expr(_code(f"{WATCH}.{event}({number}, locals())"))
                for event in ("enter", "leave")
            )
            return [enter, node, leave]
        if has_a_value(node):
            start = _code(f"{WATCH}.start({number})")
            return ast.Call(_code(f"{WATCH}.end"), [start, node], [])  # type: ignore[list-item]
        return node


def has_a_value(node: ast.AST) -> bool:
    """Say whether a node could stand alone as an expression, as `x[1:]` can and its `1:` cannot."""
    if isinstance(node, ast.Slice | ast.Starred) or not isinstance(node, ast.expr):
        return False
    if isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts):
        return False
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def _code(text: str) -> ast.expr:
    """Stand for some text in a tree that will only be written out."""
    return ast.Name(text, ast.Load())
