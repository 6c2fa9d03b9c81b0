"""Finding the likely cause of a name's failures, from its answers to the visible cases."""

from rlgrade.judge.runs import FINAL, CheckRun
from rlgrade.key.key import Key, fingerprint
from rlgrade.result.diagnosis.errors import explain_error
from rlgrade.result.diagnosis.known import known_mistake
from rlgrade.result.diagnosis.places import left_as_it_was, place
from rlgrade.result.diagnosis.relations import relation, tendency
from rlgrade.result.diagnosis.separation import separating_traits
from rlgrade.result.diagnosis.stopping import TOO_SOON, stopped_early, when_to_stop

STATEFUL = (
    "the answer depends on earlier calls: this call is right when it is the first. Look for "
    "something that is kept between calls, such as a global, a cache or a default argument."
)


def diagnose(runs: list[CheckRun], key: Key) -> tuple[str, str]:
    """Return a cause and the id of the catalogued mistake, either of which may be empty."""
    failing = [run for run in runs if run.failure and run.failure.kind != "skipped"]
    if not failing:
        return "", ""
    first = failing[0].failure
    assert first
    if any(failure and failure.kind in FINAL for run in failing for failure in run.failures):
        return explain_error(first, failing[0].check), ""
    fingerprints = [
        fingerprint(run.failures[min(number, len(run.failures) - 1)])
        for run in runs
        for number in range(len(key.cases(run.check)))
    ]
    check = runs[0].check
    hint = known_mistake(fingerprints, key.hints(check.name) if check.has_known_mistakes else [])
    is_early = stopped_early(runs, key)
    if hint:
        return f"{hint.text} {when_to_stop(runs)}" if is_early else hint.text, hint.id
    if any(run.passes_alone for run in runs):
        return STATEFUL, ""
    if is_early:
        return f"{TOO_SOON} {when_to_stop(runs)}", ""
    return unknown_mistake(runs, failing, key), ""


def unknown_mistake(runs: list[CheckRun], failing: list[CheckRun], key: Key) -> str:
    """Say what can be seen of a mistake that is not in the catalogue."""
    lead = failing[0]
    assert lead.failure
    outcomes = list(zip(key.cases(lead.check), lead.failures, strict=False))
    alone = len(failing) == 1 and len(runs) > 1
    findings = [
        lead.check.hint if alone else "",
        explain_error(lead.failure, lead.check)
        or left_as_it_was(outcomes)
        or relation(outcomes)
        or place(outcomes)
        or tendency(outcomes),
        separating_traits(outcomes),
    ]
    if all(findings):  # Two findings are as much as anyone reads.
        del findings[1]
    found = [finding for finding in findings if finding]
    return " ".join([*found[:1], *(each[0].upper() + each[1:] for each in found[1:])])
