"""Telling which of a README's examples can be cells that run in an untouched notebook."""

import ast
import builtins

from rlgrade.build.part_cells import SET_UP_NAMES
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import short
from rlgrade.submission.effects import bound_at_top
from rlgrade.submission.imports import imported


class Examples:
    """The examples that come before the parts, in order. Each may use those before it."""

    def __init__(self, assignment: Assignment) -> None:
        self.parts = assignment.parts
        self.reserved = {*SET_UP_NAMES, *map(short, assignment.names)}
        self.defined = set(vars(builtins))

    def accept(self, code: str) -> bool:
        """Say whether an example is whole, needs no stub, and takes no graded name's place."""
        try:
            tree = ast.parse(code)
        except SyntaxError:  # Such as a session, with >>>.
            return False
        bound = bound_at_top(tree)
        nodes = list(ast.walk(tree))
        known = self.defined.union(
            *map(bound_at_top, nodes), (node.arg for node in nodes if isinstance(node, ast.arg))
        )
        is_whole = all(node.id in known for node in nodes if isinstance(node, ast.Name))
        modules = imported({"__main__.py": code.encode()}, "__main__")
        if not is_whole or modules.intersection(self.parts) or bound & self.reserved:
            return False
        self.defined |= bound
        return True
