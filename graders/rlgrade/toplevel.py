"""What stands at the top level of a submission's files, and what became of it."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from rlgrade.check import Miss, part_of, short
from rlgrade.checks import NAMES
from rlgrade.imports import module_at, top_module_at
from rlgrade.source import DEFINITIONS, Place, is_import, is_main_block, is_star_import
from rlgrade.uses import Node, Uses, parse


class Identity(NamedTuple):
    """A statement by its content, which stays the same when lines are put in above it."""

    path: str
    dump: str


@dataclass(frozen=True)
class Stop:
    """A top-level statement that did not run to its end."""

    path: str
    statement: ast.stmt
    why: Miss


@dataclass
class TopLevel:
    """All the workers of one submission share this, so that each script hangs only once."""

    files: dict[str, bytes]
    skipped: set[Identity] = field(default_factory=set)
    reasons: dict[Identity, Miss] = field(default_factory=dict)  # Why each one stopped.
    notebook_lines: dict[str, list[int]] = field(default_factory=dict)

    @cached_property
    def uses(self) -> Uses:
        return Uses(self.files)

    @cached_property
    def needed(self) -> set[Node]:
        """The graded names, and all that they mention."""
        return {node for name in NAMES for node in self.needed_by(name)}

    def needed_by(self, name: str) -> set[Node]:
        return self.uses.reached(name) | {(part_of(name), short(name))}

    def statement(self, place: Place) -> ast.stmt | None:
        path, position = place
        statements = parse(self.files[path])
        return statements[position] if position < len(statements) else None

    def is_script(self, place: Place) -> bool:
        """Say whether a statement neither defines nor changes anything that a graded name needs."""
        statement = self.statement(place)
        if not statement or is_import(statement):
            return False
        return not self.uses.changed_by(module_at(place[0]), statement) & self.needed

    def scripts(self, modules: set[str]) -> dict[Identity, int]:
        """Find the statements of these modules that a demo may have left, each with its line."""
        found = {}
        for path in self.files:
            if path.endswith(".py") and top_module_at(path) in modules:
                overwriting = self._overwriting(path)
                for place, statement in self._statements([path]):
                    if statement in overwriting or (_acts(statement) and self.is_script(place)):
                        found[_identity(path, statement)] = statement.lineno
        return found

    def _overwriting(self, path: str) -> list[ast.stmt]:
        """Find what follows a definition, and changes a constant or a library's name.

        `for TOLERANCE in …`, `F = torch.eye(3)` and a late `from numpy import *` are such.
        """
        module, statements = module_at(path), parse(self.files[path])
        first = next((n for n, s in enumerate(statements) if isinstance(s, DEFINITIONS)), 0)
        found = []
        constants: set[Node] = set()
        for position, statement in enumerate(statements):
            if isinstance(statement, DEFINITIONS) or is_main_block(statement):
                continue
            changed = self.uses.changed_by(module, statement) & self.needed
            overwrites = changed & constants and not any(map(self._is_a_definition, changed))
            if position > first and (
                is_star_import(statement) or (overwrites and not is_import(statement))
            ):
                found.append(statement)
            constants |= changed
        return found

    def _is_a_definition(self, node: Node) -> bool:
        return ".".join(node) in NAMES or node in self.uses.effects

    def skip(self, place: Place, why: Miss) -> None:
        """Leave a statement out of every later worker."""
        if statement := self.statement(place):
            self.reasons[_identity(place[0], statement)] = why
            self.skipped.add(_identity(place[0], statement))

    def record(self, failed: dict[Place, Miss], notebook_lines: dict[str, list[int]]) -> None:
        """Take over what a worker has reported."""
        while failed:
            place, why = failed.popitem()
            if statement := self.statement(place):
                self.reasons.setdefault(_identity(place[0], statement), why)
        self.notebook_lines |= notebook_lines

    def inherit(self, earlier: "TopLevel", rerun: set[str]) -> None:
        """Keep what is known of an earlier version, but for the modules that will be run again."""
        for identity, why in earlier.reasons.items():
            if top_module_at(identity.path) not in rerun:
                self.reasons[identity] = why
        for path, numbers in earlier.notebook_lines.items():
            if top_module_at(path) not in rerun:
                self.notebook_lines[path] = numbers

    def skipped_places(self) -> set[Place]:
        return {place for place, _ in self._find(set(self.skipped))}

    def stops(self) -> list[Stop]:
        """List the statements that stopped, in the files' order."""
        return [
            Stop(path, statement, self.reasons[_identity(path, statement)])
            for (path, _), statement in self._find(set(self.reasons))
        ]

    def for_patched(self, files: dict[str, bytes]) -> "TopLevel":
        """Return a TopLevel for edited copies of these files, with the same scripts cut."""
        found = self._find(set(self.skipped))
        cut = {
            _identity(place[0], statement) for place, statement in found if self.is_script(place)
        }
        return TopLevel(files, cut)

    def _find(self, wanted: set[Identity]) -> list[tuple[Place, ast.stmt]]:
        statements = self._statements({each.path for each in wanted} & self.files.keys())
        return [(place, each) for place, each in statements if _identity(place[0], each) in wanted]

    def _statements(self, paths: Iterable[str]) -> list[tuple[Place, ast.stmt]]:
        return [
            ((path, position), statement)
            for path in sorted(paths)
            for position, statement in enumerate(parse(self.files[path]))
        ]


@lru_cache(1024)
def _identity(path: str, statement: ast.stmt) -> Identity:
    return Identity(path, ast.dump(statement))


def _acts(statement: ast.stmt) -> bool:
    """Say whether a statement does more on import than to give something a name."""
    if is_main_block(statement) or isinstance(statement, DEFINITIONS):
        return False
    return any(
        isinstance(node, ast.Call | ast.Delete)
        or (isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store))
        for node in ast.walk(statement)
    )
