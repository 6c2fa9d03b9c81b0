"""Running one part's checks in a worker, case by case."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from rlgrade.common.errors import AuthorError, Trouble
from rlgrade.judge.endings import lines_behind, return_behind
from rlgrade.judge.verdict import verdict
from rlgrade.key.key import Key, Section
from rlgrade.probe.client import GARBLED, Allowance, Limits
from rlgrade.probe.clock import Clock
from rlgrade.probe.launch import Launcher
from rlgrade.probe.process import BrokenLibrary
from rlgrade.probe.supervisor import Supervisor
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import Answer, Args, Case, Check, Trait
from rlgrade.spec.failure import Failure, FailureKind
from rlgrade.submission.imports import libraries_for
from rlgrade.submission.reading import Submission
from rlgrade.submission.toplevel import TopLevel

# Once a submission has hung this often, a name that has yet to answer at all gets only this
# share of the time limit. Otherwise dozens of endless loops would outlast the deadline.
HANGS_FORGIVEN, IMPATIENCE = 2, 1 / 6
HIDDEN_RESERVE = 0.1  # Of the deadline, so that what passed the visible cases can earn its points.
UNWRITTEN = ("not started", "absent", "no import")
NOT_RUN = ("deadline", "trouble", "no library")
# After one of these, the check's other cases would tell nothing more.
FINAL = (*UNWRITTEN, *NOT_RUN, "hang", "crash", "skipped")


@dataclass(frozen=True)
class Harness:
    """All that it takes to run checks, whoever's the code is."""

    launcher: Launcher
    key: Key
    limits: Limits

    @property
    def assignment(self) -> Assignment:
        return self.launcher.assignment


@dataclass
class Usage:
    """What one submission has used up so far."""

    clock: Clock = field(default_factory=Clock)
    hangs: int = 0
    answered: set[str] = field(default_factory=set)
    most_printed: int = 0


class HiddenFailure(NamedTuple):
    """All that is kept of a failure on a hidden case."""

    kind: FailureKind
    traits: tuple[Trait, ...]


@dataclass
class CheckRun:
    """What came of one check."""

    check: Check
    failures: list[Failure | None]  # For each visible case that was run.
    figure: float | None = None
    hidden: HiddenFailure | None = None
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
        first = self.failure or self.hidden
        return first.kind if first else ""

    @property
    def was_not_run(self) -> bool:
        return self.kind in NOT_RUN


@dataclass
class Reply:
    """What one call gave, and the start of what it printed."""

    outcome: Answer | Failure
    printed: str = ""


@dataclass
class Asker:
    """What a judge asks about one case. The plain case may have been run already."""

    run: Callable[[Args], Reply]
    ready: Reply | None = None
    printed: str = ""  # By the latest call.

    def __call__(self, **changes: Any) -> Answer:
        if self.ready and not changes:
            reply, self.ready = self.ready, None
        else:
            reply = self.run(changes)
        self.printed = reply.printed
        if isinstance(reply.outcome, Failure):
            raise reply.outcome
        return reply.outcome


def _is_an_answer(reply: Any) -> bool:
    """Say whether a reply has the form that `Folder.ask` gives it."""
    match reply:
        case [dict(), list(forms)]:
            return all(type(form) is str for form in forms)
    return False


def _is_about_the_answer(failure: Failure) -> bool:
    """Say whether the code returned, and what it returned was wrong or could not be used."""
    is_raised_elsewhere = failure.kind == "raised" and not failure.last_line
    return failure.kind == "value" or failure.is_wrong_form or is_raised_elsewhere


