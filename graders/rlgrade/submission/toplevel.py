"""What stands at the top level of a submission's files, and what became of it."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from rlgrade.spec.failure import Failure
from rlgrade.submission.imports import module_at, top_module_at
from rlgrade.submission.source import Place, is_import, parse
from rlgrade.submission.uses import Node, Uses


class Identity(NamedTuple):
    """A statement by its content, which stays the same when lines are put in above it."""

    path: str
    dump: str


@dataclass(frozen=True)
class Stop:
    """A top-level statement that did not run to its end."""

    path: str
    statement: ast.stmt
    why: Failure


@dataclass
class TopLevel:
    """All the workers of one submission share this, so that each script hangs only once."""

    files: dict[str, bytes]
    names: list[str]  # The graded ones.
    skipped: set[Identity] = field(default_factory=set)
    reasons: dict[Identity, Failure] = field(default_factory=dict)  # Why each one stopped.
    notebook_lines: dict[str, list[int]] = field(default_factory=dict)

    @cached_property
    def uses(self) -> Uses:
        return Uses(self.files)

    @cached_property
    def needed(self) -> set[Node]:
        """The graded names, and all that they mention."""
        return {node for name in self.names for node in self.uses.needed_by(name)}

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

    def skip(self, place: Place, why: Failure) -> None:
        """Leave a statement out of every later worker."""
        if statement := self.statement(place):
            self.reasons[identity_of(place[0], statement)] = why
            self.skipped.add(identity_of(place[0], statement))

    def record(self, failed: dict[Place, Failure], notebook_lines: dict[str, list[int]]) -> None:
        """Take over what a worker has reported."""
        while failed:
            place, why = failed.popitem()
            if statement := self.statement(place):
                self.reasons.setdefault(identity_of(place[0], statement), why)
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
            Stop(path, statement, self.reasons[identity_of(path, statement)])
            for (path, _), statement in self._find(set(self.reasons))
        ]

    def skipped_scripts(self) -> set[Identity]:
        """Find the skipped statements that no name needs. Another may work once code is lent."""
        found = self._find(set(self.skipped))
        return {identity_of(place[0], each) for place, each in found if self.is_script(place)}

    def _find(self, wanted: set[Identity]) -> list[tuple[Place, ast.stmt]]:
        statements = self._statements({each.path for each in wanted} & self.files.keys())
        return [
            (place, each) for place, each in statements if identity_of(place[0], each) in wanted
        ]

    def _statements(self, paths: Iterable[str]) -> list[tuple[Place, ast.stmt]]:
        return [
            ((path, position), statement)
            for path in sorted(paths)
            for position, statement in enumerate(parse(self.files[path]))
        ]


@lru_cache(1024)
def identity_of(path: str, statement: ast.stmt) -> Identity:
    return Identity(path, ast.dump(statement))
