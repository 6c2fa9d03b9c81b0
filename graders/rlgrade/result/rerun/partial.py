"""Running those parts whose earlier results may no longer hold, and keeping the others'."""

from collections.abc import Callable
from dataclasses import replace

from rlgrade.judge.runs import CheckRun
from rlgrade.result.basis import Basis, Wording
from rlgrade.result.grading import Grading
from rlgrade.result.lines import with_lines
from rlgrade.result.reporting import report_on
from rlgrade.result.rerun.checks import Checks
from rlgrade.result.rerun.inputs import PartInputs
from rlgrade.result.rerun.rescoring import Rescorer
from rlgrade.result.rerun.separate import (
    is_clear_of_stops,
    is_separable,
    names_with_remarks,
    steady_parts,
)
from rlgrade.result.rerun.wordings import Wordings
from rlgrade.result.results import Report
from rlgrade.result.settling import settled
from rlgrade.spec.check import part_of, parts_of


def grade_again(start: Callable[[], Grading], checks: Checks, earlier: Report) -> Report:
    """Give the report that running every part would, and the basis for the next time.

    `start` gives a Grading in which nothing has run. `earlier` may be of other files or checks.
    """
    return _Rerun(start(), checks, earlier).report() or grade_again(start, checks, Report([]))


class _Rerun:
    def __init__(self, grading: Grading, checks: Checks, earlier: Report) -> None:
        self.grading, self.earlier, self.basis = grading, earlier, earlier.basis or Basis()
        self.inputs = PartInputs(grading, checks)
        self.failed_before = _failed_parts(earlier)
        self.kept = [
            part
            for part in self.inputs.parts
            if self.basis.digests.get(part)
            == self.inputs.digest(part, has_passed=part not in self.failed_before)
        ]

    def report(self) -> Report | None:
        """Return None if what has run turns out to bear on the parts that were to be kept."""
        self._run()
        grading, inputs = self.grading, self.inputs
        seconds = grading.usage.clock.used + (self.basis.seconds if self.kept else 0)
        if self.kept and not (
            is_separable(grading, seconds)
            and all(is_clear_of_stops(inputs, p, p not in self.failed_before) for p in self.kept)
        ):
            return None
        ran = [part for part in inputs.parts if part not in self.kept]
        new = with_lines(report_on(grading, inputs.names(ran)), grading, inputs.names(ran))
        report = self._with_kept(new)
        stands_apart = is_separable(grading, seconds)
        basis = Basis(seconds=round(seconds, 2), ran=ran)
        if grading.loans.shared:
            groups = filter(None, [grading.loans.mended, *grading.loans.shared])
            shared = [{name: sorted(group[name]) for name in group} for group in groups]
            unknown: dict[str, Wording] = dict.fromkeys(grading.assigned)
            basis = replace(basis, shared=shared, if_skipped=unknown, if_switched=unknown)
        else:
            basis = self._with_wordings(basis, new, steady_parts(inputs) if stands_apart else [])
        if stands_apart:
            basis = self._with_digests(basis, report, new)
        report = replace(report, basis=basis)
        return Rescorer(grading.assignment, grading.settings).with_points(report)

    def _run(self) -> None:
        """Run the parts that are not kept, and those whose failures bear on one that then fails."""
        grading, inputs = self.grading, self.inputs
        passed = [part for part in self.kept if part not in self.failed_before]
        for name in inputs.names(passed):
            grading.runs[name] = [CheckRun(each, []) for each in grading.assignment.checks_of(name)]
            if name in self.basis.forms:
                grading.forms[name] = self.basis.forms[name]
        grading.run(inputs.names([p for p in inputs.parts if p not in self.kept]), self._next)
        ran = parts_of(grading.runs)
        self.kept = [part for part in self.kept if part in passed or part not in ran]
        if grading.failed():
            self.grading = settled(grading)

    def _next(self, failed: str) -> list[str]:
        """As in a whole grading, a skipped name runs only after all the assigned ones."""
        grading, inputs = self.grading, self.inputs
        related = [other for part in parts_of(grading.failed()) for other in inputs.related(part)]
        waiting = [name for name in inputs.names(related) if name not in grading.runs]
        return waiting or grading.needs(failed)

    def _with_kept(self, new: Report) -> Report:
        """Add the kept parts. They have no notes and no flags, or they would not have been kept."""
        old = [result for result in self.earlier.results if part_of(result.name) in self.kept]
        results = {result.check: result for result in [*old, *new.results]}
        ordered, leaderboard = [], {}
        for name in self.grading.assigned:
            source = self.earlier if part_of(name) in self.kept else new
            for check in self.grading.assignment.checks_of(name):
                ordered.append(results[check.id])
                if check.leaderboard in source.leaderboard:
                    leaderboard[check.leaderboard] = source.leaderboard[check.leaderboard]
        kept = {
            name: each for name, each in self.earlier.repairs.items() if part_of(name) in self.kept
        }
        repairs = dict(sorted((kept | new.repairs).items()))
        return replace(new, results=ordered, leaderboard=leaderboard, repairs=repairs)

    def _with_wordings(self, basis: Basis, new: Report, steady: list[str]) -> Basis:
        """Note how other points would word the report. Only `steady` parts can lose a name."""
        grading, old, kept = self.grading, self.basis, self.inputs.names(self.kept)
        wordings = Wordings(grading, self.inputs.names(basis.ran), new)
        kept_checks = {check.id for name in kept for check in grading.assignment.checks_of(name)}
        users, if_skipped, if_switched = {}, {}, {}
        for name in grading.assigned:
            kept_users = [user for user in old.users.get(name, []) if user in kept]
            users[name] = sorted([*kept_users, *wordings.users.get(name, [])])
            if_switched[name] = wordings.if_switched(name)
            if_skipped[name] = wordings.if_skipped(name) if part_of(name) in steady else None
            if name in kept or kept_users:
                for now, then in [(if_skipped, old.if_skipped), (if_switched, old.if_switched)]:
                    now[name] = _joined(now[name], then.get(name, {}), kept_checks)
        has_kept_heirs = any(name in kept for name in old.mended)
        return replace(
            basis,
            mended=old.mended if has_kept_heirs else wordings.mended,
            if_payer=old.if_payer if has_kept_heirs else wordings.if_payer(),
            users={name: each for name, each in users.items() if each},
            if_skipped={name: each for name, each in if_skipped.items() if each != {}},
            if_switched={name: each for name, each in if_switched.items() if each != {}},
        )

    def _with_digests(self, basis: Basis, report: Report, new: Report) -> Basis:
        """Note which parts can be kept next time."""
        grading, inputs, failed = self.grading, self.inputs, _failed_parts(report)
        remarked = names_with_remarks(grading, inputs.names(basis.ran), new)
        remarked += [name for name, wording in basis.if_payer.items() if wording is None]
        digests = {
            part: inputs.digest(part, has_passed=part not in failed)
            for part in inputs.parts
            if part not in parts_of(remarked)
            and is_clear_of_stops(inputs, part, has_passed=part not in failed)
        }
        passed = inputs.names([part for part in digests if part not in failed])
        forms = {name: grading.forms[name] for name in passed if name in grading.forms}
        return replace(basis, digests=digests, forms=forms)


def _joined(new: Wording, old: Wording, kept_checks: set[str]) -> Wording:
    if new is None or old is None:
        return None
    return new | {check: fields for check, fields in old.items() if check in kept_checks}


def _failed_parts(report: Report) -> list[str]:
    return parts_of(result.name for result in report.results if result.status != "passed")
