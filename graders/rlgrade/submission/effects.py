"""What one statement reads, defines and changes, as far as its source tells."""

import ast
import functools
from collections.abc import Iterator

from rlgrade.submission.source import DEFINITIONS, imported_name

Scope = ast.FunctionDef | ast.Lambda | ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp
# A kernel's history has the same statements at each check, so what is found of them is kept.
remembered = functools.lru_cache(8192)


@remembered
def defined(statement: ast.stmt) -> set[str]:
    """Find the names that a top-level statement defines, other than by importing."""
    if isinstance(statement, DEFINITIONS):
        return {statement.name}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return set()


@remembered
def mentions(node: ast.AST) -> set[tuple[str, str]]:
    """Find the names that code reads, its local ones aside, each with the attribute taken."""
    return set(_mentions(node))


def _mentions(node: ast.AST) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        yield node.value.id, node.attr
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield node.id, ""
    else:
        local = set(bound_in(node)) if isinstance(node, Scope) else set()
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.Global):
                local -= set(child.names)
            yield from (mention for mention in _mentions(child) if mention[0] not in local)


@remembered
def read_at_once(statement: ast.stmt) -> set[str]:
    """Find the names that a statement reads as it runs, and not only in its functions' bodies."""
    if not isinstance(statement, DEFINITIONS):
        return {name for name, _ in mentions(statement)}
    heading = (each for each in ast.iter_child_nodes(statement) if each not in statement.body)
    body = statement.body if isinstance(statement, ast.ClassDef) else []
    return {name for each in heading for name, _ in mentions(each)}.union(*map(read_at_once, body))


def bound_in(node: ast.AST) -> Iterator[str]:
    """Find the names that a scope binds, but not those of the scopes within it."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.arg):
            yield child.arg
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        elif not isinstance(child, Scope):
            yield from bound_in(child)


@remembered
def bound_at_top(node: ast.AST) -> set[str]:
    """Find the names that top-level code binds in any way, also inside an `if` or a `try`."""
    return set(_bound_at_top(node))


def _bound_at_top(node: ast.AST) -> Iterator[str]:
    if isinstance(node, DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield imported_name(node)
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _bound_at_top(child)


def root_of(node: ast.AST) -> str:
    """Return `a` for `a.b[c].d`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


@remembered
def stored_into(statement: ast.stmt) -> set[str]:
    """Find each `a` of `a.b = …` and `a[b] = …`."""
    targets = (
        node for node in ast.walk(statement) if isinstance(node, ast.Attribute | ast.Subscript)
    )
    return {root_of(target) for target in targets if isinstance(target.ctx, ast.Store)} - {""}


@remembered
def altered(statement: ast.stmt) -> set[str]:
    """Find the names whose contents may change: those stored into, and each `a` of `a.b(…)`.

    Also each `a` of a call `f(a)` whose answer is not used, and so is made for its effect.
    """
    names = set(stored_into(statement))
    for node in ast.walk(statement):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            names.add(root_of(node.func))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            names.update(map(root_of, node.value.args))
    return names


@remembered
def aliases(statement: ast.stmt) -> list[tuple[str, str]]:
    """Find each (a, b) of `b = a[…]` and `for b in a` in a script: a change to b changes a."""
    pairs = []
    for node in [] if isinstance(statement, DEFINITIONS) else ast.walk(statement):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            pairs.append((root_of(node.value), node.targets[0].id))
        elif isinstance(node, ast.For) and isinstance(node.target, ast.Name):
            pairs.append((root_of(node.iter), node.target.id))
    return pairs


@remembered
def call_effects(definition: ast.stmt) -> tuple[set[str], set[str]]:
    """Find the names that a call may alter in place, and those that it declares global."""
    declarations = (node for node in ast.walk(definition) if isinstance(node, ast.Global))
    return altered(definition), {name for node in declarations for name in node.names}
