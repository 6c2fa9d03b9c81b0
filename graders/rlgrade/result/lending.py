"""One mistake costs points once: run a failed name again, on the reference's version of what it
relies on. Such a run yields only pass or fail."""

import dataclasses
from collections import Counter

from rlgrade.spec.check import part_of
from rlgrade.checks import checks_of
from rlgrade.result.grading import Grading, points_by_check
from rlgrade.result.patching import BASE, Loan, patched, reference_uses

# The ways of tabular_base.py, the likeliest first.
BASE_MENDINGS = [
    *("pi and get_action", "q_value", "swap ε and γ"),
    *("table of pairs", "table of dicts", "table of rows", "actions' indices"),
]
# The containers in which the contract lets a name answer, and the reference does not.
OTHER_FORMS = {"list", "tuple", "Tensor"}
MAX_HANGS = 3  # A name that hangs on this many loans gets no more.


def lend(grading: Grading) -> None:
    """Settle every failed name, and then the base class that some of them share."""
    lender = Lender(grading)
    for name in grading.failed():
        lender.settle(name)
    lender.charge_base_once()


class Lender:
    """Tries loans on one Grading, and records in it what they restore."""

    def __init__(self, grading: Grading) -> None:
        self.grading = grading
        self.settled: set[str] = set()
        self.hangs: Counter[str] = Counter()

    def settle(self, name: str) -> None:
        """Try a name's loans until it passes, once those that it relies on are settled."""
        grading = self.grading
        if name in self.settled or grading.kind(name) == "no import":
            return
        self.settled.add(name)
        for other in grading.blame(name):
            self.settle(other)
        blamed, lendable = grading.blame(name), self._lendable(name)
        failing = tuple(other for other in lendable if other in blamed)
        parents = [other for other in failing if reference_uses().among(other, [BASE])]
        for loan in self._loans(name, lendable, failing, parents):
            passed = self._try(name, loan)
            if parents and checks_of(name)[0].id in grading.unearned(name) - passed:
                continue  # Without a right update of its own, all that passes is the parent's.
            culprits = blamed or grading.inexact.get(name) or loan.names
            grading.restored |= dict.fromkeys(passed, tuple(culprits))
        if failing and grading.unearned(name) and name not in grading.unsettled:
            grading.borrowed[name] = list(failing)

    def charge_base_once(self) -> None:
        """If mending the template's base class helps several names, only the dearest one pays."""
        grading = self.grading
        heirs = [name for name in grading.failed() if grading.uses.among(name, [BASE])]
        heirs = [name for name in heirs if grading.kind(name) != "no import"]
        if len(heirs) < 2:
            return
        mended: dict[str, set[str]] = {name: set() for name in heirs}
        for name in heirs:
            for way in BASE_MENDINGS:
                if grading.unearned(name) - mended[name]:
                    mended[name] |= self._try(name, Loan(self._lendable(name), BASE, way))
        points = points_by_check(grading.settings)
        dearest = max(heirs, key=lambda name: sum(points[check] for check in mended[name]))
        charged = mended.pop(dearest)
        if spared := set().union(*mended.values()):
            grading.restored |= dict.fromkeys(spared, (BASE,))
            grading.charged = dict.fromkeys(charged, BASE)

    def _lendable(self, name: str) -> tuple[str, ...]:
        """List what a name calls, with two exceptions.

        A failed name that calls it in turn may hold its mistake, and a name whose reference needs
        it would give its answer away.
        """
        failed, blamed = self.grading.failed(), self.grading.blame(name)
        return tuple(
            other
            for other in self.grading.calls(name)
            if other in blamed or other not in failed
            if not reference_uses().among(other, [name])
        )

    def _loans(
        self, name: str, lendable: tuple[str, ...], failing: tuple[str, ...], parents: list[str]
    ) -> list[Loan]:
        """Lend the least first, since a student's own code may suit its callers better."""
        grading, loans = self.grading, []
        if grading.blame(name):  # Even an empty loan brings what can be read of a broken file.
            readable = tuple(other for other in failing if grading.kind(other) != "no import")
            loans += [Loan(readable), Loan(failing)]
        if lendable:
            loans.append(Loan(lendable))
        if any(OTHER_FORMS & set(grading.forms.get(other, [])) for other in lendable):
            loans.append(Loan(lendable, keeps_forms=False))
        for parent in parents:
            rest = tuple(other for other in lendable if other != parent)
            loans += [Loan(rest, parent, way) for way in BASE_MENDINGS]
        return list(dict.fromkeys(loans))

    def _try(self, name: str, loan: Loan) -> set[str]:
        """Return those of a name's failed checks that pass with a loan."""
        grading = self.grading
        if not grading.unearned(name) or self.hangs[name] == MAX_HANGS:
            return set()
        usage = dataclasses.replace(grading.usage)  # Not even how much it prints is reported.
        with grading.runner(part_of(name), patched(grading, name, loan), usage) as runner:
            check_runs = runner.retry(name, grading.unearned(name), hidden=True)
        self.hangs[name] += any(check_run.kind == "hang" for check_run in check_runs)
        for check_run in check_runs:
            if check_run.was_not_run:
                grading.unsettled[name] = check_run.kind
        passed = {check_run.check.id for check_run in check_runs if check_run.passed}
        return passed if grading.blame(name) or grading.fails_alone(name, passed) else set()
