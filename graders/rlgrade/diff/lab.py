"""Running cases that are not in the key, on the submission and on the reference."""

import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from rlgrade.submission import imports
from rlgrade.spec.check import Answer, Args, Case, Check
from rlgrade.spec.failure import Failure
from rlgrade.result.grading import Grading
from rlgrade.judge.compare import verdict
from rlgrade.probe.client import Limits, Worker
from rlgrade.probe.clock import Clock
from rlgrade.result.selection import reference_files
from rlgrade.diff import oracle
from rlgrade.judge.runs import FINAL, Usage

SECONDS = 20  # For all the further runs of one name. Only slow code comes near it.
REFERENCE_SECONDS = 120  # The course's own limit may be too short to load an optimizer.


class Rerunner:
    """The further runs of one name. After a hang or a crash, the submission is not run again."""

    def __init__(self, grading: Grading, part: str) -> None:
        self.grading, self.harness, self.part = grading, grading.harness, part
        self.usage = Usage(Clock(SECONDS))
        self.stopped: Failure | None = None
        self.worker: Worker | None = None

    def __enter__(self) -> "Rerunner":
        return self

    def __exit__(self, *_: object) -> None:
        if self.worker:
            self.worker.close()

    def reference(self, function: Callable[..., Any], *args: Any) -> Any:
        """Call a function of `oracle`, in a worker that holds no student's code."""
        if not (self.worker and self.worker.alive):
            library = imports.library(reference_files(), [self.part])
            limits = Limits(REFERENCE_SECONDS, self.harness.limits.memory_mb)
            self.worker = Worker(self.harness.launcher, library, {}, limits, [oracle.__name__])
        return self.worker.request("job", function, [], args)

    def case(self, check: Check, args: Args, probe: Any = None) -> Case:
        """Make a case with the reference's answer. Raise Failure if the reference has none."""
        answer, truth = self.reference(oracle.answer_and_truth, check.id, args, probe)
        return Case(pickle.dumps(args), answer, truth, frozenset())

    def ask(self, check: Check, case: Case, probe: Any = None, **changes: Any) -> Answer:
        """Return what a probe sees of the submission, or raise Failure."""
        if self.stopped:
            raise self.stopped
        # A fresh process each time, so that no answer is due to what an earlier one left behind.
        with self.grading.bench(self.part, usage=self.usage) as bench:
            try:
                check = replace(check, probe=probe or check.probe)
                return bench.ask(check, case, "hidden", **changes)
            except Failure as miss:
                self.stopped = miss if miss.kind in FINAL else None
                raise

    def miss(self, check: Check, case: Case) -> Failure | None:
        """Judge the submission on a case."""
        found = verdict(check, case, partial(self.ask, check, case))
        return found if isinstance(found, Failure) else None
