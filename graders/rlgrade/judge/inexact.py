"""Finding a name that passes only within the tolerance, and whose error may grow in its callers."""

from dataclasses import replace

from rlgrade.judge.compare import BY_TOLERANCE, agree, compare, wanted
from rlgrade.judge.runs import CheckRun, PartRunner
from rlgrade.judge.verdict import judge_of
from rlgrade.key.key import Key
from rlgrade.spec.check import Ask, Case, Code
from rlgrade.spec.failure import Failure

EXACT = 0.01  # Of the tolerance. Rounding to float32 stays within this.
NEAR = 1000  # Times the tolerance. A sum of a thousand terms makes no more of an error.


def is_nearly_right(runs: list[CheckRun], key: Key) -> bool:
    """Say whether every visible failure is a number that is only a little off."""
    if any(run.kind == "no library" for run in runs):  # Its key may need the library too.
        return False
    nearness = [
        _is_near(failure, case)
        for run in runs
        for case, failure in zip(key.cases(run.check), run.failures, strict=False)
        if failure and failure.kind != "skipped"
    ]
    return bool(nearness) and all(nearness)


def _is_near(failure: Failure, case: Case) -> bool:
    if failure.kind != "value":
        return False
    label = failure.label
    return agree(failure.got.get(label), failure.expected[label], NEAR * case.tolerance)


def is_inexact(runner: PartRunner, name: str) -> bool:
    """Say whether a name that passes is off by more than rounding on some visible case."""
    strict = (
        replace(check, judge=Code.of(_exactly))
        for check in runner.harness.assignment.checks_of(name)
        if judge_of(check) in BY_TOLERANCE and not check.accept
    )
    runs = (runner.run_check(check, "visible", [], thorough=False) for check in strict)
    return any(run.kind == "value" for run in runs)


def _exactly(case: Case, ask: Ask) -> None:
    compare(ask(), wanted(case), EXACT * case.tolerance)
