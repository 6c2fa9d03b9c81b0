"""What each part of one submission depends on, and digests of that."""

import importlib.util
import sys
from functools import cached_property

from rlgrade.result.grading import Grading
from rlgrade.result.rerun.checks import Checks, digest_of
from rlgrade.result.rerun.reach import modules_in_reach
from rlgrade.spec.check import part_of, parts_of, short
from rlgrade.submission.effects import defined
from rlgrade.submission.imports import libraries_for, top_module_at
from rlgrade.submission.uses import Node


class PartInputs:
    """A part that passes depends only on its own run. One that fails depends on others' too."""

    def __init__(self, grading: Grading, checks: Checks) -> None:
        self.grading, self.checks = grading, checks
        self.assignment, self.submission = grading.assignment, grading.submission
        self.parts = parts_of(grading.assigned)
        self.reach = {part: self._reach(part) for part in self.parts}
        self.of_running = {part: self._of_running(part) for part in self.parts}

    def names(self, parts: list[str]) -> list[str]:
        return [name for name in self.grading.assigned if part_of(name) in parts]

    def reaches(self, part: str, module: str) -> bool:
        modules = self.reach[part]
        return modules is None or module in modules

    def files(self, part: str) -> dict[str, bytes]:
        """Return the submission's files that a part can get at."""
        return {
            path: content
            for path, content in sorted(self.submission.files.items())
            if self.reaches(part, top_module_at(path))
        }

    def related(self, part: str) -> list[str]:
        """List the parts that a failure here may be blamed on, or may share a slip with."""
        group = [
            each for each in self.parts if each == part or self._helpers[each] & self._helpers[part]
        ]
        base = self.assignment.manifest.shared_base
        if base and self.reaches(part, part_of(base.name)):
            group += [each for each in self.parts if self.reaches(each, part_of(base.name))]
        return [other for other in self.parts if any(self.reaches(each, other) for each in group)]

    @cached_property
    def _helpers(self) -> dict[str, set[Node]]:
        return {
            part: {node for name in self.names([part]) for node in self.grading.helpers(name)}
            for part in self.parts
        }

    def digest(self, part: str, has_passed: bool) -> str:
        if has_passed:
            return self.of_running[part]
        related = self.related(part)
        return digest_of(
            part,
            [(self.of_running[other], self.checks.of_failing[other]) for other in related],
            [self.assignment.outline.stubs[other] for other in related],
            [self._of_flags(name) for name in self.names(related)],
        )

    def _reach(self, part: str) -> set[str] | None:
        if part in self.checks.may_open:
            return None
        known = [*self.assignment.parts, *self.assignment.manifest.given_modules]
        found = set()
        for start in [part, *self._impostors]:
            if (modules := modules_in_reach(self.submission.files, start, known)) is None:
                return None
            found |= modules
        return found

    @cached_property
    def _impostors(self) -> list[str]:
        """List the helpers that a library may import in place of an installed module."""
        tops = {top_module_at(path) for path in self.submission.files if path.endswith(".py")}
        helpers = sorted(filter(str.isidentifier, tops - set(self.assignment.parts)))
        return [name for name in helpers if name in sys.modules or importlib.util.find_spec(name)]

    def _of_running(self, part: str) -> str:
        grading, settings = self.grading, self.grading.settings
        return digest_of(
            self.checks.of_running[part],
            self.names([part]),
            self.files(part),
            self.submission.problems.get(part),
            [name for name in self.assignment.names if self.reaches(part, part_of(name))],
            # A top-level statement is a script unless a name of any part needs it.
            sorted(node for node in grading.top_level.needed if self._holds(part, node[0])),
            sorted(libraries_for(self.assignment, self.submission.files, [part])),
            (settings.call_seconds, settings.memory_mb),
        )

    def _holds(self, part: str, module: str) -> bool:
        return module in self.grading.uses.sources and self.reaches(part, module.partition(".")[0])

    def _of_flags(self, name: str) -> object:
        """Gather what else the flags and the wording of a name's failure look at."""
        return (
            name in self.grading.settings.extra,
            self.grading.settings.hints == "line",
            self._homes.get(short(name)),
            self.submission.undefined.get(name),
            self.submission.passed_over.get(part_of(name)),
        )

    @cached_property
    def _homes(self) -> dict[str, list[str]]:
        """List the modules that define each top-level name."""
        homes: dict[str, list[str]] = {}
        for module, statements in sorted(self.grading.uses.statements.items()):
            for name in {name for statement in statements for name in defined(statement)}:
                homes.setdefault(name, []).append(module)
        return homes
