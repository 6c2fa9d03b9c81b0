"""Running one part's checks in a worker, case by case."""

from collections.abc import Container
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rlgrade.check import Answer, Case, Check, Miss
from rlgrade.checks import checks_of
from rlgrade.errors import Trouble
from rlgrade.judges import verdict
from rlgrade.key import Key, Section
from rlgrade.run.client import GARBLED, Allowance, Limits
from rlgrade.run.clock import Clock
from rlgrade.run.launch import Launcher
from rlgrade.run.supervisor import Supervisor
from rlgrade.submission import Submission
from rlgrade.toplevel import TopLevel

# Once a submission has hung this often, a name that has yet to answer at all gets only this
# share of the time limit. Otherwise 38 endless loops would outlast the deadline.
HANGS_FORGIVEN, IMPATIENCE = 2, 1 / 6
HIDDEN_RESERVE = 0.1  # Of the deadline, so that what passed the visible cases can earn its points.
UNWRITTEN = ("not started", "absent", "no import")
NOT_RUN = ("deadline", "trouble")
# After one of these, the check's other cases would tell nothing more.
FINAL = (*UNWRITTEN, *NOT_RUN, "hang", "crash", "skipped")


@dataclass(frozen=True)
class Rig:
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
class Trial:
    """What came of one check."""

    check: Check
    misses: list[Miss | None]  # For each visible case that was run.
    figure: float | None = None
    # Of a hidden failure, only its kind and the case's traits are kept.
    hidden: tuple[str, frozenset[str]] | None = None
    passes_alone: bool = False  # The first failing case passes in a fresh process.

    @property
    def miss(self) -> Miss | None:
        return next(filter(None, self.misses), None)

    @property
    def passed(self) -> bool:
        return not (self.miss or self.hidden)

    @property
    def kind(self) -> str:
        """How it first failed, if it did."""
        return self.miss.kind if self.miss else self.hidden[0] if self.hidden else ""

    @property
    def was_not_run(self) -> bool:
        return self.kind in NOT_RUN


def _spoilt(trials: list[Trial]) -> bool:
    ran = [trial for trial in trials if not (trial.miss and trial.miss.kind in UNWRITTEN)]
    return not all(trial.passed for trial in ran)


