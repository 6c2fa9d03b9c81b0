"""One mistake costs points once: run a failed name again, on the reference's version of what it
relies on. Such a run yields only pass or fail."""

import dataclasses

from rlgrade.check import part_of
from rlgrade.checks import checks_of
from rlgrade.grading import Grading, points_by_check
from rlgrade.staff.patching import BASE, Loan, patched, reference_uses

# The ways of tabular_base.py, the likeliest first.
BASE_MENDINGS = [
    *("pi and get_action", "q_value", "swap ε and γ"),
    *("table of pairs", "table of dicts", "table of rows"),
]
OTHER_FORMS = {
    "list",
    "tuple",
    "Tensor",
}  # In which an answer may come, where the reference's is not.


def lend(grading: Grading) -> None:
    """Settle every failed name, those that it relies on first, and then their base class."""
    settled: set[str] = set()

    def settle(name: str) -> None:
        if name in settled:
            return
        settled.add(name)
        for other in grading.blame(name):
            settle(other)
        if grading.kind(name) != "no import":
            _lend_to(grading, name)

    for name in grading.failed():
        settle(name)
    _charge_base_once(grading)


def _lendable(grading: Grading, name: str) -> list[str]:
    """List what a name calls, but for failed names that call it in turn, and those whose
    reference holds the answer to the name on trial."""
    failed, blamed = grading.failed(), grading.blame(name)
    return [
        other
        for other in grading.calls(name)
        if (other in blamed or other not in failed) and not reference_uses().among(other, [name])
    ]


def _lend_to(grading: Grading, name: str) -> None:
    """Lend as little as may do, since a student's own right code may suit its callers better."""
    blamed, everything = grading.blame(name), _lendable(grading, name)
    failing = [other for other in everything if other in blamed]
    readable = [other for other in failing if grading.kind(other) != "no import"]
    loans = [everything] if everything else []
    if blamed:  # With nothing lent, it still gets what can be read of a file with a syntax error.
        loans[:0] = [readable, failing]
    tries = [Loan(names) for names in dict.fromkeys(map(tuple, loans))]
    if any(OTHER_FORMS & set(grading.forms.get(other, [])) for other in everything):
        tries.append(Loan(tuple(everything), keeps_forms=False))
    parents = [other for other in failing if reference_uses().among(other, [BASE])]
    for parent in parents:
        rest = tuple(other for other in everything if other != parent)
        tries += [Loan(rest, parent, way) for way in BASE_MENDINGS]
    for loan in tries:
        passed, finished = _try(grading, name, loan)
        if parents and checks_of(name)[0].id in grading.unearned(name) - passed:
            passed = set()  # Without a right update of its own, all that passes is the parent's.
        culprits = blamed or grading.inexact.get(name) or loan.names
        grading.restored |= dict.fromkeys(passed, tuple(culprits))
        if name not in grading.failed():
            return
        if failing and finished and loan == Loan(loan.names):
            grading.borrowed[name] = list(loan.names)


def _charge_base_once(grading: Grading) -> None:
    """If mending the template's base class helps several names, only the dearest of them pays."""
    heirs = [name for name in grading.failed() if grading.uses.among(name, [BASE])]
    heirs = [name for name in heirs if grading.kind(name) != "no import"]
    if len(heirs) < 2:
        return
    mended: dict[str, set[str]] = {name: set() for name in heirs}
    for name in heirs:
        for way in BASE_MENDINGS:
            if grading.unearned(name) - mended[name]:
                loan = Loan(tuple(_lendable(grading, name)), BASE, way)
                mended[name] |= _try(grading, name, loan)[0]
    points = points_by_check(grading.settings)
    dearest = max(heirs, key=lambda name: sum(points[check] for check in mended[name]))
    for name in heirs:
        if name != dearest:
            grading.restored |= dict.fromkeys(mended[name], (BASE,))
    if any(mended[name] for name in heirs if name != dearest):
        grading.charged = dict.fromkeys(mended[dearest], BASE)


def _try(grading: Grading, name: str, loan: Loan) -> tuple[set[str], bool]:
    """Return the checks that pass with a loan, and whether there was time to run them all."""
    submission = patched(grading, name, loan)
    usage = dataclasses.replace(grading.usage)  # Not even how much such a run prints is reported.
    with grading.bench(part_of(name), submission, usage) as bench:
        trials = bench.retry(name, grading.unearned(name), hidden=True)
    passed = {trial.check.id for trial in trials if trial.passed}
    if not grading.blame(name):
        passed = grading.failing_alone(name, passed)
    return passed, not any(trial.was_not_run for trial in trials)
