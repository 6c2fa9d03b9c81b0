"""Giving a finished report other points, with no code run."""

import functools
from collections.abc import Container
from dataclasses import replace
from typing import Any

from rlgrade.result.basis import Wording
from rlgrade.result.points import assigned_names, dearest, points_by_check
from rlgrade.result.results import Report, Result
from rlgrade.result.selection import given_parts
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import parts_of
from rlgrade.spec.settings import Settings

WORDED = ("status", "detail", "cause", "mistake", "answers", "blamed", "line")  # Of a Result.


class MustRun(Exception):
    """Only running the submission can tell what its report now is."""


class Rescorer:
    """Gives any number of reports the points of these settings."""

    def __init__(self, assignment: Assignment, settings: Settings) -> None:
        self.assignment, self.settings = assignment, settings
        self.names = set(assigned_names(assignment, settings))
        self.points = points_by_check(assignment, settings)

    def rescored(self, report: Report, old: Settings) -> Report:
        """Return what a report that was made with the `old` points would now be."""
        checks = {result.check for result in report.results if result.name in self.names}
        if checks != self.points.keys() or not self._gives_the_same(old):
            raise MustRun
        gone = {result.name for result in report.results} - self.names
        switched = (set(old.extra) ^ set(self.settings.extra)) & self.names
        if not (basis := report.basis):
            if gone or switched or self._has_charged_the_base(report):
                raise MustRun
            return self.with_points(report)
        before = {result.check: result.points for result in report.results}
        for mended in [basis.mended] if None in basis.if_payer.values() else basis.shared:
            if dearest(mended, before, old.extra) != self._payer(mended):
                raise MustRun
        for name in sorted(gone):
            # A skipped name is still lent to its users. One whose whole part has gone is not.
            is_needed = self.names.intersection(basis.users.get(name, []))
            if is_needed and name not in self.settings.skip:
                raise MustRun
            report = _without(report, name, gone, self.assignment)
        for name in sorted(switched):
            report = _switched(report, name)
        return self.with_points(report)

    def with_points(self, report: Report) -> Report:
        """Set what each check is worth, and so which name pays for the shared base class."""
        if report.basis and report.basis.mended:
            report = _reworded(
                report, report.basis.if_payer[self._payer(report.basis.mended)] or {}
            )
        points, extra = self.points, self.settings.extra
        results = [_worth(each, points[each.check], each.name in extra) for each in report.results]
        return replace(report, results=results)

    def _payer(self, mended: dict[str, list[str]]) -> str:
        if not self.names.issuperset(mended):
            raise MustRun
        return dearest(mended, self.points, self.settings.extra)

    def _gives_the_same(self, old: Settings) -> bool:
        """Say whether the same parts are the grader's own, and not the student's."""
        if old.points.keys() == self.settings.points.keys():
            return True
        return given_parts(self.assignment, old) == given_parts(self.assignment, self.settings)

    def _has_charged_the_base(self, report: Report) -> bool:
        """An earlier release kept that much, but not what it would cost each name."""
        base = self.assignment.manifest.shared_base
        return bool(base and any(base.name in result.blamed for result in report.results))


def wording_of(report: Report, checks: Container[str]) -> dict[str, dict[str, Any]]:
    """Give these checks' results in the form of a Wording, which is as JSON has them."""
    return {
        each.check: {key: getattr(each, key) for key in WORDED} | {"blamed": list(each.blamed)}
        for each in report.results
        if each.check in checks
    }


def _reworded(report: Report, wording: dict[str, dict[str, Any]]) -> Report:
    def reworded(result: Result) -> Result:
        result = replace(result, **wording[result.check])
        return replace(result, blamed=tuple(result.blamed))

    results = [reworded(each) if each.check in wording else each for each in report.results]
    return replace(report, results=results)


@functools.lru_cache(4096)
def _worth(result: Result, points: float, is_extra: bool) -> Result:
    return replace(result, points=points, is_extra=is_extra)


def _switched(report: Report, name: str) -> Report:
    """Make a name extra credit, or make it cease to be."""
    assert report.basis
    wording = report.basis.if_switched.get(name, {})
    changed = _changed(report, name, wording)
    assert changed.basis
    if wording:
        back = changed.basis.if_switched | {name: wording_of(report, wording)}
        return replace(changed, basis=replace(changed.basis, if_switched=back))
    return changed


def _without(report: Report, name: str, gone: set[str], assignment: Assignment) -> Report:
    """Take out one of the names that are `gone`."""
    assert report.basis
    if wording := report.basis.if_skipped.get(name, {}):
        staying = {result.check for result in report.results if result.name not in gone}
        wording = {check: fields for check, fields in wording.items() if check in staying}
    report = _forgetting(_changed(report, name, wording), parts_of([name]))
    columns = {check.leaderboard for check in assignment.checks_of(name)}
    return replace(
        report,
        results=[result for result in report.results if result.name != name],
        leaderboard={key: value for key, value in report.leaderboard.items() if key not in columns},
        repairs={other: each for other, each in report.repairs.items() if other != name},
    )


def _changed(report: Report, name: str, wording: Wording) -> Report:
    """Apply a name's wording. Other wordings of the same results then no longer hold."""
    if wording is None:
        raise MustRun
    if not wording:
        return report
    basis = report.basis
    assert basis
    touched = {result.name for result in report.results if result.check in wording}
    needed = [other for other, users in basis.users.items() if not touched.isdisjoint(users)]
    unknown = dict.fromkeys([name, *sorted(touched), *needed])
    basis = replace(
        basis, if_skipped=basis.if_skipped | unknown, if_switched=basis.if_switched | unknown
    )
    return _forgetting(replace(_reworded(report, wording), basis=basis), parts_of(touched))


def _forgetting(report: Report, parts: list[str]) -> Report:
    """Have these parts run the next time that any does, since their digests no longer fit them."""
    assert report.basis
    digests = {part: digest for part, digest in report.basis.digests.items() if part not in parts}
    return replace(report, basis=replace(report.basis, digests=digests))
