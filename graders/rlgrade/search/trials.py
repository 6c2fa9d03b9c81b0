"""Trying the loaded code on a name's visible cases, and counting the work that it takes."""

import dataclasses
import pickle
import sys
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from rlgrade.judge.verdict import verdict
from rlgrade.probe.calls import Folder
from rlgrade.probe.pulse import pulse
from rlgrade.search.steps import OutOfSteps, Steps
from rlgrade.spec.answers import plain
from rlgrade.spec.check import Answer, Case, Check
from rlgrade.spec.failure import Failure

Outcome = Literal["passes", "fails", "too long"]
FIRST_STEPS = 20_000  # For a case that has yet to be run.
SPARE_BYTES = 12_000  # For a variable, beyond what the case's own numbers would take in a list.
MAX_COMPARED = 12  # Failing cases, of which the quickest is sought.
FEW_DRAWS = 24  # Enough to turn down most edits of a random function.
# Work is counted in units that take about a microsecond.
WORK_OF_A_PROBE, WORK_OF_A_CALL, MAX_WORK_OF_A_STEP = 60, 0.25, 20
MAX_WORK_OF_A_RUN = 3_000_000
STEPS_OF_A_PROBE = 20  # What a probe does around the calls counts as this many.
WORK_OF_A_SPIED_STEP = 8  # A check that rules out some calls looks at every call.


@dataclass(eq=False)
class Trial:
    check: Check
    case: Case
    steps: int = FIRST_STEPS  # What an edit may take at its first try.


class Trials:
    """Those that have turned an edit down come first, and among them the quickest."""

    def __init__(self, folder: Folder, name: str, failing: list[Trial], passing: list[Trial]):
        self.folder, self.target = folder, folder.load(name)
        self.failing, self.trials = failing, [*failing, *passing]
        self.screens: list[Trial] = []
        self.steps = Steps()
        self.work, self.work_of_a_step = 0.0, 1.0
        self.has_weighed_a_loop = False

    def choose_first(self) -> None:
        """Run the unedited code, to find its quickest failing case and what a step costs there."""
        quickest, fewest = self.failing[0], FIRST_STEPS
        for trial in self.failing[:MAX_COMPARED]:
            if self.run(trial, fewest) == "fails" and self.steps.taken < fewest:
                quickest, fewest = trial, self.steps.taken
        first = _with_few_draws(quickest) if quickest.check.probe.is_random else quickest
        outcome = self._weigh_a_step(first, FIRST_STEPS)
        self._screen_with(first, self.steps.taken if outcome != "too long" else 0)

    def _weigh_a_step(self, trial: Trial, steps: int) -> Outcome:
        """Count all the calls that a run makes, in libraries too."""
        calls: list[None] = []
        sys.setprofile(lambda *_: calls.append(None))
        outcome = self.run(trial, steps)
        sys.setprofile(None)
        per_step = len(calls) / (self.steps.taken + STEPS_OF_A_PROBE)
        least = WORK_OF_A_SPIED_STEP if trial.check.probe.forbid else self.work_of_a_step
        self.work_of_a_step = min(max(WORK_OF_A_CALL * per_step, least), MAX_WORK_OF_A_STEP)
        self.has_weighed_a_loop = self.steps.taken > STEPS_OF_A_PROBE
        return outcome

    def run_all(self, patience: int) -> Outcome:
        """Run the trials until one does not pass. Each gets `patience` times its usual steps."""
        for trial in self.screens:
            outcome = self.run(trial, patience * trial.steps)
            if outcome == "too long" and not self.has_weighed_a_loop:  # The unedited code raised.
                self._weigh_a_step(trial, trial.steps)
            if outcome != "passes":
                return outcome
        steps = patience * FIRST_STEPS
        for trial in [trial for trial in self.trials if trial not in self.screens]:
            outcome = self.run(trial, steps)
            if outcome == "fails":
                self._screen_with(trial, self.steps.taken)
            if outcome != "passes":
                return outcome
            steps *= 2  # The more it has passed, the less likely it is to run for ever.
        return "passes"

    def _screen_with(self, trial: Trial, steps_taken: int) -> None:
        trial.steps = 5 * steps_taken + 300
        self.screens = sorted([*self.screens, trial], key=lambda each: each.steps)

    def run(self, trial: Trial, steps: int) -> Outcome:
        pulse()
        steps = min(steps, int(MAX_WORK_OF_A_RUN / self.work_of_a_step))
        self.steps.start(steps, SPARE_BYTES + 8 * len(trial.case.blob))
        try:
            has_failed = isinstance(
                verdict(trial.check, trial.case, partial(self._ask, trial), is_shown=False), Failure
            )
        except OutOfSteps:
            return "too long"
        except Exception:  # A judge need not expect what an edit may answer.
            has_failed = True
        finally:
            self.work += self.work_of_a_step * (self.steps.taken + STEPS_OF_A_PROBE)
        return "fails" if has_failed else "passes"

    def _ask(self, trial: Trial, /, **changes: Any) -> Answer:
        self.work += WORK_OF_A_PROBE
        probe = trial.check.probe
        try:
            answer = self.folder.observe(probe, self.target, trial.case.blob, changes)
            return answer if probe.is_random else plain(answer)
        except (Exception, SystemExit):
            raise Failure("raised") from None


def _with_few_draws(trial: Trial) -> Trial:
    """Make a random case that is quick to fail. The whole case must still be passed."""
    case = trial.case
    answer = case.answer["draws"][:FEW_DRAWS]
    draws = case.args["rng"]._replace(size=len(answer), tests_repeating=False)
    blob = pickle.dumps(case.args | {"rng": draws})
    return Trial(trial.check, dataclasses.replace(case, blob=blob, answer={"draws": answer}))
