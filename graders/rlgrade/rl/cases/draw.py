"""Drawing rewards, discounts and policies."""

from typing import Any

import numpy as np

from rlgrade.key.draw import Draw

LONG = 1000  # The steps of the longest episode.
DISCOUNTS = (1.0, None, 0.0)  # None stands for a drawn one, strictly between.
# Names for states, in several styles. Code that takes a state for its index fails all but one.
STATES: dict[str, list[Any]] = {
    "index": list(range(8)),
    "swapped": [1, 0, *range(2, 8)],  # The indices, but not each at its own.
    "number": [7, 0, 12, 3, 9, 1, 20, 5],
    "text": ["mill", "barn", "well", "ford", "hill", "cave", "pond", "gate"],
    "tuple": [(1, 0), (0, 0), (2, 1), (0, 2), (1, 1), (3, 0), (0, 1), (2, 2)],
    "mixed": [1, "1", (0, "a"), 0, "", (), "z", 4],
}
ACTIONS: dict[str, list[Any]] = {
    **STATES,
    "text": ["up", "go", "wait", "dig", "jump"],
    "mixed": STATES["tuple"],  # Breaking ties by comparing actions is fair.
}


def named(states: int, actions: int, labels: str) -> tuple[list[Any], list[Any]]:
    """Return that many states and actions, in the style of `labels`."""
    return STATES[labels][:states], ACTIONS[labels][:actions]


class RLDraw(Draw):
    """A Draw that needs no types of the assignment's."""

    def rewards(self, count: int, whole: bool = False, sign: int = 0) -> list[float]:
        """Draw rewards that are not 0. `whole` ones are ints."""
        values = self.values(count, sign=sign)
        if whole:
            values = (np.sign(values) * np.ceil(abs(values))).astype(int)
        return values.tolist()

    def discount(self, fixed: float | None = None) -> float:
        """Draw a γ strictly between 0 and 1, unless one is `fixed`."""
        if fixed is not None:
            return fixed
        if self.is_fine:
            return float(self.with_digits(self.pick([0.3, 0.4, 0.5])))
        return self.pick([0.6, 0.7, 0.8, 0.9])

    def policy(self, states: int, actions: int) -> np.ndarray:
        """Draw (S, A) chances."""
        return np.array([self.chances(actions) for _ in range(states)])

    def theta(self, states: int, actions: int) -> np.ndarray:
        """Draw (S, A) logits."""
        return self.values(states, actions, size=1.5)

    def high_theta(self, states: int, actions: int) -> np.ndarray:
        """Draw logits that clipping would make equal, though their plain exp is finite."""
        return np.round(self.theta(states, actions) + 60, 1)
