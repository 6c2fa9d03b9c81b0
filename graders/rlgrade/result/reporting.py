"""A finished Grading as a Report: its results, its notes and its leaderboard."""

import textwrap
from collections import defaultdict
from dataclasses import replace

from rlgrade.common.parallel import in_threads
from rlgrade.common.text import listing, printable
from rlgrade.judge.runs import CheckRun
from rlgrade.result.flags import file_flags
from rlgrade.result.grading import Grading
from rlgrade.result.optional import is_untried_extra, skipped_notes
from rlgrade.result.points import points_by_check
from rlgrade.result.results import Report, Result, Status
from rlgrade.result.stops import lines_of, stop_notes
from rlgrade.spec.check import part_of

NOTEWORTHY_BYTES = 2**20
NOT_RUN_NOTES = {
    "deadline": "Grading reached its deadline",
    "trouble": "The machine kept stopping the grader's workers, as it does when memory runs short",
}
KEPT = "The points earned are kept. If your code is not the cause, hand it in again or tell staff."


def report_on(grading: Grading, names: list[str]) -> Report:
    """Word the verdicts on these names."""
    points = points_by_check(grading.assignment, grading.settings)

    def all_alike(name: str, status: Status, detail: str = "") -> list[Result]:
        checks = grading.assignment.checks_of(name)
        return [Result(c.id, name, c.claim, points[c.id], status, detail) for c in checks]

    def results_of(name: str) -> list[Result]:
        if all(run.passed for run in grading.runs[name]):
            return all_alike(name, "passed")
        if is_untried_extra(grading, name):
            submission = grading.submission
            why = submission.problems.get(part_of(name)) or submission.undefined.get(name)
            return all_alike(
                name, "not started", f"Not started: {printable(why)}" if why else "Not started."
            )
        if libraries := _broken_libraries(grading.runs[name]):
            detail = f"Not run: {listing(libraries)} does not load on this computer."
            return all_alike(name, "not run", detail)
        from rlgrade.result.failures import failed_results

        return list(failed_results(grading, name, points))

    # A first failure has to wait for its name's hints to be made.
    threads = grading.threads if grading.failed() else 1
    results = [
        replace(result, is_extra=result.name in grading.settings.extra)
        for each in in_threads(results_of, names, threads)
        for result in each
    ]
    notes = [*grading.submission.notes, *stop_notes(grading.top_level), *_notes(grading, names)]
    flags = file_flags(grading, names)
    if unsettled := [name for name in names if _is_unsettled(grading, name)]:
        flags.append(f"not tried on the reference's code: {', '.join(unsettled)}")
    leaderboard = {}
    for name in names:
        for run in grading.runs[name]:
            check, figure = run.check, run.figure
            others_pass = all(each.passed for each in grading.runs[name] if each is not run)
            if not check.leaderboard or figure is None or not others_pass:
                continue
            if figure < max(check.doubtful, check.too_good):
                flags.append(f"too good to be true: {check.leaderboard} {figure:.3f}")
            if figure < check.too_good:
                notes.append(
                    f"No right answer has so low a {check.leaderboard}, so it is not posted."
                )
            else:
                leaderboard[check.leaderboard] = figure
    return Report(results, notes, leaderboard, grading.usage.clock.passed, flags)


def _broken_libraries(runs: list[CheckRun]) -> list[str]:
    failures = [run.failure for run in runs if run.failure]
    return sorted({failure.label for failure in failures if failure.kind == "no library"})


def _why_not_run(grading: Grading, name: str) -> set[str]:
    kinds = {run.kind for run in grading.runs[name] if run.was_not_run}
    return kinds | {grading.loans.unsettled[name]} if _is_unsettled(grading, name) else kinds


def _is_unsettled(grading: Grading, name: str) -> bool:
    """Say whether a name lost points that a loan, had it been run, might have restored."""
    return name in grading.loans.unsettled and bool(grading.unearned(name))


def _notes(grading: Grading, names: list[str]) -> list[str]:
    notes = [] if grading.hidden else list(skipped_notes(grading, names))
    for library in _broken_libraries([run for name in names for run in grading.runs[name]]):
        error = textwrap.indent(grading.harness.launcher.broken[library], "    ")
        notes.append(
            f"{library} does not load on this computer, so the parts that use it were not run. "
            f"Your code is not the cause. Install or repair it, and start again. It said:\n{error}"
        )
    if spared := [name for name in names if name in grading.spared]:
        files, lines = grading.submission.files, defaultdict(list)
        for name in spared:
            for script, line in grading.spared[name].items():
                lines[script.path].append(line)
        where = "; ".join(lines_of(files, path, numbers) for path, numbers in lines.items())
        notes.append(
            f"A script at the top level ({where}) changes the results of {listing(spared)}. "
            "Only definitions are graded, so it was left out."
        )
    if grading.usage.most_printed > NOTEWORTHY_BYTES:
        notes.append(
            f"One call printed about {grading.usage.most_printed / 1e6:,.0f} MB of output. "
            "Printing costs no points, but that much is slow, and only its start is shown."
        )
    for kind, why in NOT_RUN_NOTES.items():
        if late := [name for name in names if kind in _why_not_run(grading, name)]:
            notes.append(f"{why}. Not run in full: {', '.join(late)}. {KEPT}")
    return notes
