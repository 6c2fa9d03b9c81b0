"""Telling a student's work from the stubs that were handed out."""

import ast
import functools
from collections.abc import Hashable

from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of, short
from rlgrade.submission.effects import bound_at_top, defined, remembered
from rlgrade.submission.locating import Function, body_of, function_at, name_at, statements_at
from rlgrade.submission.source import DEFINITIONS, is_star_import, parse


class Stubs:
    """What an assignment's stubs define."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        stubs = {part: parse(stub.encode()) for part, stub in assignment.outline.stubs.items()}
        self.graded = {
            part: {short(name) for name in assignment.names if part_of(name) == part}
            for part in assignment.parts
        }
        # A skipped name is no sign of work: a handout may hold its solution.
        self.assigned = {
            part: {name for name in names if f"{part}.{name}" not in assignment.outline.skipped}
            for part, names in self.graded.items()
        }
        self.all_graded = set(map(short, assignment.names))
        self.defined = {part: set().union(*map(defined, stubs[part])) for part in stubs}
        self.unwritten = {
            _skeleton(statement)
            for statements in stubs.values()
            for statement in statements
            if isinstance(statement, DEFINITIONS) and _raises_not_implemented(statement)
        }
        self.unwritten_functions = {
            _skeleton(node)
            for statements in stubs.values()
            for statement in statements
            for node in ast.walk(statement)
            if isinstance(node, Function) and _raises_not_implemented(node)
        }

    def stub_at(self, source: bytes, line: int) -> str:
        """Name the stub that raises on this line. A class is named whole if all of it is one."""
        around, function = statements_at(source, line), function_at(source, line)
        if not (function and isinstance(around[-1], ast.Raise)):
            return ""
        if self.is_untouched(around[0]):
            return name_at(source, around[0].lineno)
        if body_of(function) == around[-1:] or _skeleton(function) in self.unwritten_functions:
            return name_at(source, line)
        return ""

    def is_untouched(self, statement: ast.stmt) -> bool:
        return isinstance(statement, DEFINITIONS) and _kept_skeleton(statement) in self.unwritten

    def written_in(self, part: str, source: bytes) -> set[str]:
        """Find the assigned names that a part's file defines or imports, and not as stubs."""
        found: set[str] = set()
        for statement in parse(source):
            if self.is_untouched(statement):
                found -= defined(statement)
            else:
                found |= self.graded[part] if is_star_import(statement) else bound_at_top(statement)
        return found & self.assigned[part]


stubs_of = functools.lru_cache(4)(Stubs)


def _raises_not_implemented(statement: ast.stmt) -> bool:
    names = (node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
    return "NotImplementedError" in names


def _skeleton(statement: ast.stmt) -> Hashable:
    """Describe a definition without its signature and docstring, which a new handout may change."""
    if not isinstance(statement, DEFINITIONS):
        return ast.dump(statement)
    return statement.name, tuple(map(_skeleton, body_of(statement)))


_kept_skeleton = remembered(_skeleton)  # Only at the top: each inner statement would take a place.
