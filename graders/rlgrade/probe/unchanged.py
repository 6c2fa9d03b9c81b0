"""Telling whether a call has left its arguments as they were."""

import dataclasses
from collections import deque
from collections.abc import Container
from typing import Any

import numpy as np

from rlgrade.spec.answers import SCALARS
from rlgrade.spec.check import Args
from rlgrade.spec.failure import Breach

NUDGE = 1e-12  # What may be left of a change to a number that was made and then taken back.
COMPARABLE = (int, float, complex, str, bytes, bytearray, set, frozenset, list, tuple, deque, dict)


class ChangedArgument(Breach):
    def __init__(self, argument: str) -> None:
        super().__init__(
            f"The call changed its argument `{argument}`.",
            "the code writes into its argument, as `-=`, `sort`, `pop` and `remove` do; work on a "
            "copy.",
        )
        self.argument = argument


def require_unchanged(before: Args, after: Args, exempt: Container[str] = ()) -> None:
    for name, value in before.items():
        if name not in exempt and not unchanged(value, after[name]):
            raise ChangedArgument(name)


def unchanged(before: Any, after: Any) -> bool:
    """Say whether an argument is still what its untouched copy is.

    An object that is not data, such as a random generator, is there to be used, and so passes.
    """
    if type(before) is not type(after):
        return False
    if type(before) in SCALARS and before == after:
        return True
    if isinstance(before, np.ndarray):
        return _same_array(before, after)
    if hasattr(before, "detach"):  # A tensor.
        return _same_array(before.detach().numpy(), after.detach().numpy())
    if dataclasses.is_dataclass(before):
        names = [each.name for each in dataclasses.fields(before)]
        return all(unchanged(getattr(before, name), getattr(after, name, None)) for name in names)
    if not isinstance(before, COMPARABLE):
        return True
    try:
        if before == after:
            return True
    except (ValueError, RuntimeError):  # It holds arrays or tensors.
        pass
    if isinstance(before, list | tuple | deque):
        return len(before) == len(after) and all(map(unchanged, before, after))
    if isinstance(before, dict):
        return before.keys() == after.keys() and all(unchanged(before[k], after[k]) for k in before)
    return isinstance(before, float) and _same_array(np.array(before), np.array(after))


def _same_array(before: np.ndarray, after: np.ndarray) -> bool:
    if before.shape != after.shape:
        return False
    if before.tobytes() == after.tobytes():
        return True
    if before.dtype.kind not in "fc":
        return unchanged(before.tolist(), after.tolist())
    return np.allclose(before, after, rtol=0, atol=NUDGE, equal_nan=True)
