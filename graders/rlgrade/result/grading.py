"""Grading one submission: run its parts, and find which names are at fault."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rlgrade.common.parallel import in_threads
from rlgrade.judge.inexact import is_inexact, is_nearly_right
from rlgrade.judge.runs import NOT_RUN, CheckRun, Harness, PartRunner, Usage
from rlgrade.result.points import assigned_names
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of, parts_of
from rlgrade.spec.repair import Repair
from rlgrade.spec.settings import Settings
from rlgrade.submission import imports
from rlgrade.submission.demos import demo_statements
from rlgrade.submission.reading import Submission
from rlgrade.submission.toplevel import Identity, TopLevel
from rlgrade.submission.uses import Node, Uses

NO_SCRIPTS_FAULT = ("not started", "no import", "hang", *NOT_RUN)


@dataclass(frozen=True)
class Loans:
    """What came of lending the reference's code to the names that failed."""

    # The checks that passed on borrowed code, each with the names at fault.
    restored: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # What was borrowed by a name that failed all the same.
    borrowed: dict[str, list[str]] = field(default_factory=dict)
    unsettled: dict[str, str] = field(default_factory=dict)  # Why a name's loans were not all run.
    charged: dict[str, str] = field(default_factory=dict)  # The checks that pay for shared code.
    # For each name that may pay for it, the checks that pass once the base class is mended.
    mended: dict[str, set[str]] = field(default_factory=dict)
    # The same, for each slip in a helper of the student's own.
    shared: list[dict[str, set[str]]] = field(default_factory=list)


