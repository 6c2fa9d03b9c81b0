"""Narrowing a failure down to the part of an answer, a call or a distribution that is off."""

from core import Step
from rlgrade.spec.check import Failure
from rlgrade.result.diagnosis.relations import Outcomes, family
from rlgrade.judge.judges import agree
from rlgrade.common.text import listing

MAX_NAMED = 4
FIELDS = {
    "Step": Step._fields,
    "get_action": ("state",),
    "incorporate_feedback": (*Step._fields, "is_end"),
}


def place(outcomes: Outcomes) -> str:
    """Say where the failing cases go wrong."""
    failures = [failure for _, failure in outcomes if failure]
    if all(failure.kind == "chance" for failure in failures):
        return _frequency(failures[-1])
    if all(failure.kind == "value" for failure in failures):
        return _call(failures[0]) or _fields(failures)
    return ""


def _frequency(failure: Failure) -> str:
    chance, share = failure.expected.get(failure.label, 0), failure.got.get(failure.label, 0)
    if not chance:
        possible = next(iter(failure.expected))
        return (
            _difference(possible, failure.label)
            if len(failure.expected) == 1 and "(" in possible[:5]
            else f"“{failure.label[:80]}” happens, though its chance is 0."
        )
    if all(share == 1 for share in failure.got.values()):
        return "every draw gives the same result, so no fresh number from `rng` decides it."
    verb = "never comes" if not share else f"comes too {'often' if share > chance else 'seldom'}"
    return f"the results are all possible, but their chances are off: “{failure.label}” {verb}."


def _call(failure: Failure) -> str:
    right, got = failure.expected[failure.label], failure.got.get(failure.label)
    if isinstance(right, str) and right.partition("(")[0] in (*FIELDS, "begin_episode"):
        return _difference(right, got if isinstance(got, str) else "")
    return ""


def _difference(right: str, got: str) -> str:
    """Compare two calls or Steps that are written out."""
    (wanted, _, right_args), (made, _, got_args) = right.partition("("), got.partition("(")
    if wanted != made:
        return f"`{wanted}` is due next, but " + (
            f"`{made[:40]}` comes." if made else "never comes."
        )
    items = FIELDS.get(wanted, ()), right_args.split(", "), got_args.split(", ")
    if len(set(map(len, items))) > 1:  # States that are tuples.
        return ""
    wrong = [f"`{field}`" for field, a, b in zip(*items, strict=True) if a != b]
    return f"`{wanted}` gets the wrong {listing(wrong)}." if wrong else ""


def _fields(failures: list[Failure]) -> str:
    right: dict[str, bool] = {}
    for failure in failures:
        for label, value in failure.expected.items():
            same = label != failure.label and agree(failure.got.get(label), value)
            right[family(label)] = right.get(family(label), True) and same
    wrong = [f"`{name}`" for name, same in right.items() if not same]
    if len(wrong) == len(right) or len(wrong) > MAX_NAMED:
        return ""
    return f"the fault is in {listing(wrong)}; the rest of the answer is right."
