"""Cutting a notebook's statements into a file for each part, as a student could have written them.

All that follows then treats the notebook as it does files: each part runs in its own worker, with
only the libraries that it uses, and a failing name can be lent.
"""

import ast
from collections import defaultdict

from rlgrade.submission import places
from rlgrade.submission.cells import Statement
from rlgrade.submission.slices import Flow
from rlgrade.submission.source import IMPORTS

SHARED = "_cells_of_parts"  # Starts the name of a module for what several parts need.


class Splitter:
    """Gives each statement one module, so that each name is still one object."""

    def __init__(self, flow: Flow, parts: list[str], graded: dict[str, str]) -> None:
        """Split for these `parts`. `graded` gives the part of each graded name, of others too."""
        self.flow, self.parts, self.graded = flow, parts, graded
        # For each part, what other code takes from it, besides its graded names.
        self.exports: dict[str, set[str]] = defaultdict(set)
        for statement in flow.statements:
            for part, name in flow.asked_of_parts(statement):
                self.exports[part] |= {name} & flow.writers.keys()

    def split(self, given: dict[str, str]) -> dict[str, bytes]:
        """Return each module's code. `given` has the part of each other name in the stubs."""
        users: dict[Statement, list[str]] = defaultdict(list)
        for part in self.parts:
            own = {name for name in self.graded if self.graded[name] == part}
            for statement in self.flow.needed_by(
                own | self.exports[part], self.graded.keys() - own
            ):
                users[statement].append(part)
        modules: dict[str, list[Statement]] = {part: [] for part in self.parts}
        homes: dict[str, str] = {}
        for statement in filter(users.__contains__, self.flow.statements):
            if module := self._module_of(statement, users[statement], given):
                modules.setdefault(module, []).append(statement)
                homes |= dict.fromkeys(self.flow.writes[statement], module)
        homes |= self.graded
        return {module: self._code(module, modules[module], homes) for module in modules}

    def _module_of(self, statement: Statement, users: list[str], given: dict[str, str]) -> str:
        """Choose where a statement goes. Set-up has no one place: it goes wherever it is needed."""
        names = sorted(self.flow.writes[statement])
        if owners := [self.graded[name] for name in names if self.graded.get(name) in self.parts]:
            return owners[0]
        if self.flow.is_set_up(statement):
            return ""
        if owners := [given[name] for name in names if given.get(name) in self.parts]:
            return owners[0]
        numbers = [str(self.parts.index(part) + 1) for part in users]
        return users[0] if len(users) == 1 else "_".join([SHARED, self.parts[0], *numbers])

    def _code(self, module: str, own: list[Statement], homes: dict[str, str]) -> bytes:
        """Write a module. It imports from the others as late as it can, as they may import it."""
        flow = self.flow
        wanted = self.exports[module].union(*map(flow.reads, own))
        chosen = {*own, *flow.needed_by(wanted, without=homes)}
        pieces, imported = [], {name for name in homes if homes[name] == module}
        waiting: list[bytes] = []

        def import_later(names: set[str], reader: Statement) -> None:
            for name in sorted((names & homes.keys()) - imported):
                line = f"from {homes[name]} import {name}".encode()
                waiting.append(places.marked(reader.label, reader.line, line))
                imported.add(name)

        for statement in filter(chosen.__contains__, flow.statements):
            import_later(flow.reads(statement), statement)
            if _may_run_code(statement.node):
                pieces += waiting
                waiting.clear()
            pieces.append(statement.marked)
        for name in self.exports[module]:
            import_later({name}, flow.writers[name][0])
        return b"".join(pieces + waiting)


def _may_run_code(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        are_constant = all(isinstance(default, ast.Constant) for default in defaults)
        return bool(node.decorator_list) or not are_constant
    return not isinstance(node, IMPORTS)
