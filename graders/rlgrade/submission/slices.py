"""Which of a notebook's statements some names need. The others are never run."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable

from rlgrade.common.graphs import follow
from rlgrade.submission.cells import Statement
from rlgrade.submission.effects import (
    bound_at_top,
    defined,
    mentions,
    remembered,
    root_of,
    stored_into,
)
from rlgrade.submission.imports import imports_in
from rlgrade.submission.source import DEFINITIONS, IMPORTS, imported_name, is_star_import
from rlgrade.submission.uses import Uses

CELLS = "the cells"  # As a module, under a name that none can have.
SCRIPTS = (ast.For, ast.While, ast.With)


class Flow:
    """What each statement reads and writes, in a notebook's one namespace."""

    def __init__(
        self, statements: list[Statement], parts: Collection[str], graded: set[str]
    ) -> None:
        self.statements, self.parts, self.graded = statements, parts, graded
        nodes = [statement.node for statement in statements]
        self.uses = Uses({}, {CELLS: nodes})
        others = [node for node in nodes if not isinstance(node, DEFINITIONS)]
        self.imported = {
            imported_name(alias)
            for node in others
            for each in imports_in(node)
            for alias in each.names
        }
        self.functions = {name for _, name in self.uses.definitions}  # Classes too.
        self.fixed = self.functions | self.imported | set(dir(builtins))  # All but the variables.
        self.reached: dict[str, set[str]] = {}
        self.writes = {statement: self._writes(statement.node) for statement in statements}
        self._keep_stray_methods()
        self._forget_experiments()
        self.writers: dict[str, list[Statement]] = defaultdict(list)
        for statement, names in self.writes.items():
            for name in names:
                self.writers[name].append(statement)

    def _writes(self, node: ast.stmt) -> set[str]:
        if isinstance(node, DEFINITIONS):
            return {node.name} | _decorated_onto(node)
        names = {name for module, name in self.uses.changed_by(CELLS, node) if module == CELLS}
        # A function whose name a result has taken is still not changed by `print(total)`.
        names -= self.functions - bound_at_top(node) - stored_into(node)
        if isinstance(node, SCRIPTS):  # A loop's `sum = 0` is not meant for the functions.
            names -= (bound_at_top(node) & self.fixed) - stored_into(node)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            function, first = node.value.func, next(iter(node.value.args), node)
            if getattr(function, "id", "") == "setattr":
                names.add(root_of(first))
            elif getattr(function, "attr", "").startswith("set"):  # Such as np.seterr(…).
                names |= {root_of(function)} & self.imported
        return names

    def _keep_stray_methods(self) -> None:
        """Keep a method that has lost its indent with its class, so that a cause can name it."""
        mentioned = {name for statement in self.statements for name in self.reads(statement)}
        for above, statement in zip(self.statements, self.statements[1:], strict=False):
            match above.node, statement.node:
                case ast.ClassDef(owner), ast.FunctionDef(name, ast.arguments(args=[first, *_])):
                    is_stray = first.arg == "self" and name not in mentioned | self.graded
                    if is_stray and above.label == statement.label:
                        self.writes[statement] = {owner}

    def _forget_experiments(self) -> None:
        """Leave out what an experiment does to a variable that the code under trial uses.

        A function that logs to `history` has no need of the training loop that fills it, nor of
        `history = np.array(history)` after that. The function must have worked before either.
        """
        behind: dict[str, set[str]] = {}  # For a variable, the graded names that had a part in it.
        for statement in self.statements:
            node, names = statement.node, self.writes[statement] - self.fixed
            if not names or isinstance(node, DEFINITIONS):
                continue
            used = set().union(*map(self._through_definitions, self.reads(statement)))
            tried = used & self.graded if _calls(node) else set()
            tried = tried.union(*(behind.get(name, ()) for name in used))
            under_trial = set().union(*map(self._through_definitions, tried))
            self.writes[statement] -= names & under_trial & behind.keys()
            for name in names:
                behind[name] = tried if name in defined(node) else tried | behind.get(name, set())

    def _through_definitions(self, name: str) -> set[str]:
        """Find a name, the definitions that it reaches, and the variables that they read."""
        if name not in self.reached:
            self.reached[name] = follow([name], self._mentioned_in_definition)
        return self.reached[name]

    def _mentioned_in_definition(self, name: str) -> set[str]:
        definition = self.uses.definitions.get((CELLS, name))
        return {each for _, each in self.uses.mentioned[definition]} if definition else set()

    def reads(self, statement: Statement) -> set[str]:
        own = {name for module, name in self.uses.mentioned[statement.node] if module == CELLS}
        return own | {name for _, name in self.asked_of_parts(statement)}

    def asked_of_parts(self, statement: Statement) -> set[tuple[str, str]]:
        """Find each (part, name) of `part.name` and of `from part import name`."""
        asked = set(self.uses.mentioned[statement.node])
        for each in imports_in(statement.node):
            if isinstance(each, ast.ImportFrom):
                asked |= {(each.module or "", alias.name) for alias in each.names}
        return {(module, name) for module, name in asked if module in self.parts and name}

    def needed_by(self, names: Iterable[str], without: Collection[str] = ()) -> list[Statement]:
        """List what writes these names, and what that needs in turn, in the notebook's order."""
        found = {statement for statement in self.statements if _affects_all(statement.node)}
        waiting = [*names, *(name for statement in found for name in self.reads(statement))]
        seen = set(without)
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                for statement in self.writers.get(name, []):
                    found.add(statement)
                    waiting += self.reads(statement) | self.writes[statement]
        return [statement for statement in self.statements if statement in found]

    def narrowed_to(self, names: Iterable[str], without: Collection[str]) -> "Flow":
        """Keep only what these names need.

        That is read anew, since what a statement writes depends on which others there are.
        """
        kept = self._without_replaced(self.needed_by(names, without))
        return self if kept == self.statements else Flow(kept, self.parts, self.graded)

    def _without_replaced(self, statements: list[Statement]) -> list[Statement]:
        """Drop each definition that a later one replaces before anything has made use of it."""
        kept, replaced = [], set[str]()
        for statement in reversed(statements):
            node = statement.node
            if self.writes[statement] and self.writes[statement] <= replaced:
                continue
            kept.append(statement)
            if isinstance(node, DEFINITIONS):
                replaced = (replaced | defined(node)) - _read_when_defined(node)
            else:
                replaced -= {name for _, name in self.uses.follow(self.uses.mentioned[node])}
        return kept[::-1]

    def is_set_up(self, statement: Statement) -> bool:
        """Say whether a statement imports a library or sets one, so that any file may repeat it."""
        return _affects_all(statement.node) or bool(self.writes[statement] & self.imported)


