"""Finding the likely cause of each check's failure, from its answers to the visible cases."""

from typing import NamedTuple

from rlgrade.judge.runs import FINAL, CheckRun
from rlgrade.key.key import Key
from rlgrade.result.diagnosis.errors import explain_error
from rlgrade.result.diagnosis.known import known_mistake
from rlgrade.result.diagnosis.places import left_as_it_was, place
from rlgrade.result.diagnosis.relations import oddity, relation, tendency, wrong_form
from rlgrade.result.diagnosis.separation import separating_traits
from rlgrade.result.diagnosis.stopping import TOO_SOON, stopped_early

STATEFUL = (
    "the answer depends on earlier calls: this call is right when it is the first. Look for "
    "something that is kept between calls, such as a global, a cache or a default argument."
)


class Diagnosis(NamedTuple):
    cause: str = ""  # Completes "Likely cause: …".
    mistake: str = ""  # The catalogue's id, if the answers equal an entry's.


def diagnose(runs: list[CheckRun], key: Key, run: CheckRun | None = None) -> Diagnosis:
    """Explain the case shown of one of a name's `runs`: by default, of the first that fails."""
    failing = [each for each in runs if each.failure and each.failure.kind != "skipped"]
    run = run or next(iter(failing), None)
    if not (run and run.failure) or run.failure.kind == "skipped":
        return Diagnosis()
    check, shown = run.check, run.failure
    if any(failure and failure.kind in FINAL for failure in run.failures):
        return Diagnosis(explain_error(shown, check))
    advice = f" {check.when_to_stop}" if stopped_early(run, key) else ""
    if hint := known_mistake(runs, run, key):
        return Diagnosis(hint.text + advice, hint.id)
    if run.passes_alone:
        return Diagnosis(STATEFUL)
    if advice:
        return Diagnosis(TOO_SOON + advice)
    if shown.kind not in ("value", "chance"):
        return Diagnosis(explain_error(shown, check))
    return Diagnosis(_wrong_answer(run, key, fails_alone=len(failing) == 1 and len(runs) > 1))


def _wrong_answer(run: CheckRun, key: Key, fails_alone: bool) -> str:
    """Say what can be seen of wrong answers that are not in the catalogue."""
    shown = run.failure
    assert shown
    outcomes = list(zip(key.cases(run.check), run.failures, strict=False))
    # An author's advice is about the numbers, and so says nothing of an answer that has none.
    if finding := explain_error(shown) or left_as_it_was(outcomes) or wrong_form(shown):
        return finding
    sure = relation(outcomes) or oddity(shown)
    findings = [
        run.check.hint if fails_alone else "",
        sure or place(outcomes) or tendency(outcomes),
        separating_traits(outcomes, may_advise=not sure),  # Advice is only a guess.
    ]
    if all(findings):  # Two findings are as much as anyone reads.
        del findings[1]
    found = [finding for finding in findings if finding]
    return " ".join([*found[:1], *(each[0].upper() + each[1:] for each in found[1:])])