class Bench:
    """Runs the checks of one part of one submission, in a worker that is replaced if it dies."""

    def __init__(
        self,
        rig: Rig,
        submission: Submission,
        part: str,
        usage: Usage,
        top_level: TopLevel | None = None,
    ) -> None:
        self.rig, self.submission, self.part, self.usage = rig, submission, part, usage
        self.top_level = top_level or TopLevel(submission.files)
        self.supervisor = Supervisor(rig.launcher, rig.limits, self.top_level, [part])
        self.broken: Miss | None = None  # Why the part's file does not import.
        self.form: dict[str, Any] = {}  # The containers in which each name answers.
        if part in submission.problems:
            self.broken = Miss("no import", submission.problems[part])

    def __enter__(self) -> "Bench":
        return self

    def __exit__(self, *_: object) -> None:
        self.supervisor.close()

    def run(self, names: list[str], hidden: bool) -> dict[str, list[Trial]]:
        """Run the visible cases, and only then the hidden ones, after which nothing is shown."""
        trials = {}
        for name in names:
            trials[name] = self._visible(checks_of(name), thorough=True)
            self._tidy(trials[name])
        # A name that has failed goes last, lest its other checks spoil the worker again.
        for name in sorted(names, key=lambda name: _spoilt(trials[name])) if hidden else []:
            self._hidden(trials[name])
            self._tidy(trials[name])
        return trials

    def retry(self, name: str, check_ids: Container[str], hidden: bool) -> list[Trial]:
        """Run some of a name's checks, only to see whether they pass."""
        checks = [check for check in checks_of(name) if check.id in check_ids]
        trials = self._visible(checks, thorough=False)
        if hidden:
            self._hidden(trials)
        return trials

    def _tidy(self, trials: list[Trial]) -> None:
        """Replace the worker after a failure: wrong code may have changed what others rely on."""
        if _spoilt(trials):
            self.supervisor.close()

    def _visible(self, checks: list[Check], thorough: bool) -> list[Trial]:
        """If `thorough`, go on past a failure, for the diagnosis."""
        trials: list[Trial] = []
        for check in checks:
            trial = self.trial(check, "visible", trials, thorough)
            if thorough and trial.miss and trial.miss.kind == "value" and not check.gated:
                trial.passes_alone = self._passes_alone(trial)
            trials.append(trial)
        return trials

    def _hidden(self, trials: list[Trial]) -> None:
        done: list[Trial] = []
        for trial in trials:
            if trial.passed:
                seen = {case.blob for case in self.rig.key.cases(trial.check)}
                second = self.trial(trial.check, "hidden", done, False, seen)
                trial.figure = second.figure
                if second.miss:
                    case = self.rig.key.cases(trial.check, "hidden")[len(second.misses) - 1]
                    trial.hidden = second.miss.kind, case.traits
                done.append(second)

    def trial(
        self,
        check: Check,
        section: Section,
        earlier: list[Trial],
        thorough: bool,
        seen: Container[bytes] = (),
    ) -> Trial:
        """Run a check's cases, but for those `seen`, given the name's earlier checks."""
        if any(miss and miss.kind == "hang" for trial in earlier for miss in trial.misses):
            return Trial(check, [Miss("skipped", "Not run: another check of this name timed out.")])
        failed = [trial.miss for trial in earlier if trial.miss]
        if check.gated and failed:
            gate = Miss("skipped", "This counts only once the check before it passes.")
            return Trial(check, [failed[0] if failed[0].kind in FINAL else gate])
        trial = Trial(check, [])
        for case in self.rig.key.cases(check, section):
            ask = partial(self.ask, check, case, section)
            found = None if case.blob in seen else verdict(check, case, ask)
            miss = found if isinstance(found, Miss) else None
            trial.misses.append(miss)
            trial.figure = found.figure if isinstance(found, Miss) else found
            worker = self.supervisor.worker
            if miss and worker and not miss.printed and miss is not self.broken:
                miss.printed = worker.output()
            if miss and (not thorough or miss.kind in FINAL or "MemoryError" in miss.error):
                break
        return trial

    def ask(self, check: Check, case: Case, section: Section, /, **changes: Any) -> Answer:
        """Run the check's probe on a case. Raise Miss if it does not answer."""
        if self.broken:
            raise self.broken
        usage, seconds, shown = self.usage, self.rig.limits.call_seconds, section == "visible"
        if usage.hangs >= HANGS_FORGIVEN and check.name not in usage.answered:
            seconds *= IMPATIENCE
        allowance = Allowance(seconds, usage.clock, 1 - HIDDEN_RESERVE if shown else 1)
        request = "ask", check.probe, check.name, case.blob, changes
        try:
            reply = self.supervisor.request(*request, allowance=allowance, shown=shown)
        except Miss as miss:
            usage.hangs += miss.kind == "hang"
            if miss.kind == "no import" and shown:
                self.broken = miss
            raise
        except Trouble as trouble:
            if usage.clock.real:  # Nobody will run this again, so what was earned must be kept.
                raise Miss("trouble", trouble.message) from None
            raise
        finally:
            if shown and self.supervisor.worker:
                usage.most_printed = max(usage.most_printed, self.supervisor.worker.printed_bytes)
        if not (isinstance(reply, list) and len(reply) == 2 and isinstance(reply[0], dict)):
            raise Miss("crash", GARBLED)
        usage.answered.add(check.name)
        if shown:
            self.form.setdefault(check.name, reply[1])
        return reply[0]

    def _passes_alone(self, trial: Trial) -> bool:
        case = self.rig.key.cases(trial.check)[trial.misses.index(trial.miss)]
        with Bench(self.rig, self.submission, self.part, self.usage, self.top_level) as fresh:
            found = verdict(trial.check, case, partial(fresh.ask, trial.check, case, "visible"))
        return not isinstance(found, Miss)
