"""Finding the likely cause of a name's failures, from its answers to the visible cases."""

from rlgrade.result.diagnosis.errors import explain_error
from rlgrade.result.diagnosis.known import known_mistake
from rlgrade.result.diagnosis.places import place
from rlgrade.result.diagnosis.relations import relation, tendency
from rlgrade.result.diagnosis.separation import separating_traits, simplest_failure
from rlgrade.key.key import Key, mark
from rlgrade.judge.runs import FINAL, CheckRun

STATEFUL = (
    "the answer depends on earlier calls: this call is right when it is the first. Look for "
    "something that is kept between calls, such as a global, a cache or a default argument."
)


def diagnose(check_runs: list[CheckRun], key: Key) -> tuple[str, str]:
    """Return a cause and the id of the catalogued mistake, either of which may be empty."""
    failing = [check_run for check_run in check_runs if check_run.failure and check_run.failure.kind != "skipped"]
    if not failing:
        return "", ""
    first = failing[0].failure
    assert first
    if any(failure and failure.kind in FINAL for check_run in failing for failure in check_run.failures):
        return explain_error(first), ""
    marks = [
        mark(check_run.failures[min(number, len(check_run.failures) - 1)])
        for check_run in check_runs
        for number in range(len(key.cases(check_run.check)))
    ]
    hint = known_mistake(marks, key.hints(check_runs[0].check.name))
    if hint:
        return hint.text, hint.id
    if any(check_run.passes_alone for check_run in check_runs):
        return STATEFUL, ""
    return unknown_mistake(check_runs, failing, key), ""


def unknown_mistake(check_runs: list[CheckRun], failing: list[CheckRun], key: Key) -> str:
    """Say what can be seen of a mistake that is not in the catalogue."""
    lead = failing[0]
    assert lead.failure
    outcomes = list(zip(key.cases(lead.check), lead.failures, strict=False))
    alone = len(failing) == 1 and len(check_runs) > 1
    findings = [
        lead.check.hint if alone else "",
        explain_error(lead.failure) or relation(outcomes) or place(outcomes) or tendency(outcomes),
        separating_traits(outcomes),
    ]
    if all(findings):  # Two findings are as much as anyone reads.
        del findings[1]
    first, *rest = [finding for finding in findings if finding] or [simplest_failure(outcomes)]
    return " ".join([first, *(each[0].upper() + each[1:] for each in rest)])