def without_repeated_imports(statements: Iterable[Statement]) -> list[Statement]:
    """Drop each import that changes nothing. In a kernel, every rerun of a cell adds some."""
    kept = []
    bound_by: dict[str, bytes] = {}  # For each name, the statement that last gave it a value.
    for statement in statements:
        node, names = statement.node, bound_at_top(statement.node)
        if is_star_import(node):
            bound_by.clear()
        if not isinstance(node, IMPORTS) or any(bound_by.get(n) != statement.code for n in names):
            kept.append(statement)
        bound_by |= dict.fromkeys(names, statement.code)
    return kept


@remembered
def _affects_all(node: ast.stmt) -> bool:
    if isinstance(node, IMPORTS):
        return is_star_import(node) or getattr(node, "module", "") == "__future__"
    words = (word for mention in mentions(node) for word in mention)
    return isinstance(node, ast.Expr) and "setrecursionlimit" in words


@remembered
def _calls(node: ast.stmt) -> bool:
    return any(isinstance(each, ast.Call) for each in ast.walk(node))


def _decorated_onto(definition: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> set[str]:
    """Find each `A` of `@add_to(A)`, by which notebooks write a class over several cells."""
    calls = [each for each in definition.decorator_list if isinstance(each, ast.Call)]
    return {each.id for call in calls for each in call.args if isinstance(each, ast.Name)}


def _read_when_defined(node: ast.AST) -> set[str]:
    """Find the names that a definition reads outside the bodies of its functions."""
    if isinstance(node, ast.Name):
        return {node.id}
    children: list[ast.AST] = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.FunctionDef):
        children = [*node.decorator_list, *node.args.defaults, *filter(None, node.args.kw_defaults)]
    return set().union(*map(_read_when_defined, children))
