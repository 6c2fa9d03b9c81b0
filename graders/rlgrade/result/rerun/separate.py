"""Whether a part or a name can be taken apart from the rest of a grading.

A submission's parts share a deadline, a count of hangs, and what is known of their top level.
"""

from collections import Counter

from rlgrade.result.grading import Grading
from rlgrade.result.reporting import NOTEWORTHY_BYTES, report_on
from rlgrade.result.rerun.inputs import PartInputs
from rlgrade.result.rerun.state import may_keep_state
from rlgrade.result.results import Report

SAFE_SHARE = 0.5  # Of the deadline. Another run of the same code may well take longer.


def is_separable(grading: Grading, seconds: float) -> bool:
    """Say whether no part has met a limit, had a statement left out, or shared a slip."""
    return not (
        seconds > SAFE_SHARE * grading.settings.deadline_seconds
        or any(run.was_not_run for runs in grading.runs.values() for run in runs)
        or grading.loans.unsettled
        or grading.loans.shared
        or grading.usage.hangs
        or grading.usage.most_printed > NOTEWORTHY_BYTES
        or grading.top_level.skipped
        or grading.spared
    )


def is_clear_of_stops(inputs: PartInputs, part: str, has_passed: bool) -> bool:
    """A statement that stopped is noted by each part that runs it, and may explain any failure."""
    top_level = inputs.grading.top_level
    paths = {identity.path for identity in top_level.reasons} | top_level.notebook_lines.keys()
    return paths.isdisjoint(inputs.files(part)) and (has_passed or not top_level.reasons)


def names_with_remarks(grading: Grading, names: list[str], report: Report) -> list[str]:
    """List the names that have a share in a note, a flag or a column of the leaderboard."""
    checks = grading.assignment.outline.checks
    columns = Counter(check.leaderboard for check in checks if check.leaderboard)
    sharing = [check.name for check in checks if columns[check.leaderboard] > 1]
    general = report_on(grading, []).notes

    def has_remarks(each: Report) -> bool:
        return bool(each.flags) or each.notes != general

    suspects = names if has_remarks(report) else []
    return sharing + [name for name in suspects if has_remarks(report_on(grading, [name]))]


def steady_parts(inputs: PartInputs) -> list[str]:
    """List the parts in which one name's calls leave nothing behind for the next name's."""
    return [
        part
        for part in inputs.parts
        if inputs.reach[part] is not None
        and is_clear_of_stops(inputs, part, has_passed=True)
        and not any(may_keep_state(source) for source in inputs.files(part).values())
    ]
