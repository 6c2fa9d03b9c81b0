"""An MDP and a policy that are written out as tables, to pass to students' code."""

from dataclasses import dataclass
from typing import Any

from rlgrade.rl.given import needing_core
from rlgrade.spec.failure import Breach

with needing_core(__name__):
    from core import MDP, Outcome


@dataclass
class TableMDP(MDP):
    """An MDP that looks its outcomes up by (state, action)."""

    states: list[Any]
    actions: list[Any]
    start: Any
    discount: float
    table: dict[tuple[Any, Any], list[Outcome]]

    __hash__ = object.__hash__  # As for any other MDP, so that one can be a key in a cache.

    def outcomes(self, state: Any, action: Any) -> list[Outcome]:
        if (state, action) not in self.table:
            raise Breach(
                f"mdp.outcomes({state!r}, {action!r}) was called, but there is no such pair.",
                "the code goes on from an end state, or passes an index in place of a state or an "
                "action.",
            )
        return list(self.table[state, action])  # The caller's own, to sort or to empty.


@dataclass
class TablePolicy:
    """A policy that looks up each action's chance by the state. In an end state it is uniform."""

    table: dict[Any, dict[Any, float]]

    __hash__ = object.__hash__

    def __call__(self, state: Any) -> dict[Any, float]:
        if state in self.table:
            return dict(self.table[state])
        actions = next(iter(self.table.values()))
        return dict.fromkeys(actions, 1 / len(actions))
