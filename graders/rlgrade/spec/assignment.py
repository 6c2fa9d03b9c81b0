"""The one value that tells the engine what it is grading."""

from dataclasses import dataclass, field
from functools import cached_property

from rlgrade.spec.check import Check
from rlgrade.spec.manifest import Manifest


@dataclass(frozen=True)
class Outline:
    """What an assignment's code says, as data. It is stored with the key."""

    checks: tuple[Check, ...]
    stubs: dict[str, str]  # For each part, the file that students start from.
    libraries: frozenset[str]  # The modules that the assignment's requirements install.
    probe_modules: tuple[str, ...]  # What a worker must load before it is confined.
    # The rest is empty until author/skipping.py has fitted the stubs to a course that skips names.
    skipped: tuple[str, ...] = ()
    solved: tuple[str, ...] = ()  # Those that the stubs hold with their solutions, and helpers.
    full_stubs: dict[str, str] = field(default_factory=dict)  # As they were, where that differs.

    def versions_of_stub(self, part: str) -> set[str]:
        """Give what a student may have started from, since a handout may be older than a skip."""
        return {self.stubs[part], self.full_stubs.get(part, self.stubs[part])}


@dataclass(frozen=True, eq=False)
class Assignment:
    """An assignment's manifest and its outline. It holds no case builder and no truth."""

    manifest: Manifest
    outline: Outline

    @cached_property
    def parts(self) -> list[str]:
        return self.manifest.parts

    @cached_property
    def names(self) -> list[str]:
        """The graded names, such as "sums.mean", in the assignment's order."""
        return list(dict.fromkeys(check.name for check in self.outline.checks))

    def checks_of(self, name: str) -> list[Check]:
        """List the checks of one name, or of one part."""
        return list(self._checks_by_name_or_part.get(name, []))

    @cached_property
    def _checks_by_name_or_part(self) -> dict[str, list[Check]]:
        found: dict[str, list[Check]] = {}
        for check in self.outline.checks:
            for name in (check.name, check.part):
                found.setdefault(name, []).append(check)
        return found

    @cached_property
    def given_files(self) -> dict[str, bytes]:
        manifest = self.manifest
        return {name: (manifest.reference / name).read_bytes() for name in manifest.given}

    @cached_property
    def reference_files(self) -> dict[str, bytes]:
        """The solutions and their helpers. A handout has only the parts that it gives away."""
        return solution_files(self.manifest)


def solution_files(manifest: Manifest) -> dict[str, bytes]:
    paths = sorted(manifest.reference.glob("[!.]*.py"))
    return {path.name: path.read_bytes() for path in paths if path.name not in manifest.given}
