"""Comparing plain data with the key's, within a tolerance."""

from itertools import repeat
from typing import Any

import numpy as np

from rlgrade.spec.answers import TupleItems
from rlgrade.spec.check import Answer, Ask, Case
from rlgrade.spec.failure import Failure
from rlgrade.spec.manifest import DEFAULT_TOLERANCE

EXACT_IN_FLOATS = 2**53  # From here on, floats cannot tell neighbouring ints apart.
NUMBERS = {int, float, complex}
NOTHING = "nothing"  # Stands for a label that the student's answer lacks.


def array(value: Any) -> np.ndarray | None:
    """Read plain data as an array of floats, if that is what it is."""
    found = _real_array(value)
    return None if found is None else found.astype(float)


def _real_array(value: Any) -> np.ndarray | None:
    kinds = _kinds_in(value)
    if any(issubclass(kind, str) for kind in kinds):  # Each item would get the longest one's room.
        return None
    try:
        found = np.asarray(value)
    except ValueError:  # Ragged, or nested too deeply.
        return None
    ints_are_rounded = kinds == {int} and found.dtype.kind == "f"  # As from 2**63 on.
    return found if found.dtype.kind in "fiub" and not ints_are_rounded else None


def _kinds_in(value: Any) -> set[type]:
    """Find the types of all that is in a list, and in its lists."""
    if not isinstance(value, list):
        return {type(value)}
    kinds = set(map(type, value))
    return set().union(*map(_kinds_in, value)) if kinds & {list, TupleItems} else kinds


def holds_tuples(value: Any) -> bool:
    """Say whether plain data is a tuple, or a list that starts with one at any depth."""
    while type(value) is list and value:
        value = value[0]
    return isinstance(value, TupleItems)


def size(value: Any) -> float:
    """Return the largest finite entry in absolute value, or 1 if that is more."""
    return max(1.0, largest(value))


def largest(value: Any) -> float:
    """Return the largest finite number anywhere in plain data, in absolute value, or else 0."""
    if (found := array(value)) is not None:
        return float(np.abs(found[np.isfinite(found)]).max(initial=0))
    if isinstance(value, complex):
        return largest([value.real, value.imag])
    if isinstance(value, list | dict):
        return max(map(largest, value.values() if isinstance(value, dict) else value), default=0)
    return 0


def agree(
    got: Any, expected: Any, tolerance: float = DEFAULT_TOLERANCE, scale: float | None = None
) -> bool:
    """Say whether a plain value is right. Numbers must be near, and all else equal.

    No entry may be off by more than the tolerance times `scale`. By default that is the size of
    the array that it is in, or 1 for ints, so that a large count is still exact. The items of a
    tuple are not one array.
    """
    least_scale = 1 if scale is None else scale
    if got == expected or _floats_within(got, expected, tolerance * least_scale):
        return True
    wanted = None if holds_tuples(expected) else _real_array(expected)
    if wanted is not None and (found := array(got)) is not None:
        return found.shape == wanted.shape and _near(found, wanted, tolerance, scale)
    if isinstance(expected, list) and isinstance(got, list) and len(got) == len(expected):
        return all(agree(a, b, tolerance, scale) for a, b in zip(got, expected, strict=True))
    if isinstance(expected, dict) and isinstance(got, dict) and got.keys() == expected.keys():
        return all(agree(got[key], expected[key], tolerance, scale) for key in expected)
    kinds = {type(got), type(expected)}
    if complex in kinds and kinds <= NUMBERS:
        return agree([got.real, got.imag], [expected.real, expected.imag], tolerance, scale)
    return False


def _floats_within(got: Any, expected: Any, margin: float) -> bool:
    """Say whether these are floats, or lists of them, that differ by no more than the margin.

    Most answers are, and this takes far less time than making arrays of them.
    """
    if type(got) is type(expected) is float:
        return abs(got - expected) <= margin
    if type(got) is type(expected) is list and len(got) == len(expected):
        return all(map(_floats_within, got, expected, repeat(margin)))
    return False


def _near(found: np.ndarray, wanted: np.ndarray, tolerance: float, scale: float | None) -> bool:
    is_float = wanted.dtype.kind == "f"
    if wanted.dtype.kind == "b" or (not is_float and size(wanted) >= EXACT_IN_FLOATS):
        return False  # Only an equal answer would do.
    if scale is None:
        scale = size(wanted) if is_float else 1
    with np.errstate(invalid="ignore"):
        is_near = np.abs(found - wanted) <= tolerance * scale
    if is_near.all():
        return True
    return bool(np.all(is_near | (found == wanted) | (np.isnan(found) & np.isnan(wanted))))


def compare(got: Answer, expected: Answer, tolerance: float, scale: float | None = None) -> None:
    """Raise Failure at the first label where the two part."""
    for label, value in expected.items():
        if label not in got or not agree(got[label], value, tolerance, scale):
            raise Failure("value", label=label, expected=expected, got=got)


def wanted(case: Case) -> Answer:
    """Return the reference's answer, with the check's own truth in its place where it has one."""
    return case.answer | (case.truth or {})


def close(case: Case, ask: Ask) -> None:
    """Hold each labelled value to its own size."""
    compare(ask(), wanted(case), case.tolerance)


def close_together(case: Case, ask: Ask) -> None:
    """Hold the items of one answer, such as a pair of arrays, to the size of the whole."""
    got, expected = ask(), wanted(case)
    if got != expected:
        compare(got, expected, case.tolerance, max(map(size, expected.values())))


def close_relatively(case: Case, ask: Ask) -> None:
    """Hold each labelled value to a share of its own size, however small that is."""
    got, expected = ask(), wanted(case)
    for label, value in expected.items():
        if label not in got or not agree(got[label], value, case.tolerance, largest(value)):
            raise Failure("value", label=label, expected=expected, got=got)


def close_to_either(case: Case, ask: Ask) -> None:
    """Accept the reference's answer, or the other one that the check's truth allows."""
    got = ask()
    try:
        compare(got, wanted(case), case.tolerance)
    except Failure:
        compare(got, case.answer, case.tolerance)


# These judges pass whatever is near enough to one right answer.
BY_TOLERANCE = (close, close_together, close_relatively)
