"""Grading as staff do: confined, with hidden cases, and with the reference to lend from."""

import contextlib
import hashlib
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from rlgrade.common.parallel import cores, in_threads
from rlgrade.key import cache
from rlgrade.key.key import Section
from rlgrade.key.opening import open_key
from rlgrade.key.seed import secret_seed
from rlgrade.probe import sandbox
from rlgrade.probe.clock import Clock
from rlgrade.probe.launch import Launcher
from rlgrade.result.results import Report
from rlgrade.result.selection import choose, warm_up, with_given
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import parts_of
from rlgrade.spec.settings import Settings
from rlgrade.submission.imports import large_libraries
from rlgrade.submission.reading import Submission

# These import NumPy, so methods import them only once the fork servers have been started.
if TYPE_CHECKING:
    from rlgrade.judge.runs import Harness
    from rlgrade.result.grading import Grading
    from rlgrade.result.rerun.checks import Checks


class Grader:
    """Grades any number of submissions. After `warm_up`, threads and forks may share it."""

    def __init__(
        self, launcher: Launcher, settings: Settings, confined: bool, private: Sequence[Path]
    ) -> None:
        self.launcher, self.assignment = launcher, launcher.assignment
        self.settings, self.confined, self.private = settings, confined, private
        self.seed = "" if self.assignment.manifest.is_built else secret_seed(settings.seed)
        self.confinement = "Not confined: --no-sandbox was given."
        self.lock = threading.Lock()
        self._harness: Harness | None = None

    @cached_property
    def version(self) -> str:
        """A digest of the grader's code, the assignment, the secret seed and the confinement."""
        code = cache.assignment_digest(self.assignment.manifest)
        return hashlib.sha256(f"{code} {self.seed} {self.confined}".encode()).hexdigest()[:16]

    @cached_property
    def checks(self) -> "Checks":
        """What `version` tells of the whole assignment, for each part."""
        from rlgrade.result.rerun.checks import Checks

        # A built assignment has no seed. What is secret there is its whole key.
        secret = f"{cache.engine_digest()} {self.seed or self.version} {self.confined}"
        return Checks(self.assignment, self.harness().key, secret, list(self.settings.points))

    def harness(self, submission: Submission | None = None) -> "Harness":
        """Test the confinement, once. Only the assignment's own code may go on without it."""
        from rlgrade.judge.runs import Harness
        from rlgrade.probe.client import Limits

        with self.lock:
            if not self._harness:
                reach = walls = None
                if self.confined:
                    is_own = submission is not None and sandbox.is_own(submission, self.assignment)
                    reach, walls, self.confinement = sandbox.confine(
                        self.launcher, self.private, required=not is_own
                    )
                limits = Limits(self.settings.call_seconds, self.settings.memory_mb, reach, walls)
                self._harness = Harness(self.launcher, open_key(self.assignment, self.seed), limits)
        return self._harness

    def warm_up(self) -> None:
        """Do now all that does not depend on a submission."""
        self.launcher.prepare()
        if any(self.assignment.manifest.needs[part] for part in self.settings.points):
            self.launcher.prepare(large_libraries(self.assignment))
        key = self.harness().key
        for section in reversed(get_args(Section)):  # Making the hints makes the rest too.
            in_threads(partial(key.section, section=section), list(self.settings.points), cores())
        _ = self.checks

    def run(
        self,
        submission: Submission,
        only: Sequence[str] = (),
        threads: int | None = None,
        real_clock: bool = False,
    ) -> tuple["Grading", list[str]]:
        """Run the chosen names, and lend the reference to those that another holds up.

        If the machine is at fault, this raises Trouble. On a `real_clock` it gives what it has.
        """
        names = choose(only, self.assignment, self.settings)
        grading = self._start(submission, names, threads, real_clock)
        grading.run(names)
        if grading.failed():
            from rlgrade.result.settling import settled

            grading = settled(grading)
        return grading, names

    def _start(
        self, submission: Submission, names: list[str], threads: int | None, real_clock: bool
    ) -> "Grading":
        """Return a Grading that is ready to run these names."""
        submission = with_given(submission, self.assignment, self.settings)
        warm_up(self.launcher, submission, names)
        from rlgrade.judge.runs import Usage
        from rlgrade.result.grading import Grading

        harness, threads = self.harness(submission), threads or cores()
        # Making a key is not on the clock.
        in_threads(lambda part: harness.key.locate(part, "hidden"), parts_of(names), threads)
        usage = Usage(Clock(self.settings.deadline_seconds, real_clock))
        return Grading(
            harness, submission, self.settings, hidden=True, threads=threads, usage=usage
        )

    def grade(
        self,
        submission: Submission,
        only: Sequence[str] = (),
        threads: int | None = None,
        real_clock: bool = False,
        earlier: Report | None = None,
    ) -> Report:
        """Grade the chosen names.

        With an `earlier` report, even an empty one, all names are graded, and only the parts that
        may have changed are run. The new report then has the basis for doing so again.
        """
        if earlier:
            from rlgrade.result.rerun.partial import grade_again

            names = choose((), self.assignment, self.settings)
            start = partial(self._start, submission, names, threads, real_clock)
            return grade_again(start, self.checks, earlier)
        grading, names = self.run(submission, only, threads, real_clock)
        from rlgrade.result.lines import with_lines
        from rlgrade.result.reporting import report_on

        return with_lines(report_on(grading, names), grading, names)


@contextlib.contextmanager
def open_grader(
    assignment: Assignment, settings: Settings, confined: bool, private: Sequence[Path] = ()
) -> Iterator[Grader]:
    """Give a Grader. Student code can read neither the `private` paths nor a secret seed's file."""
    secrets = [settings.file] if settings.seed and settings.file else []
    with Launcher(assignment, sandbox.MODULES) as launcher:
        yield Grader(launcher, settings, confined, [*private, *secrets])
