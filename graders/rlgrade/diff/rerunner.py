"""Running one name again, in the submission and in the reference."""

from functools import partial
from typing import Any

from rlgrade.diff import reference_jobs
from rlgrade.diff.reference import ReferenceRunner
from rlgrade.judge.runs import FINAL, Usage
from rlgrade.judge.verdict import verdict
from rlgrade.probe.clock import Clock
from rlgrade.result.grading import Grading
from rlgrade.spec.check import Answer, Args, Case, Check
from rlgrade.spec.failure import Failure

SECONDS = 20  # For all the further runs of one check. Only slow code comes near it.


class Rerunner:
    """The further runs of a check. After a hang or a crash, the submission is not run again."""

    def __init__(self, grading: Grading, reference: ReferenceRunner) -> None:
        self.grading, self.reference = grading, reference
        self.usage = Usage(Clock(SECONDS))
        self.stopped: Failure | None = None

    def fair_case(self, check: Check, args: Args) -> Case | None:
        """Make a case with the reference's answer, unless the reference refuses these arguments."""
        return self.reference.run(reference_jobs.fair_case, check, args)

    def ask_reference(self, check: Check, args: Args) -> Answer:
        """Return what the check's probe sees of the reference, or raise Failure."""
        return self.reference.run(reference_jobs.probe_answer, check, args, check.probe)

    def ask(self, check: Check, case: Case, /, **changes: Any) -> Answer:
        """Return what the check's probe sees of the submission, or raise Failure."""
        if self.stopped:
            raise self.stopped
        # A fresh process each time, so that no answer is due to what an earlier one left behind.
        with self.grading.runner(check.part, usage=self.usage) as runner:
            try:
                return runner.ask(check, case, "hidden", **changes)
            except Failure as failure:
                self.stopped = failure if failure.kind in FINAL else None
                raise

    def failure(self, check: Check, case: Case) -> Failure | None:
        """Judge the submission on a case."""
        found = verdict(check, case, partial(self.ask, check, case))
        return found if isinstance(found, Failure) else None
