"""Level 1: the answers equal a catalogued mistake's on every case."""

from typing import Any

import numpy as np

from rlgrade.judge.judges import TOLERANCE, array, size
from rlgrade.key.key import AS_IF, Hint, Fingerprint

SAME_SHARE = 0.06  # Over three standard errors of the gap between two failures' frequencies.


def known_mistake(marks: list[Fingerprint], hints: list[Hint]) -> Hint | None:
    """Find the one mistake that fits. If several do, the evidence cannot choose."""
    fitting = [hint for hint in hints if all(map(_same, marks, hint.marks))]
    written = [hint for hint in fitting if AS_IF not in hint.id] or fitting[:1]
    return written[0] if len(written) == 1 else None


def _same(ours: Fingerprint, theirs: Fingerprint) -> bool:
    if theirs and theirs[0] == "skipped":
        return True
    if not (ours and theirs and ours[0] == theirs[0]):
        return ours == theirs
    kind, got, known = ours[0], ours[1], theirs[1]
    if kind == "chance":
        return all(abs(got.get(e, 0) - known.get(e, 0)) < SAME_SHARE for e in {*got, *known})
    if isinstance(got, dict) and isinstance(known, dict):
        return got.keys() == known.keys() and all(_equal(got[key], known[key]) for key in got)
    return got == known


def _equal(got: Any, known: Any) -> bool:
    ours, theirs = array(got), array(known)
    if ours is None or theirs is None or ours.shape != theirs.shape:
        return got == known
    # Each side may be rounded in its own way, so this is wider than a verdict's tolerance.
    allowed = 3 * TOLERANCE * size(theirs[np.isfinite(theirs)])
    return bool(np.allclose(ours, theirs, rtol=0, atol=allowed, equal_nan=True))
