"""The line to look at, for each name that one edit of the student's own code repairs."""

import dataclasses
from collections.abc import Collection

from rlgrade.common.errors import Trouble
from rlgrade.common.parallel import in_threads
from rlgrade.common.text import printable
from rlgrade.result.grading import Grading
from rlgrade.result.results import Report, Result
from rlgrade.spec.failure import Failure
from rlgrade.spec.repair import Repair
from rlgrade.submission.places import place
from rlgrade.submission.uses import Node, node_of

COST_IF_PROVEN = 2  # Of an edit of a helper with which another name passes.


def with_lines(report: Report, grading: Grading, names: Collection[str]) -> Report:
    """Search for the lines of these names, if the settings give students lines."""
    if grading.settings.hints != "line":
        return report
    # A name whose points are restored is searched too, since other points may make it the payer.
    unplaced = [each.name for each in report.results if each.status != "passed" and not each.line]
    wanted = [name for name in names if name in unplaced]
    in_threads(lambda name: repair_of(grading, name), wanted, grading.threads)
    return with_known_lines(report, grading)


def with_known_lines(report: Report, grading: Grading) -> Report:
    """Add what the searches so far have found. This runs no code."""
    if grading.settings.hints != "line":
        return report
    names = [result.name for result in report.results]
    repairs = {name: repair for name in names if (repair := grading.repairs.get(name))}

    def placed(result: Result) -> Result:
        repair = repairs.get(result.name)
        if result.status != "failed" or result.line or not repair or repair.has_a_rival:
            return result
        line = place(grading.submission.files, repair.path, repair.line)
        return dataclasses.replace(result, line=printable(line))

    return dataclasses.replace(report, results=list(map(placed, report.results)), repairs=repairs)


def repair_of(grading: Grading, name: str) -> Repair | None:
    """Find one edit with which a name passes every visible case, unless another is to blame."""
    from rlgrade.result.searches import can_be_searched, search_among

    if name not in grading.repairs and can_be_searched(grading, name):
        try:
            grading.repairs[name] = search_among(grading, name, _suspects(grading, name))
        except (Failure, Trouble):  # No points hang on a line.
            grading.repairs[name] = None
    return grading.repairs.get(name)


def _suspects(grading: Grading, name: str) -> dict[Node, float]:
    """List what a name needs, but for the graded names that pass and their helpers."""
    passed = grading.passed()
    proven = {node for other in passed for node in grading.helpers(other)}
    failing = [name, *(other for other in grading.calls(name) if other not in passed)]
    nodes = {node for each in failing for node in [node_of(each), *grading.helpers(each)]}
    return {node: COST_IF_PROVEN if node in proven else 0 for node in nodes}