def _may_have_harmed_worker(runs: list[CheckRun]) -> bool:
    ran = [run for run in runs if not (run.failure and run.failure.kind in UNWRITTEN)]
    return not all(run.passed for run in ran)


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
        self.top_level = top_level or TopLevel(submission.files, harness.assignment.names)
        self.supervisor = Supervisor(harness.launcher, harness.limits, self.top_level, [part])
        self.broken: Failure | None = None  # Why the part's file does not import.
        self.forms: dict[str, Any] = {}  # The containers in which each name answers.
        if part in submission.problems:
            self.broken = Failure("no import", submission.problems[part])

    def __enter__(self) -> "PartRunner":
        return self

    def __exit__(self, *_: object) -> None:
        self.supervisor.close()

    def run(self, names: list[str], hidden: bool) -> dict[str, list[CheckRun]]:
        """Run the visible cases, and only then the hidden ones, after which nothing is shown."""
        runs = {}
        for name in names:
            runs[name] = self._visible(self.harness.assignment.checks_of(name), thorough=True)
            self._replace_harmed_worker(runs[name])
            # Only now, so that these can have the process that the name has just given up.
            for run in runs[name]:
                if run.failure and _is_about_the_answer(run.failure) and not run.check.gated:
                    self._look_again(run, run.failure)
        # A name that has failed goes last, lest its other checks spoil the worker again.
        for name in (
            sorted(names, key=lambda name: _may_have_harmed_worker(runs[name])) if hidden else []
        ):
            self._hidden(runs[name])
            self._replace_harmed_worker(runs[name])
        return runs

    def retry(self, name: str, check_ids: Container[str], hidden: bool) -> list[CheckRun]:
        """Run some of a name's checks, only to see whether they pass."""
        checks = [
            check for check in self.harness.assignment.checks_of(name) if check.id in check_ids
        ]
        runs = self._visible(checks, thorough=False)
        if hidden:
            self._hidden(runs)
        return runs

    def _replace_harmed_worker(self, runs: list[CheckRun]) -> None:
        """Replace the worker after a failure: wrong code may have changed what others rely on."""
        if _may_have_harmed_worker(runs):
            self.supervisor.close()

    def _visible(self, checks: list[Check], thorough: bool) -> list[CheckRun]:
        """If `thorough`, go on past a failure, for the diagnosis."""
        runs: list[CheckRun] = []
        try:
            for check in checks:
                runs.append(self.run_check(check, "visible", runs, thorough, at_once=thorough))
        except BrokenLibrary as broken:
            if not self.harness.launcher.at_home:
                raise
            failure = Failure("no library", label=broken.library)
            return [CheckRun(check, [failure]) for check in checks]
        return runs

    def _hidden(self, runs: list[CheckRun]) -> None:
        done: list[CheckRun] = []
        for run in runs:
            if run.passed:
                seen = {case.blob for case in self.harness.key.cases(run.check)}
                second = self.run_check(run.check, "hidden", done, False, seen, at_once=True)
                run.figure = second.figure
                if second.failure:
                    case = self.harness.key.cases(run.check, "hidden")[len(second.failures) - 1]
                    run.hidden = HiddenFailure(second.failure.kind, case.traits)
                done.append(second)

    def run_check(
        self,
        check: Check,
        section: Section,
        earlier: list[CheckRun],
        thorough: bool,
        seen: Container[bytes] = (),
        at_once: bool = False,
    ) -> CheckRun:
        """Run a check's cases, but for those `seen`, given the name's earlier checks.

        Running them `at_once`, before any is judged, is quicker if all of them will be needed.
        """
        if any(failure and failure.kind == "hang" for run in earlier for failure in run.failures):
            return CheckRun(
                check, [Failure("skipped", "Not run: another check of this name timed out.")]
            )
        failed = [run.failure for run in earlier if run.failure]
        if check.gated and failed:
            gate = Failure("skipped", "This counts only once the check before it passes.")
            return CheckRun(check, [failed[0] if failed[0].kind in FINAL else gate])
        run, cases = CheckRun(check, []), self._cases(check, section)
        # A random case is long, and its judge decides what is drawn.
        ahead = cases if at_once and not check.probe.is_random else []
        replies = self._replies(check, [case for case in ahead if case.blob not in seen], section)
        for case in cases:
            ask, found = Asker(partial(self._reply, check, case, section)), None
            if case.blob not in seen:
                ask.ready = next(replies, None)
                found = verdict(check, case, ask, is_shown=thorough)
            failure = found if isinstance(found, Failure) else None
            run.failures.append(failure)
            run.figure = found.figure if isinstance(found, Failure) else found
            if failure and not failure.printed:
                failure.printed = ask.printed
            if failure and (not thorough or failure.kind in FINAL or failure.ran_out_of_memory):
                break
        return run

    def _cases(self, check: Check, section: Section) -> list[Case]:
        """Read a check's cases. If a broken library keeps them from being made, raise that."""
        try:
            return self.harness.key.cases(check, section)
        except AuthorError:
            if libraries := libraries_for(self.harness.assignment, {}, [self.part]):
                self.harness.launcher.start(libraries).end(False)
            raise

    def ask(self, check: Check, case: Case, section: Section, /, **changes: Any) -> Answer:
        """Run the check's probe on a case. Raise Failure if it does not answer."""
        return Asker(partial(self._reply, check, case, section))(**changes)

    def _replies(self, check: Check, cases: list[Case], section: Section) -> Iterator[Reply]:
        """Yield each case's reply. One request runs them all, up to the first with no answer."""
        while cases:
            replies = []
            for number, case in enumerate(cases):
                replies.append(self._reply(check, case, section, {}, cases[number + 1 :]))
                if isinstance(replies[-1].outcome, Failure):
                    break
            yield from replies
            cases = cases[len(replies) :]

    def _reply(
        self,
        check: Check,
        case: Case,
        section: Section,
        changes: Args,
        following: Sequence[Case] = (),
    ) -> Reply:
        try:
            answer = self._answer(check, case, section, changes, following)
        except Failure as failure:
            return Reply(failure)
        assert self.supervisor.worker
        return Reply(answer, self.supervisor.worker.output())

    def _answer(
        self, check: Check, case: Case, section: Section, changes: Args, following: Sequence[Case]
    ) -> Answer:
        if self.broken:
            raise self.broken
        usage, seconds, shown = self.usage, self.harness.limits.call_seconds, section == "visible"
        if usage.hangs >= HANGS_FORGIVEN and check.name not in usage.answered:
            seconds *= IMPATIENCE
        allowance = Allowance(seconds, usage.clock, 1 - HIDDEN_RESERVE if shown else 1)
        call, *more = [(check.probe, check.name, each.blob, changes) for each in (case, *following)]
        try:
            reply = self.supervisor.request(
                "ask", *call, allowance=allowance, shown=shown, following=more
            )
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
        if not _is_an_answer(reply):
            self.supervisor.close()
            raise Failure("crash", GARBLED)
        usage.answered.add(check.name)
        if shown:
            self.forms.setdefault(check.name, reply[1])
        return reply[0]

    def _look_again(self, run: CheckRun, failure: Failure) -> None:
        """Run the first failing case in a fresh worker, where it can change no verdict."""
        case = self.harness.key.cases(run.check)[run.failures.index(failure)]
        with PartRunner(
            self.harness, self.submission, self.part, self.usage, self.top_level
        ) as fresh:
            if failure.kind == "value":
                found = verdict(run.check, case, partial(fresh.ask, run.check, case, "visible"))
                run.passes_alone = not isinstance(found, Failure)
            if not run.passes_alone:
                failure.returned = return_behind(failure, run.check, case, fresh.supervisor)
                if failure.kind == "value":
                    failure.lines_run = lines_behind(failure, run.check, case, fresh.supervisor)
