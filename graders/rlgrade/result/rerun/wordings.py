"""Wording a finished grading as other points would have it. No code of the submission's runs."""

from dataclasses import replace

from rlgrade.result.basis import Wording
from rlgrade.result.grading import Grading
from rlgrade.result.lending import charged_to
from rlgrade.result.lines import with_known_lines
from rlgrade.result.reporting import report_on
from rlgrade.result.rerun.rescoring import wording_of
from rlgrade.result.results import Report


class Wordings:
    """`report` is the one on the `names` that have run."""

    def __init__(self, grading: Grading, names: list[str], report: Report) -> None:
        self.grading, self.names, self.report = grading, names, report
        mended = grading.loans.mended if any(grading.loans.mended.values()) else {}
        self.mended = {name: sorted(checks) for name, checks in mended.items()}
        self.charged = {name: charged_to(grading, name) for name in mended}
        self.failed = [name for name in names if not all(r.passed for r in grading.runs[name])]
        self.users: dict[str, list[str]] = {}
        for user in self.failed:
            for name in grading.needs(user):
                self.users.setdefault(name, []).append(user)

    def if_payer(self) -> dict[str, Wording]:
        """Word, for each payer, all the results that depend on who pays."""
        reports = {name: _worded(each, self.names) for name, each in self.charged.items()}
        wordings = [_difference(self.report, report) for report in reports.values()]
        if None in wordings:
            return dict.fromkeys(reports)
        checks = {check for wording in wordings for check in wording or {}}
        return {name: wording_of(report, checks) for name, report in reports.items()}

    def if_switched(self, name: str) -> Wording:
        extra = list(set(self.grading.settings.extra) ^ {name})
        return self._if(name, stays=True, extra=extra)

    def if_skipped(self, name: str) -> Wording:
        """In a circle of calls, or among the base class's heirs, a skip moves the blame."""
        is_in_a_circle = set(self.users.get(name, [])) & set(self.grading.needs(name))
        if is_in_a_circle or name in self.mended:
            return None
        return self._if(name, stays=False, skip=[*self.grading.settings.skip, name])

    def _if(self, name: str, stays: bool, **change: list[str]) -> Wording:
        users = self.users.get(name, [])
        before = [each for each in self.names if each == name or each in users]
        after = [each for each in before if stays or each != name]
        if not (users or name in self.failed or (name in self.names and self._has_remarks)):
            return {}
        wordings = []
        for grading in self.charged.values() or [self.grading]:
            other = replace(grading, settings=replace(grading.settings, **change))  # type: ignore[arg-type]
            other.top_level = grading.top_level
            wordings.append(_difference(_worded(grading, before), _worded(other, after)))
        if self.charged:  # One wording cannot hold for every payer.
            return {} if all(wording == {} for wording in wordings) else None
        return wordings[0]

    @property
    def _has_remarks(self) -> bool:
        return bool(self.report.flags) or self.report.notes != self.grading.submission.notes


def _worded(grading: Grading, names: list[str]) -> Report:
    return with_known_lines(report_on(grading, names), grading)


def _difference(report: Report, other: Report) -> Wording:
    if (report.notes, report.flags) != (other.notes, other.flags):
        return None
    checks = {result.check for result in other.results}
    ours, theirs = wording_of(report, checks), wording_of(other, checks)
    return {check: fields for check, fields in theirs.items() if fields != ours[check]}
