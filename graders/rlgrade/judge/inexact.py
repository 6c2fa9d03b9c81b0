"""Finding a name that passes only within the tolerance, and whose error may grow in its callers."""

from dataclasses import replace

from rlgrade.spec.check import Ask, Case, Failure
from rlgrade.checks import checks_of
from rlgrade.judge.judges import agree, close_relatively, close_together, wanted
from rlgrade.judge.runs import PartRunner, CheckRun

EXACT = 0.01  # Of the tolerance. Rounding to float32 stays within this.
NEAR = 1000  # Times the tolerance. The contract's longest sums make no more of an error.
BY_TOLERANCE = (None, close_together, close_relatively)


def is_nearly_right(check_runs: list[CheckRun]) -> bool:
    """Say whether every visible failure is a number that is only a little off."""
    failures = [failure for check_run in check_runs for failure in check_run.failures if failure and failure.kind != "skipped"]
    return bool(failures) and all(map(_is_near, failures))


def _is_near(failure: Failure) -> bool:
    if failure.kind != "value":
        return False
    return agree(failure.got.get(failure.label), failure.expected[failure.label], factor=NEAR)


def is_inexact(runner: PartRunner, name: str) -> bool:
    """Say whether a name that passes is off by more than rounding on some visible case."""
    checks = [check for check in checks_of(name) if check.judge in BY_TOLERANCE]
    strict = (replace(check, judge=_exactly) for check in checks)
    return any(
        runner.check_run(check, "visible", [], thorough=False).kind == "value" for check in strict
    )


def _exactly(case: Case, ask: Ask) -> None:
    got = ask()
    for label, expected in wanted(case).items():
        if not agree(got.get(label), expected, factor=EXACT):
            raise Failure("value")
