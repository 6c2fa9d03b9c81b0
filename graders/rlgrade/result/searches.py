"""Asking a worker to search for an edit with which a name passes its visible cases."""

import ast
import dataclasses
import functools
from typing import Any

from rlgrade.probe.client import Allowance
from rlgrade.probe.supervisor import Supervisor
from rlgrade.result.grading import Grading
from rlgrade.search.pieces import functions_in
from rlgrade.search.searching import Request, search
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import Case, Check, part_of
from rlgrade.spec.repair import Repair
from rlgrade.submission.source import parse
from rlgrade.submission.toplevel import TopLevel
from rlgrade.submission.uses import Node

SEARCHED = {"value", "chance", "breach", "raised", "hang", "skipped"}  # Kinds of failure.
STUCK_SECONDS = 2  # An edit that a library keeps busy for this long ends the search.
MAX_TEXT = 2000


def can_be_searched(grading: Grading, name: str) -> bool:
    """Say whether a name's own code runs and fails a visible case, with no other name to blame."""
    kinds = {run.failure.kind for run in grading.runs[name] if run.failure}
    return bool(kinds) and kinds <= SEARCHED and not grading.blame(name)


def search_among(grading: Grading, name: str, suspects: dict[Node, float]) -> Repair | None:
    """Edit only the `suspects`, each at an added cost. Raise Failure if the worker is lost."""
    harness, files = grading.harness, grading.submission.files
    failing: list[tuple[Check, Case]] = []
    passing: list[tuple[Check, Case]] = []
    for run in grading.runs[name]:
        failures = dict(enumerate(run.failures))
        for number, case in enumerate(harness.key.cases(run.check)):
            failure = failures.get(number)
            has_failed = failure and failure.kind != "skipped"
            (failing if has_failed else passing).append((run.check, case))
    given = _given(grading.assignment)
    request = Request(name, failing, passing, _may_loop(grading, name), suspects, given)
    judges = [run.check.judge.module for run in grading.runs[name] if run.check.judge]
    # The top level and the clock are copies, so that nothing that an edit does reaches the report.
    top_level = TopLevel(files, grading.assignment.names, set(grading.top_level.skipped))
    allowance = Allowance(STUCK_SECONDS, dataclasses.replace(grading.usage.clock))
    parts, modules = [part_of(name)], [search.__module__, *judges]
    with Supervisor(harness.launcher, harness.limits, top_level, parts, modules) as worker:
        return _rebuilt(worker.request("call", search, request, allowance=allowance), files)


def _may_loop(grading: Grading, name: str) -> set[Node]:
    """List what a name needs, and whatever else has a `while`, since an edit may call that."""
    definitions = grading.uses.definitions.items()
    looping = {
        node
        for node, code in definitions
        if any(type(each) is ast.While for each in ast.walk(code))
    }
    return grading.uses.needed_by(name) | looping


@functools.lru_cache(4)
def _given(assignment: Assignment) -> set[str]:
    """Dump the functions that were handed out. One that is still so holds no mistake."""
    outline = assignment.outline
    stubs = [stub for part in assignment.parts for stub in outline.versions_of_stub(part)]
    statements = [statement for stub in stubs for statement in parse(stub.encode())]
    return {ast.dump(node) for each in statements for _, node in functions_in(each)}


def _rebuilt(reply: Any, files: dict[str, bytes]) -> Repair | None:
    """Rebuild a worker's Repair, trusting nothing about it."""
    match reply:
        case {"path": str(path), "line": int(line), "source": str(source)} if path in files:
            before, after, change = (
                str(reply.get(key))[:MAX_TEXT] for key in ("before", "after", "change")
            )
            if 0 < line <= len(files[path].splitlines()):
                return Repair(
                    path, line, before, after, change, source, bool(reply.get("has_a_rival"))
                )
    return None
