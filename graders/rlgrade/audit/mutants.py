"""Automatic mutants of the reference: operators, constants, comparisons, dropped statements."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rlgrade.audit.trying import Variant
from rlgrade.author.outline import cut_part
from rlgrade.author.recipes import reference_source
from rlgrade.result.patching import reference_uses
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of

SWAPS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
OTHER_CALL = {"max": "min", "argmax": "argmin", "sum": "mean", "mean": "sum", "zeros": "ones"}
DROPPED = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Return, ast.Break, ast.Continue)


def mutants(assignment: Assignment, part: str) -> Iterator[Variant]:
    """Make every mutant of one part, but none of a helper or a method that students are given.

    An id is such as "sums.total: result = 0.0 -> result = 1.0".
    """
    manifest = assignment.manifest
    tree = ast.parse(reference_source(manifest, part))
    given = cut_part(manifest, part, assignment.outline.checks).given
    seen: Counter[str] = Counter()
    for top in tree.body:
        if not isinstance(top, ast.FunctionDef | ast.ClassDef) or top.name in given:
            continue
        names = _names_that_test(assignment, part, top.name)
        given_methods = [
            node for node in top.body if f"{top.name}.{getattr(node, 'name', '')}" in given
        ]
        for change in _mutate(top, given_methods) if names else []:
            id = f"{part}.{top.name}: {change}"
            seen[id] += 1
            if seen[id] > 1:
                id += f" (#{seen[id]})"
            yield Variant(id, names, ast.unparse(ast.fix_missing_locations(tree)))


def _names_that_test(assignment: Assignment, part: str, definition: str) -> tuple[str, ...]:
    """Return a graded name itself or, for a helper, the part's names that rely on it."""
    if f"{part}.{definition}" in assignment.names:
        return (f"{part}.{definition}",)
    uses = reference_uses(assignment)
    own = [name for name in assignment.names if part_of(name) == part]
    return tuple(name for name in own if (part, definition) in uses.reached(name))


def _mutate(top: ast.AST, spared: list[ast.stmt]) -> Iterator[str]:
    """Make each change in place, yield it in words, and undo it."""
    untouched = {node for method in spared for node in ast.walk(method)}
    for holder, key, statement in list(_places(top, top)):
        if statement in untouched:
            continue
        old = holder[key]
        before = _headline(statement, old)
        for new in _changes(old):
            holder[key] = new
            yield f"{before} -> {_headline(new if statement is old else statement, new)}"
        holder[key] = old


def _places(node: ast.AST, statement: ast.AST) -> Iterator[tuple[Any, Any, ast.AST]]:
    """Find each node below this one, as holder[key], with the statement that it is part of."""
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns"):
            continue
        children = enumerate(value) if isinstance(value, list) else [(field, value)]
        for key, child in children:
            is_docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
            if isinstance(child, ast.AST) and not is_docstring:
                within = child if isinstance(child, ast.stmt) else statement
                yield (value if isinstance(value, list) else vars(node)), key, within
                yield from _places(child, within)


def _headline(statement: ast.AST, node: ast.AST) -> str:
    if isinstance(statement, ast.FunctionDef):
        return f"default {ast.unparse(node)}"
    return ast.unparse(ast.fix_missing_locations(statement)).partition("\n")[0]


def _changes(node: Any) -> Iterator[ast.AST]:
    yield from (kind() for kind in SWAPS.get(type(node), []))
    if isinstance(node, DROPPED):
        yield ast.Pass()
    if isinstance(node, ast.AugAssign):
        yield ast.Assign([node.target], node.value)
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield ast.Constant(not node.value)
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield ast.Constant(node.value + 1)
        can_halve = isinstance(node.value, float) and node.value != 0
        yield ast.Constant(node.value / 2 if can_halve else node.value - 1)
    if isinstance(node, ast.Call):
        field = "attr" if isinstance(node.func, ast.Attribute) else "id"
        if getattr(node.func, field, "") in OTHER_CALL:
            changed = copy.deepcopy(node)
            setattr(changed.func, field, OTHER_CALL[getattr(node.func, field)])
            yield changed
