"""An agent to pass to students' code, which records how it is called."""

from collections.abc import Sequence
from typing import Any

from rlgrade.rl.agents import Feedback
from rlgrade.rl.given import needing_core
from rlgrade.spec.answers import Call, spell
from rlgrade.spec.failure import Breach

with needing_core(__name__):
    from core import Agent

RUNAWAY_STEPS = 3000  # Three times the longest episode that the kit draws.
PARAMETERS = {
    "begin_episode": (),
    "get_action": ("state",),
    "incorporate_feedback": Feedback._fields,
}


class Spy(Agent):
    """Plays the given actions in turn, round and round, and records every call that it gets."""

    def __init__(self, plan: Sequence[Any]) -> None:
        self.plan = plan
        self.calls: list[tuple[Any, ...]] = []  # Each is a method's name, and then its arguments.
        self.played = self.steps = 0

    def begin_episode(self) -> None:
        self.steps = 0
        self.calls.append(("begin_episode",))

    def get_action(self, state: Any) -> Any:
        self.played += 1
        self.steps += 1
        if self.steps > RUNAWAY_STEPS:
            raise Breach(
                f"The episode was still going after {RUNAWAY_STEPS:,} steps.",
                "the episode is not stopped at an end state, or after max_steps.",
            )
        self.calls.append(("get_action", state))
        return self.plan[(self.played - 1) % len(self.plan)]

    def incorporate_feedback(
        self, state: Any, action: Any, reward: float, next_state: Any, is_end: bool
    ) -> None:
        self.calls.append(("incorporate_feedback", state, action, reward, next_state, bool(is_end)))

    def count(self, method: str) -> int:
        return sum(call[0] == method for call in self.calls)

    def written(self, index: int) -> Call:
        """Write down one of the calls, so that a diagnosis can name a wrong argument."""
        method, *arguments = self.calls[index]
        return Call(method, dict(zip(PARAMETERS[method], map(spell, arguments), strict=True)))
