"""Judging plain data against the key, within the contract's tolerance."""

from typing import Any

import numpy as np

from rlgrade.spec.check import Answer, Ask, Case, Check, Failure

TOLERANCE = 1e-4  # The contract's: no entry may be off by more than this times max(1, size).


def array(value: Any) -> np.ndarray | None:
    """Read plain data as an array of floats, if that is what it is."""
    try:
        found = np.asarray(value)
    except ValueError:  # Ragged, or nested too deeply.
        return None
    return found.astype(float) if found.dtype.kind in "fiub" else None


def size(value: Any) -> float:
    """Return the largest entry in absolute value, or 1 if that is more."""
    return float(np.abs(value).max(initial=1.0))


def agree(got: Any, expected: Any, scale: float | None = None, factor: float = 1) -> bool:
    """Say whether one labelled value is right. Text must be equal, and numbers near.

    `scale` stands in for the size of `expected`, and `factor` widens or narrows the tolerance.
    """
    if got == expected:
        return True
    found, wanted = array(got), array(expected)
    if found is None or wanted is None or found.shape != wanted.shape:
        return False
    allowed = factor * TOLERANCE * (size(wanted) if scale is None else scale)
    return bool(np.all(np.abs(found - wanted) <= allowed))


def compare(got: Answer, expected: Answer, scale: float | None = None) -> None:
    """Raise Failure at the first label where the two part."""
    for label, value in expected.items():
        if not agree(got.get(label, "nothing"), value, scale):
            raise Failure("value", label=label, expected=expected, got=got)


def wanted(case: Case) -> Answer:
    """Return the check's own truth if it has one, and otherwise the reference's answer."""
    return case.answer if case.truth is None else case.truth


def close(case: Case, ask: Ask) -> None:
    """Hold each labelled value to its own size."""
    compare(ask(), wanted(case))


def close_together(case: Case, ask: Ask) -> None:
    """Hold the items of one answer, such as (V, Q), to the size of the whole."""
    compare(ask(), wanted(case), max(size(value) for value in wanted(case).values()))


def close_relatively(case: Case, ask: Ask) -> None:
    """Hold a number to a share of itself, however small it is."""
    compare(ask(), wanted(case), abs(wanted(case)[""]))


def close_to_either(case: Case, ask: Ask) -> None:
    """Accept the reference's answer, or the other one that the check's truth allows."""
    got = ask()
    try:
        compare(got, case.truth)
    except Failure:
        compare(got, case.answer)


def verdict(check: Check, case: Case, ask: Ask) -> Failure | float | None:
    """Judge one case. Return why it failed, or else the judge's figure if it gives one."""
    try:
        return (check.judge or close)(case, ask)
    except Failure as failure:
        return failure.with_traceback(None)
