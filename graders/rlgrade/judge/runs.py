"""Running one part's checks in a worker, case by case."""

from collections.abc import Container
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rlgrade.spec.check import Answer, Case, Check, Failure
from rlgrade.checks import checks_of
from rlgrade.common.errors import Trouble
from rlgrade.judge.judges import verdict
from rlgrade.key.key import Key, Section
from rlgrade.probe.client import GARBLED, Allowance, Limits
from rlgrade.probe.clock import Clock
from rlgrade.probe.launch import Launcher
from rlgrade.probe.supervisor import Supervisor
from rlgrade.submission.reading import Submission
from rlgrade.submission.toplevel import TopLevel

# Once a submission has hung this often, a name that has yet to answer at all gets only this
# share of the time limit. Otherwise 38 endless loops would outlast the deadline.
HANGS_FORGIVEN, IMPATIENCE = 2, 1 / 6
HIDDEN_RESERVE = 0.1  # Of the deadline, so that what passed the visible cases can earn its points.
UNWRITTEN = ("not started", "absent", "no import")
NOT_RUN = ("deadline", "trouble")
# After one of these, the check's other cases would tell nothing more.
FINAL = (*UNWRITTEN, *NOT_RUN, "hang", "crash", "skipped")


@dataclass(frozen=True)
class Harness:
    """All that it takes to run checks, whoever's the code is."""

    launcher: Launcher
    key: Key
    limits: Limits


@dataclass
class Usage:
    """What one submission has used up so far."""

    clock: Clock = field(default_factory=Clock)
    hangs: int = 0
    answered: set[str] = field(default_factory=set)
    most_printed: int = 0


@dataclass
class CheckRun:
    """What came of one check."""

    check: Check
    failures: list[Failure | None]  # For each visible case that was run.
    figure: float | None = None
    # Of a hidden failure, only its kind and the case's traits are kept.
    hidden: tuple[str, frozenset[str]] | None = None
    passes_alone: bool = False  # The first failing case passes in a fresh process.

    @property
    def failure(self) -> Failure | None:
        return next(filter(None, self.failures), None)

    @property
    def passed(self) -> bool:
        return not (self.failure or self.hidden)

    @property
    def kind(self) -> str:
        """How it first failed, if it did."""
        return self.failure.kind if self.failure else self.hidden[0] if self.hidden else ""

    @property
    def was_not_run(self) -> bool:
        return self.kind in NOT_RUN


def _spoilt(check_runs: list[CheckRun]) -> bool:
    ran = [check_run for check_run in check_runs if not (check_run.failure and check_run.failure.kind in UNWRITTEN)]
    return not all(check_run.passed for check_run in ran)


