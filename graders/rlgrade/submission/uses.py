"""Which of the graded names a name relies on, read from the source without running it."""

import ast
import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from rlgrade.spec.check import part_of, short
from rlgrade.submission.imports import import_statements, module_at
from rlgrade.submission.source import DEFINITIONS, has_syntax_error, imported_name, parse

Node = tuple[str, str]  # A module, and a name at its top level.
Scope = ast.FunctionDef | ast.Lambda | ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp


def defined(statement: ast.stmt) -> set[str]:
    """Find the names that a top-level statement defines, other than by importing."""
    if isinstance(statement, DEFINITIONS):
        return {statement.name}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return set()


class Uses:
    """The top-level definitions of some files, and which of them each one mentions."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.sources = {module_at(path): files[path] for path in files if path.endswith(".py")}
        self.statements = {module: parse(source) for module, source in self.sources.items()}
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
        return self._follow(self.edges.get((part_of(name), short(name)), set()))

    def needed_by(self, name: str) -> set[Node]:
        """Find a name's own definition, and all that it reaches."""
        return self.reached(name) | {(part_of(name), short(name))}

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
        return {(module, name) for name in _altered(statement) & self.variables[module]}

    def changed_by(self, module: str, statement: ast.stmt) -> set[Node]:
        """Find all that a statement may define or change, also through what it calls."""
        changed = {(module, name) for name in self._written(module, statement)}
        for home, name in self._follow(self.mentioned[statement]) & self.definitions.keys():
            altered, declared = _effects(self.definitions[home, name])
            changed |= {(home, each) for each in (altered & self.variables[home]) | declared}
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
        return {*_bound_at_top(statement), *_stored_into(statement), *filled}

    def _follow(self, start: Iterable[Node]) -> set[Node]:
        found = set(start)
        waiting = list(found)
        while waiting:
            for node in self.edges.get(waiting.pop(), set()) - found:
                found.add(node)
                waiting.append(node)
        return found

    def _read(self, module: str, statements: list[ast.stmt]) -> None:
        modules, starred = {}, []
        for node in import_statements(self.sources[module]):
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
        for statement in statements:
            mentioned = self.mentioned[statement]
            for name, attribute in _mentions(statement):
                mentioned.add((module, name))
                if name in modules:
                    mentioned.add((modules[name], attribute))
                if name not in own:
                    mentioned.update((source, name) for source in starred)
            for name in self._written(module, statement):
                self.edges[module, name] |= mentioned
            for variable, alias_name in _aliases(statement):
                if variable in self.variables[module]:
                    self.edges[module, variable].add((module, alias_name))


def _mentions(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Find the names that code reads, its local ones aside, each with the attribute taken."""
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        yield node.value.id, node.attr
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield node.id, ""
    else:
        local = set(_bound(node)) if isinstance(node, Scope) else set()
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.Global):
                local -= set(child.names)
            yield from (mention for mention in _mentions(child) if mention[0] not in local)


def _bound(node: ast.AST) -> Iterator[str]:
    """Find the names that a scope binds, but not those of the scopes within it."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.arg):
            yield child.arg
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        elif not isinstance(child, Scope):
            yield from _bound(child)


def _bound_at_top(statement: ast.stmt) -> Iterator[str]:
    """Find the names that a statement binds in any way, also inside an `if` or a `try`."""
    yield from _bound(statement)
    for node in ast.walk(statement):
        if isinstance(node, DEFINITIONS):
            yield node.name
        elif isinstance(node, ast.alias):
            yield imported_name(node)


def _root(node: ast.AST) -> str:
    """Return `a` for `a.b[c].d`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _stored_into(statement: ast.stmt) -> set[str]:
    """Find each `a` of `a.b = …` and `a[b] = …`."""
    targets = (
        node for node in ast.walk(statement) if isinstance(node, ast.Attribute | ast.Subscript)
    )
    return {_root(target) for target in targets if isinstance(target.ctx, ast.Store)} - {""}


def _altered(statement: ast.stmt) -> set[str]:
    """Find the names whose contents may change: those stored into, and each `a` of `a.b(…)`.

    Also each `a` of a call `f(a)` whose answer is not used, and so is made for its effect.
    """
    names = _stored_into(statement)
    for node in ast.walk(statement):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            names.add(_root(node.func))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            names.update(map(_root, node.value.args))
    return names


def _aliases(statement: ast.stmt) -> Iterator[tuple[str, str]]:
    """Find each (a, b) of `b = a[…]` and `for b in a` in a script: a change to b changes a."""
    for node in [] if isinstance(statement, DEFINITIONS) else ast.walk(statement):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            yield _root(node.value), node.targets[0].id
        elif isinstance(node, ast.For) and isinstance(node.target, ast.Name):
            yield _root(node.iter), node.target.id


@functools.lru_cache(256)
def _effects(definition: ast.stmt) -> tuple[set[str], set[str]]:
    """Find the names that a call may alter in place, and those that it declares global."""
    declarations = (node for node in ast.walk(definition) if isinstance(node, ast.Global))
    return _altered(definition), {name for node in declarations for name in node.names}
