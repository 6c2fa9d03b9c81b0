"""Trying the loaded code on a name's visible cases, and counting the work that it takes."""

from functools import partial
from typing import Any, Literal

from rlgrade.judge.verdict import verdict
from rlgrade.probe.calls import Folder
from rlgrade.probe.pulse import pulse
from rlgrade.search.steps import OutOfSteps, Steps
from rlgrade.spec.answers import plain
from rlgrade.spec.check import Answer, Case, Check
from rlgrade.spec.failure import Failure

Trial = tuple[Check, Case]
Outcome = Literal["passes", "fails", "too long"]


class Trials:
    """The trial that failed last comes first, since it will most likely fail the next edit too."""

    def __init__(self, folder: Folder, name: str, trials: list[Trial]) -> None:
        self.folder, self.target, self.trials = folder, folder.load(name), trials
        self.steps = Steps()
        self.calls = 0  # Of a probe.

    def run_all(self, first_steps: int, later_steps: int) -> Outcome:
        """Run the trials until one does not pass. The first may take fewer steps than the rest."""
        outcome = self.run(self.trials[0], first_steps)
        if outcome != "passes":
            return outcome
        stop = self.steps.taken + later_steps
        for place in range(1, len(self.trials)):
            if self.run(self.trials[place], stop - self.steps.taken) != "passes":
                self.trials.insert(0, self.trials.pop(place))
                return "fails"
        return "passes"

    def run(self, trial: Trial, steps: int) -> Outcome:
        check, case = trial
        pulse()
        self.steps.allow(steps)
        try:
            found = verdict(check, case, partial(self._ask, check, case))
        except OutOfSteps:
            return "too long"
        except Exception:  # A judge need not expect what an edit may answer.
            return "fails"
        return "fails" if isinstance(found, Failure) else "passes"

    def _ask(self, check: Check, case: Case, /, **changes: Any) -> Answer:
        self.calls += 1
        try:
            answer = self.folder.observe(check.probe, self.target, case.blob, changes)
            return answer if check.probe.is_random else plain(answer)
        except (Exception, SystemExit):
            raise Failure("raised") from None
