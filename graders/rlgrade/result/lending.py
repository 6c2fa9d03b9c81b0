"""One mistake costs points once: run a failed name again, on the reference's version of what it
relies on. Such a run yields only pass or fail."""

import copy
import dataclasses
import runpy
from collections import Counter
from functools import cached_property

from rlgrade.result.grading import Grading, Loans
from rlgrade.result.patching import Loan, patched, reference_uses
from rlgrade.result.points import dearest, points_by_check
from rlgrade.spec.check import part_of

# The containers in which a name may answer, and the reference does not.
OTHER_FORMS = {"list", "tuple", "Tensor"}
MAX_HANGS = 3  # A name that hangs on this many loans gets no more.


def charged_to(grading: Grading, payer: str) -> Grading:
    """Return a copy in which this name pays for the shared base class, and the others do not."""
    loans, base = grading.loans, grading.assignment.manifest.shared_base
    assert base
    mended = set().union(*loans.mended.values())
    spared = mended - loans.mended[payer]
    restored = {check: names for check, names in loans.restored.items() if check not in mended}
    charged = copy.copy(grading)
    charged.loans = dataclasses.replace(
        loans,
        restored=restored | dict.fromkeys(spared, (base.name,)),
        charged=dict.fromkeys(loans.mended[payer] if spared else [], base.name),
    )
    return charged


class Lender:
    """Tries loans, and records what they restore in its own copy of a Grading."""

    def __init__(self, grading: Grading) -> None:
        self.grading = copy.copy(grading)
        self.loans = self.grading.loans = Loans()
        self.assignment = grading.assignment
        self.reference = reference_uses(self.assignment)
        base = self.assignment.manifest.shared_base
        self.base = base.name if base else ""
        self.settled: set[str] = set()
        self.hangs: Counter[str] = Counter()

    @cached_property
    def mendings(self) -> list[str]:
        """The ways in which the shared base class can be mended, the likeliest first."""
        base = self.assignment.manifest.shared_base
        return list(runpy.run_path(str(base.mender))["WAYS"]) if base else []

    def settle(self, name: str) -> None:
        """Try a name's loans until it passes, once those that it relies on are settled."""
        grading = self.grading
        if name in self.settled or grading.kind(name) == "no import":
            return
        self.settled.add(name)
        for other in grading.blame(name):
            self.settle(other)
        blamed, lendable = grading.blame(name), self.lendable(name)
        failing = tuple(other for other in lendable if other in blamed)
        parents = [other for other in failing if self.reference.among(other, [self.base])]
        for loan in self._loans(name, lendable, failing, parents):
            passed = self.try_loan(name, loan)
            if parents and self.assignment.checks_of(name)[0].id in grading.unearned(name) - passed:
                continue  # Without a right update of its own, all that passes is the parent's.
            culprits = blamed or grading.inexact.get(name) or loan.names
            self.loans.restored.update(dict.fromkeys(passed, tuple(culprits)))
        if failing and grading.unearned(name) and name not in self.loans.unsettled:
            self.loans.borrowed[name] = list(failing)

    def charge_base_once(self) -> None:
        """If mending the stubs' base class helps several names, only the dearest one pays."""
        grading = self.grading
        heirs = [name for name in grading.failed() if grading.uses.among(name, [self.base])]
        heirs = [name for name in heirs if grading.kind(name) != "no import"]
        heirs = [name for name in heirs if name in grading.assigned]  # A skipped one cannot pay.
        if len(heirs) < 2:
            return
        mended: dict[str, set[str]] = {name: set() for name in heirs}
        for name in heirs:
            for way in self.mendings:
                if grading.unearned(name) - mended[name]:
                    mended[name] |= self.try_loan(name, Loan(self.lendable(name), self.base, way))
        self.loans.mended.update(mended)
        points = points_by_check(self.assignment, grading.settings)
        self.grading = charged_to(grading, dearest(mended, points, grading.settings.extra))
        self.loans = self.grading.loans

    def lendable(self, name: str) -> tuple[str, ...]:
        """List what a name calls, with two exceptions.

        A failed name that calls it in turn may hold its mistake, and a name whose reference needs
        it would give its answer away.
        """
        failed, blamed = self.grading.failed(), self.grading.blame(name)
        return tuple(
            other
            for other in self.grading.calls(name)
            if other in blamed or other not in failed
            if not self.reference.among(other, [name])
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
            loans += [Loan(rest, parent, way) for way in self.mendings]
        return list(dict.fromkeys(loans))

    def try_loan(self, name: str, loan: Loan) -> set[str]:
        """Return those of a name's failed checks that pass with a loan."""
        grading = self.grading
        if not grading.unearned(name) or self.hangs[name] == MAX_HANGS:
            return set()
        usage = dataclasses.replace(grading.usage)  # Not even how much it prints is reported.
        with grading.runner(part_of(name), patched(grading, name, loan), usage) as runner:
            runs = runner.retry(name, grading.unearned(name), hidden=True)
        self.hangs[name] += any(run.kind == "hang" for run in runs)
        for run in runs:
            if run.was_not_run:
                self.loans.unsettled[name] = run.kind
        passed = {run.check.id for run in runs if run.passed}
        return passed if grading.blame(name) or grading.fails_alone(name, passed) else set()
