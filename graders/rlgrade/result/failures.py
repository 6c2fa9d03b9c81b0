"""Wording what went wrong with a name."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from rlgrade.common.text import listing, printable
from rlgrade.judge.runs import CheckRun
from rlgrade.key.key import fingerprint
from rlgrade.result.describe import describe, has_a_call
from rlgrade.result.diagnosis import diagnose
from rlgrade.result.diagnosis.errors import explain_error
from rlgrade.result.diagnosis.slips import slip_behind
from rlgrade.result.diagnosis.stopping import stopped_early, when_to_stop
from rlgrade.result.grading import Grading
from rlgrade.result.results import Result
from rlgrade.result.stops import describe_stop, stops_behind
from rlgrade.result.values import rounded
from rlgrade.spec.check import part_of, short
from rlgrade.submission.places import origin
from rlgrade.submission.toplevel import Stop

NOT_RUN_DETAILS = {
    "deadline": "Not run: grading reached its deadline.",
    "trouble": "Not run: the machine stopped the grader's worker at every try.",
}
STATES = {"not started": "is not started", "absent": "is missing"}


def failed_results(grading: Grading, name: str, points: dict[str, float]) -> Iterator[Result]:
    """Give a Result for each check of a name that did not simply pass."""
    for result in _results(grading, name, points):
        if base := grading.loans.charged.get(result.check):
            where = f"The mistake is in `{base}`. It is charged once, to this name."
            result = replace(result, detail=f"{result.detail}\n\n{where}")
        yield result


def _results(grading: Grading, name: str, points: dict[str, float]) -> Iterator[Result]:
    runs, key = grading.runs[name], grading.harness.key
    blamed = grading.blame(name)
    culprits = _culprits(grading, blamed)
    advice = _advice_on_stopping(grading, name)
    cause = mistake = ""
    if name in grading.loans.borrowed:
        cause = f"this relies on {culprits}. Fix that first, but expect a mistake here too.{advice}"
    elif blamed:
        cause = f"this relies on {culprits}. Fix that first.{advice}"
    elif any(run.failure for run in runs):
        cause, mistake = diagnose(runs, key)
        if grading.inexact.get(name) and not grading.hidden:
            cause, mistake = _inexact_cause(grading.inexact[name]) + advice, ""
    answers = _digest_of_answers(runs)
    # A grade goes to students, whose handout needs no path to find the assignment.
    folder = None if grading.hidden else grading.assignment.manifest.folder

    for run in runs:
        check, failure = run.check, run.failure
        result = Result(check.id, name, check.claim, points[check.id], "passed")
        if run.passed:
            yield result
            continue
        result = replace(result, status="failed", blamed=tuple(blamed))
        if check.id in grading.loans.restored:
            at_fault = grading.loans.restored[check.id]
            detail = "No points lost here. This fails only because it relies on "
            detail += f"{_culprits(grading, list(at_fault))}.{advice}"
            yield replace(result, status="lent", detail=detail, blamed=at_fault)
        elif run.was_not_run:
            yield replace(result, status="not run", detail=NOT_RUN_DETAILS[run.kind])
        elif not failure:
            yield _hidden_failure(result, run)
        elif not blamed and (slip := slip_behind(grading, name, failure)):
            number = run.failures.index(failure)
            yield replace(
                result,
                detail=describe(check, key.cases(check)[number], number, failure, folder),
                cause=printable(slip.cause),
                line=printable(slip.line),
                answers=answers,
                shows_call=has_a_call(failure),
            )
        elif failure.kind == "not started" and failure is run.failures[0] and not blamed:
            where = "" if failure.label == short(name) else f": `{failure.label}`"
            detail = f"Not started{printable(where)}."
            yield replace(result, status="not started", detail=detail)
        else:
            number = run.failures.index(failure)
            detail = describe(check, key.cases(check)[number], number, failure, folder)
            own = cause if blamed or mistake else explain_error(failure, check) or cause
            if failure.kind == "absent":
                own = grading.submission.undefined.get(name) or own
            if stops := stops_behind(grading.top_level, name, failure):
                lines = [f"  {describe_stop(grading.top_level, stop)}" for stop in stops]
                detail += "\n".join(["\n\nIt needs what the top level did not finish:", *lines])
                own = own if blamed or mistake else _stop_cause(grading, stops[-1])
            own = "" if failure.kind == "skipped" else printable(own).replace("\n", " ")
            yield replace(
                result,
                detail=detail,
                cause=own,
                mistake=mistake,
                answers=answers,
                shows_call=has_a_call(failure),
            )


def _digest_of_answers(runs: list[CheckRun]) -> str:
    found = (fingerprint(failure) for run in runs for failure in run.failures)
    # Frequencies are never quite equal, so only where they fail counts.
    shown = [each and (each.kind, each.kind == "chance" or rounded(each.content)) for each in found]
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:12]


def _culprits(grading: Grading, blamed: list[str]) -> str:
    """Name the names at the root of a failure, or the files if they do not import."""
    roots = [name for name in blamed if not (grading.unearned(name) and grading.blame(name))]
    return ", and on ".join(dict.fromkeys(_culprit(grading, name) for name in roots or blamed))


def _culprit(grading: Grading, name: str) -> str:
    if grading.kind(name) == "no import":
        return f"{part_of(name)}.py, which does not import"
    if name in grading.settings.skip:
        return f"`{name}`, which is not assigned, and is not as the reference has it"
    if name not in grading.assigned:
        return f"`{name}`, whose mistake is charged once, to another name that uses it"
    if all(run.passed for run in grading.runs[name]):
        return f"`{name}`, which passes but is not quite the reference's"
    extra = "is extra credit and " if name in grading.settings.extra else ""
    return f"`{name}`, which {extra}{STATES.get(grading.kind(name), 'fails')}"


def _advice_on_stopping(grading: Grading, name: str) -> str:
    """Give a sentence to append, if a name relies on an iteration that may stop too soon."""
    runs, key = grading.runs, grading.harness.key
    early = [other for other in grading.blame(name) if stopped_early(runs[other], key)]
    advice = [when_to_stop(runs[other]) for other in [*early, *grading.inexact.get(name, [])]]
    return "".join(f" {text}" for text in dict.fromkeys(advice) if text)


def _inexact_cause(names: list[str]) -> str:
    return (
        f"{listing([f'`{name}`' for name in names])} is within the tolerance but not exact, and "
        "its error may grow here. Make that more exact first. If it is the only cause, grading "
        "takes no points for it."
    )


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
