"""One way to ask about a case of any check."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlgrade.spec.check import Args


class View:
    """A case's arguments as attributes, and their attributes too: `discount` may be the MDP's."""

    def __init__(self, args: Args) -> None:
        self.args = args

    def __getattr__(self, key: str) -> Any:
        if key in self.args:
            return self.args[key]
        # Only these two kinds of case make any use of an MDP's discount.
        if key == "discount" and "mdp" in self.args:
            if len(self.args) > 1 and "num_trials" not in self.args:
                raise AttributeError(key)
        for holder in ("mdp", "model", "setup"):
            if getattr(self.args.get(holder), key, None) is not None:
                return getattr(self.args[holder], key)
        raise AttributeError(key)

    @property
    def runs(self) -> list[list[Any]]:
        return [self.episode] if "episode" in self.args else self.episodes

    @property
    def steps(self) -> list[Any]:
        return [step for run in self.runs for step in run]

    @property
    def paid(self) -> list[float]:
        return (
            list(np.ravel(self.args["rewards"]).tolist())
            if "rewards" in self.args
            else [s.reward for s in self.steps]
        )

    @property
    def length(self) -> int:
        for key in ("rewards", "logits"):
            if key in self.args and "setup" not in self.args:
                return len(self.args[key])
        return max(map(len, self.runs))

    @property
    def shape(self) -> tuple[int, int]:
        if "theta" in self.args and "f" not in self.args:
            return self.theta.shape
        return self.R.shape if "model" in self.args else (len(self.states), len(self.actions))

    @property
    def scores(self) -> np.ndarray:
        if "setup" in self.args:
            return self.layers[-1][0]
        return self.logits if "logits" in self.args else self.theta

    @property
    def lists(self) -> list[list[Any]]:
        return list(self.table.values())

    def bootstraps(self, test: Callable[[Any, list[float]], Any]) -> bool:
        """Say whether `test` holds of a step and the rewards seen before in its next state."""
        steps = self.steps[:50]
        return any(
            test(step, [old.reward for old in steps[:t] if old.state == step.next_state])
            for t, step in enumerate(steps)
        )
