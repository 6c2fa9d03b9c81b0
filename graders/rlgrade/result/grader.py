"""Grading as staff do: confined, with hidden cases, and with the reference to lend from."""

import contextlib
import hashlib
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from rlgrade.common.locations import PACKAGE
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
        """A digest of the grader's code, the assignment and the secret seed."""
        code = cache.digest(sorted(PACKAGE.rglob("*.py")))
        described = f"{code} {cache.key_digest(self.assignment.manifest)} {self.seed}"
        return hashlib.sha256(described.encode()).hexdigest()[:16]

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
        submission = with_given(submission, self.assignment, self.settings)
        names = choose(only, self.assignment, self.settings)
        warm_up(self.launcher, submission, names)
        from rlgrade.judge.runs import Usage
        from rlgrade.result.grading import Grading

        harness, threads = self.harness(submission), threads or cores()
        # Making a key is not on the clock.
        in_threads(lambda part: harness.key.locate(part, "hidden"), parts_of(names), threads)
        usage = Usage(Clock(self.settings.deadline_seconds, real_clock))
        grading = Grading(
            harness, submission, self.settings, hidden=True, threads=threads, usage=usage
        )
        grading.run(names)
        if grading.failed():
            from rlgrade.result.lending import with_loans

            grading = with_loans(grading)
        return grading, names

    def grade(
        self,
        submission: Submission,
        only: Sequence[str] = (),
        threads: int | None = None,
        real_clock: bool = False,
    ) -> Report:
        grading, names = self.run(submission, only, threads, real_clock)
        from rlgrade.result.reporting import report_on

        return report_on(grading, names)


@contextlib.contextmanager
def open_grader(
    assignment: Assignment, settings: Settings, confined: bool, private: Sequence[Path] = ()
) -> Iterator[Grader]:
    """Give a Grader. Student code can read neither the `private` paths nor a secret seed's file."""
    secrets = [settings.file] if settings.seed and settings.file else []
    with Launcher(assignment, sandbox.MODULES) as launcher:
        yield Grader(launcher, settings, confined, [*private, *secrets])
