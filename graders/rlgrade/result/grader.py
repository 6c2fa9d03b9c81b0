"""Grading as staff do: confined, with hidden cases, and with the reference to lend from."""

import contextlib
import hashlib
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from rlgrade.spec.check import parts_of
from rlgrade.common.locations import BUNDLE, PACKAGE, TORCH_PARTS
from rlgrade.result.results import Report
from rlgrade.probe.clock import Clock
from rlgrade.probe.launch import Launcher, cores
from rlgrade.result.selection import choose, warm_up, with_given
from rlgrade.spec.settings import Settings
from rlgrade.key import cache
from rlgrade.probe import sandbox
from rlgrade.cli.staff_options import config_files
from rlgrade.submission.reading import Submission

if TYPE_CHECKING:
    from rlgrade.result.grading import Grading
    from rlgrade.judge.runs import Harness


class Grader:
    """Grades any number of submissions. After `warm_up`, threads and forks may share it."""

    def __init__(
        self, launcher: Launcher, settings: Settings, confined: bool, private: Sequence[Path]
    ) -> None:
        self.launcher, self.settings, self.confined = launcher, settings, confined
        self.private = private
        self.seed = "" if BUNDLE.is_dir() else cache.secret_seed(settings.seed)
        self.confinement = "Not confined: --no-sandbox was given."
        self.lock = threading.Lock()
        self._harness: Harness | None = None

    @cached_property
    def version(self) -> str:
        """A digest of the grader's code, the reference and the secret seed."""
        code = cache.digest(PACKAGE.rglob("*.py"))
        return hashlib.sha256(f"{code} {cache.key_digest()} {self.seed}".encode()).hexdigest()[:16]

    def harness(self, trusted: bool = False) -> "Harness":
        """Test the confinement, once. Only `trusted` code may go on without it."""
        from rlgrade.key.key import open_key
        from rlgrade.probe.client import Limits
        from rlgrade.judge.runs import Harness

        with self.lock:
            if not self._harness:
                reach = walls = None
                if self.confined:
                    reach, walls, self.confinement = sandbox.confine(
                        self.launcher, self.private, not trusted
                    )
                limits = Limits(self.settings.call_seconds, self.settings.memory_mb, reach, walls)
                self._harness = Harness(self.launcher, open_key(self.seed), limits)
        return self._harness

    def warm_up(self) -> None:
        """Do now all that does not depend on a submission."""
        from rlgrade.result.grading import in_threads
        from rlgrade.key.key import Section

        self.launcher.prepare("numpy")
        if set(TORCH_PARTS) & set(self.settings.points):
            self.launcher.prepare("optim")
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
        submission = with_given(submission, self.settings)
        warm_up(self.launcher, submission, self.settings, only)
        from rlgrade.result.grading import Grading, in_threads
        from rlgrade.judge.runs import Usage

        names = choose(only, self.settings)
        harness, threads = self.harness(sandbox.is_own(submission)), threads or cores()
        parts = parts_of(names)
        in_threads(lambda part: harness.key.locate(part, "hidden"), parts, threads)  # Not on the clock.
        usage = Usage(Clock(self.settings.deadline_seconds, real_clock))
        grading = Grading(harness, submission, self.settings, True, threads, usage)
        grading.run(names)
        if grading.failed():
            from rlgrade.result.lending import lend

            lend(grading)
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
    settings: Settings, sandbox: bool, private: Sequence[Path] = ()
) -> Iterator[Grader]:
    """Give a Grader. Student code will not be able to read the `private` paths."""
    from rlgrade.probe.sandbox import MODULES

    secrets = config_files() if settings.seed else []
    with Launcher(MODULES) as launcher:
        yield Grader(launcher, settings, sandbox, [*private, *secrets])
