"""Which of the graded names a name relies on, read from the source without running it."""

import ast
import functools
from collections import defaultdict
from collections.abc import Iterable

from rlgrade.common.graphs import follow
from rlgrade.spec.check import part_of, short
from rlgrade.submission.effects import (
    aliases,
    altered,
    bound_at_top,
    call_effects,
    defined,
    mentions,
    read_at_once,
    stored_into,
)
from rlgrade.submission.imports import imports_in, module_at
from rlgrade.submission.source import DEFINITIONS, has_syntax_error, parse

Node = tuple[str, str]  # A module, and a name at its top level.


def node_of(name: str) -> Node:
    return part_of(name), short(name)


class Uses:
    """The top-level definitions of some files, and which of them each one mentions."""

    def __init__(
        self, files: dict[str, bytes], parsed: dict[str, list[ast.stmt]] | None = None
    ) -> None:
        """Read the files, and any modules that have been `parsed` already and have no file."""
        self.sources = {module_at(path): files[path] for path in files if path.endswith(".py")}
        self.statements = {module: parse(source) for module, source in self.sources.items()}
        self.statements |= parsed or {}
        self.edges: dict[Node, set[Node]] = defaultdict(set)
        self.mentioned: dict[ast.stmt, set[Node]] = defaultdict(set)
        # For each module, the variables that may hold something that can be changed in place.
        self.variables: dict[str, set[str]] = defaultdict(set)
        for module, statements in self.statements.items():
            try:
                self._read(module, statements)
            except RecursionError:  # Nested too deeply to be anybody's solution.
                continue

    def reached(self, name: str) -> set[Node]:
        """Find every definition that a name mentions, directly or not."""
        return self.follow(self.edges.get(node_of(name), set()))

    def needed_by(self, name: str) -> set[Node]:
        """Find a name's own definition, and all that it reaches."""
        return self.reached(name) | {node_of(name)}

    def helpers(self, name: str, graded: Iterable[str]) -> set[Node]:
        """Find the submission's own functions and constants that a name uses without another."""
        stops = set(map(node_of, graded))
        found = follow([node_of(name)], lambda node: self.edges.get(node, set()) - stops)
        return (found - stops) & self._defined

    @functools.cached_property
    def _defined(self) -> set[Node]:
        return {
            (module, name)
            for module, statements in self.statements.items()
            for statement in statements
            if isinstance(statement, (*DEFINITIONS, ast.Assign, ast.AnnAssign))
            for name in defined(statement)
        }

    def among(self, name: str, names: list[str]) -> list[str]:
        """List those of `names` that a name relies on."""
        reached = {".".join(node) for node in self.reached(name)}
        return [other for other in names if other in reached and other != name]

    def is_lost(self, module: str) -> bool:
        """Say whether a module's file is missing, or has a syntax error."""
        return module not in self.sources or has_syntax_error(self.sources[module])

    def filled_by(self, module: str, statement: ast.stmt) -> set[Node]:
        """Find the variables whose contents a statement itself may change."""
        if isinstance(statement, DEFINITIONS):
            return set()
        return {(module, name) for name in altered(statement) & self.variables[module]}

    def changed_by(self, module: str, statement: ast.stmt) -> set[Node]:
        """Find all that a statement may define or change, also through what it calls."""
        changed = {(module, name) for name in self._written(module, statement)}
        for home, name in self.follow(self.mentioned[statement]) & self.definitions.keys():
            filled, declared = call_effects(self.definitions[home, name])
            changed |= {(home, each) for each in (filled & self.variables[home]) | declared}
        return changed

    @functools.cached_property
    def definitions(self) -> dict[Node, ast.stmt]:
        """Every top-level function and class."""
        return {
            (module, statement.name): statement
            for module, statements in self.statements.items()
            for statement in statements
            if isinstance(statement, DEFINITIONS)
        }

    def _written(self, module: str, statement: ast.stmt) -> set[str]:
        if isinstance(statement, DEFINITIONS):
            return {statement.name}
        filled = {name for _, name in self.filled_by(module, statement)}
        return {*bound_at_top(statement), *stored_into(statement), *filled}

    def follow(self, start: Iterable[Node]) -> set[Node]:
        """Find these definitions, and all that they mention, directly or not."""
        return follow(start, lambda node: self.edges.get(node, set()))

    def _read(self, module: str, statements: list[ast.stmt]) -> None:
        modules, starred = {}, []
        for node in (each for statement in statements for each in imports_in(statement)):
            for alias in node.names:
                local = alias.asname or alias.name
                if not isinstance(node, ast.ImportFrom):
                    modules[local] = alias.name
                elif alias.name == "*":
                    starred.append(node.module or "")
                else:
                    self.edges[module, local].add((node.module or "", alias.name))
                    modules[local] = f"{node.module}.{alias.name}"
        own = {name for statement in statements for name in defined(statement)}
        for statement in statements:
            if isinstance(statement, ast.Assign | ast.AnnAssign):
                if not isinstance(statement.value, ast.Constant):
                    self.variables[module] |= defined(statement)
        last_definitions: dict[str, ast.stmt] = {}
        for place, statement in enumerate(statements):
            if isinstance(statement, DEFINITIONS):
                if earlier := last_definitions.get(statement.name):
                    self._replace_definition(module, earlier, statements[: place + 1])
                last_definitions[statement.name] = statement
            mentioned = self.mentioned[statement]
            for name, attribute in mentions(statement):
                mentioned.add((module, name))
                if name in modules:
                    mentioned.add((modules[name], attribute))
                if name not in own:
                    mentioned.update((source, name) for source in starred)
            for name in self._written(module, statement):
                self.edges[module, name] |= mentioned
            for variable, alias_name in aliases(statement):
                if variable in self.variables[module]:
                    self.edges[module, variable].add((module, alias_name))

    def _replace_definition(self, module: str, earlier: ast.stmt, so_far: list[ast.stmt]) -> None:
        """Drop what a name's `earlier` definition mentions, but not for what was made of it."""
        (node,) = {(module, name) for name in defined(earlier)}
        heirs = [
            (module, name)
            for statement in so_far
            if node in self.follow((module, read) for read in read_at_once(statement))
            for name in self._written(module, statement)
        ]
        self.edges[node] -= self.mentioned[earlier]
        for heir in heirs:
            self.edges[heir] |= self.mentioned[earlier]
