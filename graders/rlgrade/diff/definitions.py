"""The definitions that make up a name, in the submission and in the reference."""

import ast
from dataclasses import dataclass

from rlgrade.spec.check import part_of, short
from rlgrade.submission.effects import bound_at_top, defined, stored_into
from rlgrade.submission.imports import module_at
from rlgrade.submission.source import DEFINITIONS, is_import, is_main_block
from rlgrade.submission.uses import Uses

FileLine = tuple[str, int]  # A path among a submission's files, and a line of that file.


@dataclass(frozen=True)
class Definition:
    name: str
    path: str
    node: ast.stmt


Pair = tuple[Definition | None, Definition | None]  # The student's, and the reference's.


def definitions_of(
    name: str, files: dict[str, bytes], uses: Uses, graded: list[str]
) -> list[Definition]:
    """List a name's own definition, then its helpers and base classes, but no other graded name."""
    paths = {module_at(path): path for path in files if path.endswith(".py")}
    start = part_of(name), short(name)
    reached = [start]
    for node in reached:  # It grows as the loop goes on.
        for other in sorted(uses.edges.get(node, ())):
            if other not in reached and ".".join(other) not in graded:
                reached.append(other)
    found: dict[ast.stmt, Definition] = {}
    for module, wanted in reached:
        for statement in [] if uses.is_lost(module) else uses.statements[module]:
            if wanted in _set_by(statement):
                found.setdefault(statement, Definition(wanted, paths[module], statement))
    return list(found.values())


def _set_by(statement: ast.stmt) -> set[str]:
    """Find what a statement defines or fills, such as the A of `A.method = function`."""
    if isinstance(statement, DEFINITIONS):
        return defined(statement)
    if is_import(statement) or is_main_block(statement):
        return set()
    return bound_at_top(statement) | stored_into(statement)


def paired(ours: list[Definition], theirs: list[Definition]) -> list[Pair]:
    """Pair definitions by name, and then those that are the last of their kind on each side."""
    latest = {each.name: each for each in reversed(ours)}
    # Of a function or a class that is written twice, the later one counts.
    latest |= {each.name: each for each in ours if isinstance(each.node, DEFINITIONS)}
    partners: dict[Definition, Definition] = {}
    for each in theirs:
        if each.name in latest:
            partners.setdefault(latest[each.name], each)
    for kind in (ast.ClassDef, ast.FunctionDef, ast.Assign | ast.AnnAssign):
        left = [each for each in ours if isinstance(each.node, kind) and each not in partners]
        right = [e for e in theirs if isinstance(e.node, kind) and e not in partners.values()]
        if len(left) == len(right) == 1:
            partners[left[0]] = right[0]
    pairs: list[Pair] = [(each, partners.get(each)) for each in ours]
    return pairs + [(None, each) for each in theirs if each not in partners.values()]
