"""Narrowing a failure down to the part of an answer, a call or a distribution that is off."""

from typing import Any

from rlgrade.common.text import listing
from rlgrade.judge.compare import agree
from rlgrade.judge.frequencies import Event
from rlgrade.result.diagnosis.chances import chance_relation
from rlgrade.result.diagnosis.relations import Outcomes, as_code
from rlgrade.result.values import shown_events
from rlgrade.spec.answers import TYPE_LABEL, Call, plain, subject_of
from rlgrade.spec.failure import Failure

MAX_NAMED = 4
COMMON = 0.02  # An event of this chance is all but sure to be among the draws that are shown.


def place(outcomes: Outcomes) -> str:
    """Say where the failing cases go wrong."""
    failures = [failure for _, failure in outcomes if failure]
    if all(failure.kind == "chance" for failure in failures):
        return chance_relation(failures) or _frequency(failures)
    if all(failure.kind == "value" for failure in failures):
        first = failures[0]
        right, got = first.expected[first.label], first.got.get(first.label)
        return _call(right, got) or _subjects(outcomes)
    return ""


def _frequency(failures: list[Failure]) -> str:
    failure = failures[0]  # The one that is shown.
    chance, share = failure.expected.get(failure.label, 0), failure.got.get(failure.label, 0)
    if not chance:
        return _certain_call(failure) or f"“{failure.label[:80]}” happens, though its chance is 0."
    if len(failure.expected) > 1 and all(s == 1 for each in failures for s in each.got.values()):
        return "every draw gives the same result, though several are possible."
    shown = shown_events(failure.expected, failure.got, failure.label)
    for event, due in failure.expected.items():
        if (failure.is_exact or due >= COMMON) and event not in failure.got and event in shown:
            return f"“{event[:80]}” never comes, though its chance is {due:.3g}."
    verb = f"comes too {'often' if share > chance else 'seldom'}"
    return f"the results are all possible, but their chances are off: “{failure.label}” {verb}."


def _certain_call(failure: Failure) -> str:
    """Compare an impossible result with the only possible one, if those are calls."""
    if len(failure.expected) > 1 or not isinstance(failure.label, Event):
        return ""
    [certain] = failure.expected
    return _call(certain.value, failure.label.value)


def _call(right: Any, got: Any) -> str:
    """Compare two calls that a probe has written down."""
    if not isinstance(right, Call):
        return ""
    if not isinstance(got, Call):
        return f"`{right.name}` is due next, but never comes."
    if got.name != right.name:
        return f"`{right.name}` is due next, but `{got.name[:40]}` comes."
    wrong = [f"`{field}`" for field, text in right.fields.items() if got.fields.get(field) != text]
    return f"`{right.name}` gets the wrong {listing(wrong)}." if wrong else ""


def left_as_it_was(outcomes: Outcomes) -> str:
    """Recognise a call that never changes the argument that it should."""
    failed = [(case, failure) for case, failure in outcomes if failure]
    name = subject_of(failed[0][1].label)
    if all(
        failure.kind == "value"
        and name in case.args
        and failure.got.get(failure.label) == plain(case.args[name])
        for case, failure in failed
    ):
        return f"`{name}` is left as it was. The call must change it in place, and not a copy."
    return ""


def _subjects(outcomes: Outcomes) -> str:
    """Name the things that are wrong, of the several that a probe reads."""
    is_right: dict[str, bool] = {}
    for case, failure in ((case, failure) for case, failure in outcomes if failure):
        for label, value in failure.expected.items():
            same = label != failure.label and agree(failure.got.get(label), value, case.tolerance)
            is_right[subject_of(label)] = is_right.get(subject_of(label), True) and same
    wrong = [as_code(subject) for subject, same in is_right.items() if not same]
    if len(wrong) == len(is_right) or len(wrong) > MAX_NAMED or not is_right.get("", True):
        return ""
    if wrong == [as_code(TYPE_LABEL)]:
        return "the answer holds the right values, but in the wrong kind of container."
    verb = "is" if len(wrong) == 1 else "are"
    return f"{listing(wrong)} {verb} wrong, and the rest of the answer is right."