class PartRunner:
    """Runs the checks of one part of one submission, in a worker that is replaced if it dies."""

    def __init__(
        self,
        harness: Harness,
        submission: Submission,
        part: str,
        usage: Usage,
        top_level: TopLevel | None = None,
    ) -> None:
        self.harness, self.submission, self.part, self.usage = harness, submission, part, usage
        self.top_level = top_level or TopLevel(submission.files)
        self.supervisor = Supervisor(harness.launcher, harness.limits, self.top_level, [part])
        self.broken: Failure | None = None  # Why the part's file does not import.
        self.form: dict[str, Any] = {}  # The containers in which each name answers.
        if part in submission.problems:
            self.broken = Failure("no import", submission.problems[part])

    def __enter__(self) -> "PartRunner":
        return self

    def __exit__(self, *_: object) -> None:
        self.supervisor.close()

    def run(self, names: list[str], hidden: bool) -> dict[str, list[CheckRun]]:
        """Run the visible cases, and only then the hidden ones, after which nothing is shown."""
        check_runs = {}
        for name in names:
            check_runs[name] = self._visible(checks_of(name), thorough=True)
            self._tidy(check_runs[name])
        # A name that has failed goes last, lest its other checks spoil the worker again.
        for name in sorted(names, key=lambda name: _spoilt(check_runs[name])) if hidden else []:
            self._hidden(check_runs[name])
            self._tidy(check_runs[name])
        return check_runs

    def retry(self, name: str, check_ids: Container[str], hidden: bool) -> list[CheckRun]:
        """Run some of a name's checks, only to see whether they pass."""
        checks = [check for check in checks_of(name) if check.id in check_ids]
        check_runs = self._visible(checks, thorough=False)
        if hidden:
            self._hidden(check_runs)
        return check_runs

    def _tidy(self, check_runs: list[CheckRun]) -> None:
        """Replace the worker after a failure: wrong code may have changed what others rely on."""
        if _spoilt(check_runs):
            self.supervisor.close()

    def _visible(self, checks: list[Check], thorough: bool) -> list[CheckRun]:
        """If `thorough`, go on past a failure, for the diagnosis."""
        check_runs: list[CheckRun] = []
        for check in checks:
            check_run = self.check_run(check, "visible", check_runs, thorough)
            if thorough and check_run.failure and check_run.failure.kind == "value" and not check.gated:
                check_run.passes_alone = self._passes_alone(check_run)
            check_runs.append(check_run)
        return check_runs

    def _hidden(self, check_runs: list[CheckRun]) -> None:
        done: list[CheckRun] = []
        for check_run in check_runs:
            if check_run.passed:
                seen = {case.blob for case in self.harness.key.cases(check_run.check)}
                second = self.check_run(check_run.check, "hidden", done, False, seen)
                check_run.figure = second.figure
                if second.failure:
                    case = self.harness.key.cases(check_run.check, "hidden")[len(second.failures) - 1]
                    check_run.hidden = second.failure.kind, case.traits
                done.append(second)

    def check_run(
        self,
        check: Check,
        section: Section,
        earlier: list[CheckRun],
        thorough: bool,
        seen: Container[bytes] = (),
    ) -> CheckRun:
        """Run a check's cases, but for those `seen`, given the name's earlier checks."""
        if any(failure and failure.kind == "hang" for check_run in earlier for failure in check_run.failures):
            return CheckRun(check, [Failure("skipped", "Not run: another check of this name timed out.")])
        failed = [check_run.failure for check_run in earlier if check_run.failure]
        if check.gated and failed:
            gate = Failure("skipped", "This counts only once the check before it passes.")
            return CheckRun(check, [failed[0] if failed[0].kind in FINAL else gate])
        check_run = CheckRun(check, [])
        for case in self.harness.key.cases(check, section):
            ask = partial(self.ask, check, case, section)
            found = None if case.blob in seen else verdict(check, case, ask)
            failure = found if isinstance(found, Failure) else None
            check_run.failures.append(failure)
            check_run.figure = found.figure if isinstance(found, Failure) else found
            worker = self.supervisor.worker
            if failure and worker and not failure.printed and failure is not self.broken:
                failure.printed = worker.output()
            if failure and (not thorough or failure.kind in FINAL or "MemoryError" in failure.error):
                break
        return check_run

    def ask(self, check: Check, case: Case, section: Section, /, **changes: Any) -> Answer:
        """Run the check's probe on a case. Raise Failure if it does not answer."""
        if self.broken:
            raise self.broken
        usage, seconds, shown = self.usage, self.harness.limits.call_seconds, section == "visible"
        if usage.hangs >= HANGS_FORGIVEN and check.name not in usage.answered:
            seconds *= IMPATIENCE
        allowance = Allowance(seconds, usage.clock, 1 - HIDDEN_RESERVE if shown else 1)
        request = "ask", check.probe, check.name, case.blob, changes
        try:
            reply = self.supervisor.request(*request, allowance=allowance, shown=shown)
        except Failure as failure:
            usage.hangs += failure.kind == "hang"
            if failure.kind == "no import" and shown:
                self.broken = failure
            raise
        except Trouble as trouble:
            if usage.clock.real:  # Nobody will run this again, so what was earned must be kept.
                raise Failure("trouble", trouble.message) from None
            raise
        finally:
            if shown and self.supervisor.worker:
                usage.most_printed = max(usage.most_printed, self.supervisor.worker.printed_bytes)
        if not (isinstance(reply, list) and len(reply) == 2 and isinstance(reply[0], dict)):
            raise Failure("crash", GARBLED)
        usage.answered.add(check.name)
        if shown:
            self.form.setdefault(check.name, reply[1])
        return reply[0]

    def _passes_alone(self, check_run: CheckRun) -> bool:
        case = self.harness.key.cases(check_run.check)[check_run.failures.index(check_run.failure)]
        with PartRunner(self.harness, self.submission, self.part, self.usage, self.top_level) as fresh:
            found = verdict(check_run.check, case, partial(fresh.ask, check_run.check, case, "visible"))
        return not isinstance(found, Failure)
