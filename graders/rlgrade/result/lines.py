"""Asking a worker to search for the line of a name's mistake."""

import ast
import dataclasses
from collections.abc import Iterable
from typing import Any

from rlgrade.common.errors import Trouble
from rlgrade.common.parallel import in_threads
from rlgrade.common.text import printable
from rlgrade.probe.client import Allowance
from rlgrade.probe.supervisor import Supervisor
from rlgrade.result.grading import Grading
from rlgrade.result.results import Report, Result
from rlgrade.spec.check import Case, Check, part_of
from rlgrade.spec.failure import Failure
from rlgrade.spec.repair import Repair
from rlgrade.submission.places import place
from rlgrade.submission.source import parse
from rlgrade.submission.toplevel import TopLevel
from rlgrade.submission.uses import Node

SEARCHED = {"value", "chance", "breach", "raised", "hang", "skipped"}  # Kinds of failure.
STUCK_SECONDS = 2  # An edit that a library keeps busy for this long ends the search.
COST_IF_SHARED = 2  # Of an edit of code with which another name passes.
MAX_TEXT = 2000


def with_lines(report: Report, grading: Grading, names: Iterable[str]) -> Report:
    """Search for the lines of these names, if the settings give students lines."""
    if grading.settings.hints != "line":
        return report
    wanted = list({result.name: 1 for result in report.results if _lacks_a_line(result)})
    wanted = [name for name in wanted if name in set(names)]
    found = in_threads(lambda name: repair_of(grading, name), wanted, grading.threads)
    repairs = {name: repair for name, repair in zip(wanted, found, strict=True) if repair}

    def placed(result: Result) -> Result:
        if not (_lacks_a_line(result) and (repair := repairs.get(result.name))):
            return result
        line = place(grading.submission.files, repair.path, repair.line)
        return dataclasses.replace(result, line=printable(line))

    results = list(map(placed, report.results))
    return dataclasses.replace(report, results=results, repairs=report.repairs | repairs)


def _lacks_a_line(result: Result) -> bool:
    return result.status == "failed" and not result.line


def repair_of(grading: Grading, name: str) -> Repair | None:
    """Find one edit with which a name passes every visible case, unless another is to blame."""
    if name not in grading.repairs:
        kinds = {run.failure.kind for run in grading.runs[name] if run.failure}
        is_searched = kinds and kinds <= SEARCHED and not grading.blame(name)
        grading.repairs[name] = _search(grading, name) if is_searched else None
    return grading.repairs[name]


def _search(grading: Grading, name: str) -> Repair | None:
    from rlgrade.search.searching import Request, search

    harness = grading.harness
    failing: list[tuple[Check, Case]] = []
    passing: list[tuple[Check, Case]] = []
    for run in grading.runs[name]:
        for number, case in enumerate(harness.key.cases(run.check)):
            failure = run.failures[number] if number < len(run.failures) else None
            has_failed = failure and failure.kind != "skipped"
            (failing if has_failed else passing).append((run.check, case))
    request = Request(name, failing, passing, _suspects(grading, name), _given(grading))
    checks = grading.assignment.checks_of(name)
    modules = [search.__module__, *(check.judge.module for check in checks if check.judge)]
    # Its own TopLevel, so that nothing that an edit brings about can reach the report.
    top_level = TopLevel(grading.submission.files, grading.assignment.names)
    top_level.skipped = set(grading.top_level.skipped)
    allowance = Allowance(STUCK_SECONDS, dataclasses.replace(grading.usage.clock))
    try:
        with Supervisor(
            harness.launcher, harness.limits, top_level, [part_of(name)], modules
        ) as worker:
            reply = worker.request("call", search, request, allowance=allowance)
    except (Failure, Trouble):
        return None
    return _rebuilt(reply, grading.submission.files)


def _suspects(grading: Grading, name: str) -> dict[Node, float]:
    """List what a name needs, but for the graded names that pass."""
    uses = grading.uses
    passed = [other for other, runs in grading.runs.items() if all(run.passed for run in runs)]
    proven = {node for other in passed for node in uses.needed_by(other)}
    return {
        node: COST_IF_SHARED if node in proven else 0
        for node in sorted(uses.needed_by(name))
        if ".".join(node) not in passed and node[0] in uses.sources
    }


def _given(grading: Grading) -> set[str]:
    """Dump the functions that were handed out. One that is still so holds no mistake."""
    outline = grading.assignment.outline
    stubs = [stub for part in grading.assignment.parts for stub in outline.versions_of_stub(part)]
    statements = [statement for stub in stubs for statement in parse(stub.encode())]
    from rlgrade.search.pieces import functions_in

    return {ast.dump(node) for each in statements for _, node in functions_in(each)}


def _rebuilt(reply: Any, files: dict[str, bytes]) -> Repair | None:
    """Rebuild a worker's Repair, trusting nothing about it."""
    match reply:
        case {"path": str(path), "line": int(line), "source": str(source)} if path in files:
            texts = [str(reply.get(key))[:MAX_TEXT] for key in ("before", "after", "change")]
            if 0 < line <= len(files[path].splitlines()):
                return Repair(path, line, texts[0], texts[1], texts[2], source)
    return None
