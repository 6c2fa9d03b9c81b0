"""Finding a name that passes only within the tolerance, and whose error may grow in its callers."""

from dataclasses import replace

from rlgrade.check import Ask, Case, Miss
from rlgrade.checks import checks_of
from rlgrade.judges import agree, close_relatively, close_together, wanted
from rlgrade.trials import Bench, Trial

EXACT = 0.01  # Of the tolerance. Rounding to float32 stays within this.
NEAR = 1000  # Times the tolerance. The contract's longest sums make no more of an error.
BY_TOLERANCE = (None, close_together, close_relatively)


def is_nearly_right(trials: list[Trial]) -> bool:
    """Say whether every visible failure is a number that is only a little off."""
    misses = [miss for trial in trials for miss in trial.misses if miss and miss.kind != "skipped"]
    return bool(misses) and all(map(_is_near, misses))


def _is_near(miss: Miss) -> bool:
    if miss.kind != "value":
        return False
    return agree(miss.got.get(miss.label), miss.expected[miss.label], factor=NEAR)


def is_inexact(bench: Bench, name: str) -> bool:
    """Say whether a name that passes is off by more than rounding on some visible case."""
    checks = [check for check in checks_of(name) if check.judge in BY_TOLERANCE]
    strict = (replace(check, judge=_exactly) for check in checks)
    return any(
        bench.trial(check, "visible", [], thorough=False).kind == "value" for check in strict
    )


def _exactly(case: Case, ask: Ask) -> None:
    got = ask()
    for label, expected in wanted(case).items():
        if not agree(got.get(label), expected, factor=EXACT):
            raise Miss("value")
