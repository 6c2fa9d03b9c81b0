"""Automatic mutants of the reference: operators, constants, comparisons, dropped statements."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import tomli

from rlgrade.spec.check import part_of, short
from rlgrade.checks import NAMES
from rlgrade.common.locations import REFERENCE
from rlgrade.result.patching import reference_uses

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


@dataclass(frozen=True)
class Mutant:
    id: str  # Such as "rollouts.utility: total = 0.0 -> total = 1.0".
    names: tuple[str, ...]  # Those that it can make wrong.
    source: str


def equivalents() -> dict[str, str]:
    """Read which mutants are still right under the contract, and why."""
    text = (REFERENCE / "mistakes" / "equivalent.toml").read_text("utf-8-sig")
    return {id: group["reason"] for group in tomli.loads(text)["group"] for id in group["mutants"]}


def mutants(part: str) -> Iterator[Mutant]:
    """Make every mutant of one part."""
    tree = ast.parse((REFERENCE / f"{part}.py").read_bytes())
    seen: Counter[str] = Counter()
    for top in tree.body:
        if not isinstance(top, ast.FunctionDef | ast.ClassDef):
            continue
        own = [name for name in NAMES if part_of(name) == part]
        names = [name for name in own if short(name) == top.name]
        names = names or [
            name for name in own if (part, top.name) in reference_uses().reached(name)
        ]
        for holder, key, statement in list(_places(top, top)):
            old = holder[key]
            before = _headline(statement, old)
            for new in _changes(old):
                holder[key] = new
                label = (
                    f"{part}.{top.name}: {before} -> "
                    f"{_headline(new if statement is old else statement, new)}"
                )
                seen[label] += 1
                label += f" (#{seen[label]})" * (seen[label] > 1)
                yield Mutant(label, tuple(names), ast.unparse(ast.fix_missing_locations(tree)))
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
        yield ast.Constant(
            node.value - 1 if isinstance(node.value, int) or not node.value else node.value / 2
        )
    if isinstance(node, ast.Call):
        field = "attr" if isinstance(node.func, ast.Attribute) else "id"
        if getattr(node.func, field, "") in OTHER_CALL:
            changed = copy.deepcopy(node)
            setattr(changed.func, field, OTHER_CALL[getattr(node.func, field)])
            yield changed
