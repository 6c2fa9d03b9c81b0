"""Wording what went wrong with a name."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from rlgrade.common.text import printable
from rlgrade.judge.runs import CheckRun
from rlgrade.key.key import fingerprint
from rlgrade.result.culprits import advice_on_stopping, cause_elsewhere, culprits, to_fix
from rlgrade.result.describe import describe, has_a_call
from rlgrade.result.diagnosis import Diagnosis, diagnose
from rlgrade.result.diagnosis.errors import explain_error
from rlgrade.result.diagnosis.slips import Slip, slip_behind
from rlgrade.result.grading import Grading
from rlgrade.result.pasteable import call_script
from rlgrade.result.results import Result
from rlgrade.result.stops import describe_stop, stops_behind
from rlgrade.result.values import rounded
from rlgrade.spec.check import short
from rlgrade.submission.places import origin, place
from rlgrade.submission.toplevel import Stop

NOT_RUN_DETAILS = {
    "deadline": "Not run: grading reached its deadline.",
    "trouble": "Not run: the machine stopped the grader's worker at every try.",
}
SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")


def failed_results(grading: Grading, name: str, points: dict[str, float]) -> Iterator[Result]:
    """Give a Result for each check of a name that did not simply pass."""
    for result in _results(grading, name, points):
        if base := grading.loans.charged.get(result.check):
            where = f"The mistake is in `{base}`. It is charged once, to this name."
            result = replace(result, detail=f"{result.detail}\n\n{where}")
        yield result


def _results(grading: Grading, name: str, points: dict[str, float]) -> Iterator[Result]:
    runs = grading.runs[name]
    blamed = to_fix(grading, grading.blame(name))
    elsewhere = cause_elsewhere(grading, name)
    answers = _digest_of_answers(runs)
    for run in runs:
        check, failure = run.check, run.failure
        result = Result(check.id, name, check.claim, points[check.id], "passed")
        if run.passed:
            yield result
            continue
        result = replace(result, status="failed", blamed=blamed)
        if check.id in grading.loans.restored:
            yield _lent(grading, result)
        elif run.was_not_run:
            yield replace(result, status="not run", detail=NOT_RUN_DETAILS[run.kind])
        elif not failure:
            yield _hidden_failure(result, run)
        elif not blamed and (slip := _slip(grading, run)):
            result = replace(result, cause=printable(slip.cause), line=printable(slip.line))
            yield _with_case(grading, replace(result, answers=answers), run)
        elif failure.kind == "not started" and failure is run.failures[0] and not blamed:
            stub = "" if failure.label == short(name) else printable(failure.label)
            detail = f"Not started: `{stub}`." if stub else "Not started."
            yield replace(result, status="not started", detail=detail, stub=stub)
        else:
            cause, mistake = _diagnosis(grading, run, elsewhere)
            cause = printable(cause).replace("\n", " ")
            result = replace(result, cause=cause, mistake=mistake, answers=answers)
            yield _with_case(grading, result, run)


def _slip(grading: Grading, run: CheckRun) -> Slip | None:
    if run.failure and run.check.id not in grading.slips:
        grading.slips[run.check.id] = slip_behind(grading, run.check.name, run.failure)
    return grading.slips[run.check.id]


def _diagnosis(grading: Grading, run: CheckRun, elsewhere: str) -> Diagnosis:
    """Explain one check's failure, unless its cause lies `elsewhere`."""
    name, failure = run.check.name, run.failure
    assert failure
    if failure.kind == "skipped":
        return Diagnosis()
    undefined = grading.submission.undefined.get(name, "") if failure.kind == "absent" else ""
    if elsewhere:
        return Diagnosis(undefined or elsewhere)
    if run.check.id not in grading.diagnoses:
        grading.diagnoses[run.check.id] = diagnose(grading.runs[name], grading.harness.key, run)
    found = grading.diagnoses[run.check.id]
    if not found.mistake and (stops := stops_behind(grading.top_level, name, failure)):
        return Diagnosis(_stop_cause(grading, stops[-1]))
    if failure.exception in SYNTAX_ERRORS and failure.kind == "no import" and failure.last_line:
        where = place(grading.submission.files, *failure.last_line)
        return Diagnosis(f"{where} has a syntax error, so Python cannot read that file at all.")
    return Diagnosis(undefined) if undefined else found


def _with_case(grading: Grading, result: Result, run: CheckRun) -> Result:
    """Add the first failing case in full."""
    check, failure = run.check, run.failure
    assert failure
    number = run.failures.index(failure)
    case = grading.harness.key.cases(check)[number]
    # A grade goes to students, whose handout needs no path to find the assignment.
    folder = None if grading.hidden else grading.assignment.manifest.folder
    detail = describe(check, case, number, failure, folder)
    if stops := stops_behind(grading.top_level, result.name, failure):
        lines = [f"  {describe_stop(grading.top_level, stop)}" for stop in stops]
        detail += "\n".join(["\n\nIt needs what the top level did not finish:", *lines])
    is_pasteable = has_a_call(failure) and not grading.hidden
    call = str(call_script(check, case, number, folder)) if is_pasteable else ""
    return replace(result, detail=detail, call=call)


def _lent(grading: Grading, result: Result) -> Result:
    at_fault = list(grading.loans.restored[result.check])
    why = f"This fails only because it relies on {culprits(grading, at_fault)}."
    advice = advice_on_stopping(grading, result.name)
    return replace(
        result,
        status="lent",
        detail=f"No points lost here. {why}",
        cause=advice and f"what it relies on is not exact enough.{advice}",
        blamed=to_fix(grading, at_fault),
    )


def _digest_of_answers(runs: list[CheckRun]) -> str:
    found = (fingerprint(failure) for run in runs for failure in run.failures)
    # Frequencies are never quite equal, so only where they fail counts.
    shown = [each and (each.kind, each.kind == "chance" or rounded(each.content)) for each in found]
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:12]


def _stop_cause(grading: Grading, stop: Stop) -> str:
    label, number = origin(grading.submission.files, stop.path, stop.statement.lineno)
    where = f"this needs line {number} of {label}, which did not finish"
    why = explain_error(stop.why)
    return f"{where}: {why}" if why else f"{where}."


def _hidden_failure(result: Result, run: CheckRun) -> Result:
    assert run.hidden
    kind, traits = run.hidden
    if kind == "skipped":
        return replace(result, detail="Not counted, because of another check of this name.")
    detail = f"This passes the visible cases, but fails a hidden one. The claim: {result.claim}."
    if traits:
        detail += f"\nIn that case, {'; '.join(sorted(trait.text for trait in traits))}."
    detail += "\nA hidden case differs from a visible one only in its numbers."
    return replace(result, status="failed hidden", detail=detail)
