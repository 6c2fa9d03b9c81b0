"""A random function's exact chances stand in a simple relation to the right ones."""

from collections.abc import Callable

import numpy as np

from rlgrade.spec.failure import Failure

SAME_CHANCE = 2e-4  # Exact chances are found more closely than this.
MAX_SMOOTHING = 0.2  # Beyond this share, the chances are more likely wrong in some other way.
Pair = tuple[np.ndarray, np.ndarray]  # The code's chances, and the right ones.

# Each is a finding, and the chances that would follow from the right ones, but for their sum.
RELATIONS: list[tuple[str, Callable[[np.ndarray], np.ndarray]]] = [
    ("are all equal", np.ones_like),
    ("are rounded to two decimals", lambda p: p.round(2)),
    ("are cut to whole percents", lambda p: np.floor(100 * p + 1e-9)),
    ("are rounded to one decimal", lambda p: p.round(1)),
    ("are in reverse order", lambda p: p[::-1]),
    ("are in proportion to the squares of the right ones", np.square),
    ("are in proportion to the square roots of the right ones", np.sqrt),
    ("are the softmax of the right ones", np.exp),
]


def chance_relation(failures: list[Failure]) -> str:
    """Describe a relation that holds in every failing case, if each draw has one result."""
    pairs = [pair for pair in map(_pair, failures) if pair]
    if len(pairs) < len(failures):
        return ""
    # Two results in one case fit too much by accident.
    if sum(len(right) - 1 for _, right in pairs) < 2:
        return ""
    for text, make in RELATIONS:
        if all(_is_in_proportion(got, make(right)) for got, right in pairs):
            return f"the chances {text}."
    if all(map(_is_smoothed, pairs)) and any(len(right) > 2 for _, right in pairs):
        return "the chances are pulled towards equal ones, as when a little is added to each."
    return ""


def _pair(failure: Failure) -> Pair | None:
    right, got = failure.expected, failure.got
    if not (failure.is_exact and got.keys() <= right.keys()):
        return None
    if abs(sum(right.values()) - 1) > SAME_CHANCE:
        return None
    return np.array([got.get(event, 0) for event in right]), np.array(list(right.values()))


def _is_in_proportion(got: np.ndarray, weights: np.ndarray) -> bool:
    return bool(weights.any() and abs(got - weights / weights.sum()).max() < SAME_CHANCE)


def _is_smoothed(pair: Pair) -> bool:
    got, right = pair
    towards_equal = 1 / len(right) - right
    if not towards_equal.any():
        return False
    share = (got - right) @ towards_equal / (towards_equal @ towards_equal)
    return 0 < share < MAX_SMOOTHING and _is_in_proportion(got, right + share * towards_equal)