@dataclass
class Grading:
    """One submission on its way to a Report."""

    harness: Harness
    submission: Submission
    settings: Settings
    hidden: bool = False
    threads: int = 1
    usage: Usage = field(default_factory=Usage)
    runs: dict[str, list[CheckRun]] = field(default_factory=dict)
    forms: dict[str, Any] = field(default_factory=dict)
    # For a name that passed only without its files' scripts: those, each with its line.
    spared: dict[str, dict[Identity, int]] = field(default_factory=dict)
    # For a name that is nearly right: those that it calls which pass, but are not exact.
    inexact: dict[str, list[str]] = field(default_factory=dict)
    loans: Loans = field(default_factory=Loans)
    repairs: dict[str, Repair | None] = field(default_factory=dict)  # What each search has found.
    # Each check's Slip and Diagnosis. A report is worded again for each way that points may change.
    slips: dict[str, Any] = field(default_factory=dict)
    diagnoses: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.top_level = TopLevel(self.submission.files, self.assignment.names)

    @property
    def assignment(self) -> Assignment:
        return self.harness.assignment

    @property
    def uses(self) -> Uses:
        return self.top_level.uses

    @cached_property
    def assigned(self) -> list[str]:
        return assigned_names(self.assignment, self.settings)

    @cached_property
    def suspects(self) -> list[str]:
        """The names that a failure may be put down to.

        Staff's key has the skipped ones too, so the reference is lent for them as for any other.
        """
        skipped = self.settings.skip if self.hidden else []
        return [name for name in self.assignment.names if name in self.assigned or name in skipped]

    def runner(
        self, part: str, patched: Submission | None = None, usage: Usage | None = None
    ) -> PartRunner:
        """Return a PartRunner for a part of the submission, or of a `patched` version of it."""
        top_level = self.top_level_of(patched) if patched else self.top_level
        return PartRunner(
            self.harness, patched or self.submission, part, usage or self.usage, top_level
        )

    def top_level_of(self, patched: Submission) -> TopLevel:
        """Return a TopLevel for a patched version, without the scripts that have done harm."""
        return TopLevel(
            patched.files,
            self.assignment.names,
            self.top_level.skipped_scripts().union(*self.spared.values()),
        )

    def run(self, names: list[str], then: Callable[[str], list[str]] | None = None) -> None:
        """Run these names, and `then` more for each that fails: those that it needs, by default."""
        known = set(self.runs)
        while wanted := [
            name for name in self.assignment.names if name in names and name not in self.runs
        ]:
            self._run_parts(wanted)
            for name in self.failed():
                if name in wanted:
                    self._try_without_scripts(name)
            names = [other for name in self.failed() for other in (then or self.needs)(name)]
        for name in self.failed():
            if (
                name not in known
                and is_nearly_right(self.runs[name], self.harness.key)
                and not self.blame(name)
            ):
                self.inexact[name] = list(filter(self._is_inexact, self.calls(name)))

    def _run_parts(self, names: list[str]) -> None:
        def run_part(part: str) -> None:
            with self.runner(part) as runner:
                own = [name for name in names if part_of(name) == part]
                self.runs.update(runner.run(own, self.hidden))
                self.forms.update(runner.forms)

        files, parts = self.submission.files, parts_of(names)
        large = [part for part in parts if imports.libraries_for(self.assignment, files, [part])]
        # A large library takes longer to load than the other parts take to run, so they go first.
        # One thread waits for it from the start, which leaves it a core to load on.
        waiting = large[:1] if self.threads > 1 else []
        others = [part for part in parts if part not in large]
        in_threads(run_part, list(dict.fromkeys([*waiting, *others, *large])), self.threads)

    def _try_without_scripts(self, name: str) -> None:
        """A script may leave a library changed, as one that turns torch's gradients off does."""
        if any(run.kind in NO_SCRIPTS_FAULT for run in self.runs[name]):
            return
        files, part = self.submission.files, part_of(name)
        scripts = demo_statements(self.top_level, imports.imported(files, part))
        if scripts.keys() <= self.top_level.skipped:
            return
        bare = TopLevel(files, self.assignment.names, self.top_level.skipped | scripts.keys())
        with PartRunner(self.harness, self.submission, part, self.usage, bare) as runner:
            again = runner.retry(name, self.unearned(name), self.hidden)
        passed = {run.check.id: run for run in again if run.passed}
        if self.fails_alone(name, set(passed)):
            self.runs[name] = [passed.get(run.check.id, run) for run in self.runs[name]]
            self.spared[name] = scripts

    def fails_alone(self, name: str, check_ids: set[str]) -> bool:
        """Say whether any of these checks also fails in a fresh worker, with nothing changed.

        If none does, they failed because of earlier calls, which a second try must not make up for.
        """
        with self.runner(part_of(name)) as runner:
            return not all(run.passed for run in runner.retry(name, check_ids, self.hidden))

    def _is_inexact(self, name: str) -> bool:
        with self.runner(part_of(name)) as runner:
            return not self.unearned(name) and is_inexact(runner, name)

    def unearned(self, name: str) -> set[str]:
        """Find the checks of a name that have run and have not earned their points."""
        failed = {run.check.id for run in self.runs.get(name, []) if not run.passed}
        return failed - self.loans.restored.keys()

    def failed(self) -> list[str]:
        """List the names that have run and have lost points, in the assignment's order."""
        return [name for name in self.assignment.names if self.unearned(name)]

    def passed(self) -> list[str]:
        """List the names that have run and have passed by themselves."""
        return [name for name, runs in self.runs.items() if all(run.passed for run in runs)]

    def kind(self, name: str) -> str:
        """Say how a name's first check first failed on a visible case, if it did."""
        failure = self.runs[name][0].failure if name in self.runs else None
        return failure.kind if failure else ""

    def calls(self, name: str) -> list[str]:
        """List the names that this one calls, directly or not."""
        return self.uses.among(name, self.suspects)

    def helpers(self, name: str) -> set[Node]:
        return self.uses.helpers(name, self.assignment.names)

    def needs(self, name: str) -> list[str]:
        """List the names that could make this one fail: also all of a file that cannot be read."""
        called = self.calls(name)
        parts = {module for module, _ in self.uses.reached(name)} & self.settings.points.keys()
        lost = {part for part in parts - {part_of(name)} if self.uses.is_lost(part)}
        return [other for other in self.suspects if other in called or part_of(other) in lost]

    def blame(self, name: str) -> list[str]:
        """List the failed names that could have made this one fail, and not the other way round."""
        if self.kind(name) == "no import":
            return []
        return [
            other
            for other in self.needs(name)
            if self.unearned(other)
            and (
                self.kind(other) == "no import"
                or (other in self.settings.skip and name in self.assigned)
                or name not in self.needs(other)
            )
        ]
