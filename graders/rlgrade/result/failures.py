"""Wording what went wrong with a name."""

import hashlib
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from rlgrade.spec.check import Case, Check, Failure, part_of, short
from rlgrade.result.diagnosis import diagnose
from rlgrade.result.diagnosis.errors import explain_error
from rlgrade.result.grading import Grading
from rlgrade.key.key import mark
from rlgrade.result.pasteable import call_source
from rlgrade.result.results import Result
from rlgrade.result.stops import describe_stop, stops_behind
from rlgrade.common.text import listing, printable, quoted
from rlgrade.submission.toplevel import Stop
from rlgrade.judge.runs import CheckRun
from rlgrade.result.values import rounded, show, show_chances

NOT_RUN_DETAILS = {
    "deadline": "Not run: grading reached its deadline.",
    "trouble": "Not run: the machine stopped the grader's worker at every try.",
}
STATES = {"not started": "is not started", "absent": "is missing"}


def failed_results(grading: Grading, name: str, points: dict[str, float]) -> Iterator[Result]:
    """Give a Result for each check of a name that did not simply pass."""
    for result in _results(grading, name, points):
        if base := grading.charged.get(result.check):
            where = f"The mistake is in `{base}`. It is charged once, to this name."
            result = replace(result, detail=f"{result.detail}\n\n{where}")
        yield result


def _results(grading: Grading, name: str, points: dict[str, float]) -> Iterator[Result]:
    check_runs, key = grading.check_runs[name], grading.harness.key
    blamed = grading.blame(name)
    culprits = _culprits(grading, blamed)
    cause = mistake = ""
    if name in grading.borrowed:
        cause = f"this relies on {culprits}. Fix that first, but expect a mistake here too."
    elif blamed:
        cause = f"this relies on {culprits}. Fix that first."
    elif any(check_run.failure for check_run in check_runs):
        cause, mistake = diagnose(check_runs, key)
        if grading.inexact.get(name) and not grading.hidden:
            cause, mistake = _inexact_cause(grading.inexact[name]), ""
    found = (mark(failure) for check_run in check_runs for failure in check_run.failures)
    # Frequencies are never quite equal, so only where they fail counts.
    marks = [each and (each[0], each[0] == "chance" or rounded(each[1])) for each in found]
    answers = hashlib.sha256(ascii(marks).encode()).hexdigest()[:12]
    for check_run in check_runs:
        check, failure = check_run.check, check_run.failure
        result = Result(check.id, name, check.claim, points[check.id], "passed")
        if check_run.passed:
            yield result
            continue
        result = replace(result, status="failed", blamed=tuple(blamed))
        if check.id in grading.restored:
            at_fault = grading.restored[check.id]
            detail = "No points lost here. This fails only because it relies on "
            detail += f"{_culprits(grading, list(at_fault))}."
            yield replace(result, status="lent", detail=detail, blamed=at_fault)
        elif check_run.was_not_run:
            yield replace(result, status="not run", detail=NOT_RUN_DETAILS[check_run.kind])
        elif not failure:
            yield _hidden_failure(result, check_run)
        elif failure.kind == "not started" and failure is check_run.failures[0] and not blamed:
            where = "" if failure.label == short(name) else f": `{failure.label}`"
            detail = f"Not started{printable(where)}."
            yield replace(result, status="not started", detail=detail)
        else:
            number = check_run.failures.index(failure)
            detail = describe(check, key.cases(check)[number], number, failure)
            own = cause if blamed or mistake else explain_error(failure) or cause
            if stops := stops_behind(grading.top_level, name, failure):
                lines = [f"  {describe_stop(grading.top_level, stop)}" for stop in stops]
                detail += "\n".join(["\n\nIt needs what the top level did not finish:", *lines])
                own = own if blamed or mistake else _stop_cause(stops[-1])
            own = "" if failure.kind == "skipped" else printable(own).replace("\n", " ")
            yield replace(result, detail=detail, cause=own, mistake=mistake, answers=answers)


def _culprits(grading: Grading, blamed: list[str]) -> str:
    """Name the names at the root of a failure, or the files if they do not import."""
    roots = [name for name in blamed if not (grading.unearned(name) and grading.blame(name))]
    return ", and on ".join(dict.fromkeys(_culprit(grading, name) for name in roots or blamed))


def _culprit(grading: Grading, name: str) -> str:
    if grading.kind(name) == "no import":
        return f"{part_of(name)}.py, which does not import"
    if name not in grading.assigned:
        return f"`{name}`, whose mistake is charged once, to another name that uses it"
    if all(check_run.passed for check_run in grading.check_runs[name]):
        return f"`{name}`, which passes but is not quite the reference's"
    return f"`{name}`, which {STATES.get(grading.kind(name), 'fails')}"


def _inexact_cause(names: list[str]) -> str:
    return (
        f"{listing([f'`{name}`' for name in names])} is within the tolerance but not exact, and "
        "its error may grow here. Make that more exact first. If it is the only cause, grading "
        "takes no points for it."
    )


def _stop_cause(stop: Stop) -> str:
    where = f"this needs line {stop.statement.lineno} of {stop.path}, which did not finish"
    why = explain_error(stop.why)
    return f"{where}: {why}" if why else f"{where}."


def _hidden_failure(result: Result, check_run: CheckRun) -> Result:
    assert check_run.hidden
    kind, traits = check_run.hidden
    if kind == "skipped":
        return replace(result, detail="Not counted, because of another check of this name.")
    detail = f"This passes the visible cases, but fails a hidden one. The claim: {result.claim}."
    if traits:
        detail += f"\nIn that case, {'; '.join(sorted(traits))}."
    detail += "\nA hidden case differs from a visible one only in its numbers."
    return replace(result, status="failed hidden", detail=detail)


def describe(check: Check, case: Case, number: int | None, failure: Failure) -> str:
    """Show the call, the expected answer and the given one, the traceback and the prints."""
    blocks = []
    if failure.kind not in ("no import", "absent", "skipped"):
        source = textwrap.indent(call_source(check, case, number), "  ")
        blocks.append(f"Smallest failing call:\n{source}")
    lines = [printable(failure.message).replace("\n", " ")] if failure.message else []
    if failure.kind == "value":
        lines += [f"First difference: {failure.label}"] if failure.label else []
        lines.append(show("Expected: ", failure.expected[failure.label], failure.got.get(failure.label)))
        lines.append(
            show("Got:      ", failure.got.get(failure.label, "nothing"), failure.expected[failure.label])
        )
    elif failure.kind == "chance":
        lines.append(show_chances(failure.expected, failure.got, failure.label))
    elif list(case.answer) == [""] and blocks:
        lines.insert(0, show("Expected: ", case.answer[""]))
    if failure.error or failure.trace:
        title = "Got an exception:" if failure.error else "It was here:"
        lines.append(f"{title}\n{quoted((failure.trace + chr(10) + failure.error).strip())}")
    blocks.append("\n".join(lines))
    if failure.printed:
        blocks.append(f"It printed:\n{quoted(failure.printed)}")
    return "\n\n".join(blocks)
