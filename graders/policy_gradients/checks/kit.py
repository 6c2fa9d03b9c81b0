"""What probes hand to a student's code, and how they watch random functions."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import MDP, Action, Agent, Outcome, State
from rlgrade.spec.check import Answer
from rlgrade.judge.frequencies import FIRST_DRAWS
from rlgrade.judge.compare import TOLERANCE
from rlgrade.spec.answers import Breach, plain, spell
from rlgrade.probe.pulse import pulse

REPEATED_DRAWS = 20  # Drawn twice from one seed.
RUNAWAY_STEPS = 3000  # Three times the longest right episode.

PLAIN = {int, float, str}
UNREPEATABLE = "The same seed gave two different results."

# Makes one draw. It returns the exact result, and the events that the result counts as.
Drawer = Callable[[], tuple[Any, list[str]]]


@dataclass
class TableMDP(MDP):
    """An MDP that looks its outcomes up."""

    states: list[State]
    actions: list[Action]
    start: State
    discount: float
    table: dict[tuple[State, Action], list[Outcome]]

    __hash__ = object.__hash__  # As for any other MDP, so that one can be a key in a cache.

    def outcomes(self, state: State, action: Action) -> list[Outcome]:
        if (state, action) not in self.table:
            raise Breach(
                f"mdp.outcomes({state!r}, {action!r}) was called, but there is no such pair."
            )
        return list(self.table[state, action])  # The caller's own, to sort or to empty.


@dataclass
class TablePolicy:
    """A policy that looks its chances up. In an end state it is uniform."""

    table: dict[State, dict[Action, float]]

    __hash__ = object.__hash__

    def __call__(self, state: State) -> dict[Action, float]:
        if state in self.table:
            return dict(self.table[state])
        actions = next(iter(self.table.values()))
        return dict.fromkeys(actions, 1 / len(actions))


class Spy(Agent):
    """Plays the given actions in turn, round and round, and records every call that it gets."""

    def __init__(self, plan: Sequence[Action]) -> None:
        self.plan = plan
        self.calls: list[tuple[Any, ...]] = []
        self.played = self.steps = 0

    def begin_episode(self) -> None:
        self.steps = 0
        self.calls.append(("begin_episode",))

    def get_action(self, state: State) -> Action:
        self.played += 1
        self.steps += 1
        if self.steps > RUNAWAY_STEPS:
            raise Breach(f"The episode was still going after {RUNAWAY_STEPS:,} steps.")
        self.calls.append(("get_action", state))
        return self.plan[(self.played - 1) % len(self.plan)]

    def incorporate_feedback(
        self, state: State, action: Action, reward: float, next_state: State, is_end: bool
    ) -> None:
        self.calls.append(("incorporate_feedback", state, action, reward, next_state, bool(is_end)))

    def count(self, method: str) -> int:
        return sum(call[0] == method for call in self.calls)


def spell_step(step: Any) -> str:
    """Write a Step as text."""
    if not (isinstance(step, tuple | list) and len(step) == 4):
        raise Breach(f"Expected a Step, but got {plain(step)!r:.100}.")
    return f"Step{spell(tuple(step))}" if set(map(type, step)) - PLAIN else _spell_plain(*step)


@functools.lru_cache(256)
def _spell_plain(*step: Any) -> str:
    """The same few steps come thousands of times."""
    return f"Step{spell(step)}"


def spell_episode(episode: Any) -> list[str]:
    """Write each step of an episode as text."""
    if not isinstance(episode, tuple | list):
        raise Breach(f"Expected a list of Steps, but got {plain(episode)!r:.100}.")
    return [spell_step(step) for step in episode]


def episode_answer(episode: Any) -> Answer:
    """Label an episode's length, its first steps and its last."""
    steps = spell_episode(episode)
    labelled = {f"step {t}": step for t, step in enumerate(steps[:8])}
    return {"number of steps": len(steps), **labelled, "last step": "".join(steps[-1:])}


def beginnings(episode: Any) -> list[str]:
    """Name the events of an episode: that it began with each of its prefixes, and its length."""
    steps = spell_episode(episode)[:10]
    return [" ".join(steps[: t + 1]) for t in range(len(steps))] + [f"{len(episode)} step(s)"]


def number(answer: Any) -> float:
    """Read an answer that must be a single number."""
    value = plain(answer)
    if type(value) not in (int, float):
        raise Breach(f"Expected a number, but got {value!r:.100}.")
    return value


def nearest(value: float, possible: Iterable[float]) -> str:
    """Name the possible value that this one is, within the contract's tolerance."""
    for each in possible:
        if abs(value - each) <= TOLERANCE * max(1, abs(each)):
            return f"{each + 0:.4g}"
    return f"{value:.6g}, which cannot occur"


def sample(start: Callable[[np.random.Generator], Drawer], seed: int, count: int) -> Answer:
    """Make `count` draws from one seed. In a first batch, make the first few of them again."""
    runs = []
    for length in (count, REPEATED_DRAWS) if count == FIRST_DRAWS else (count,):
        draw, run = start(np.random.default_rng(seed)), []
        for _ in range(length):
            run.append(draw())
            pulse()
        runs.append(run)
    if len(runs) > 1 and repr(runs[0][:REPEATED_DRAWS]) != repr(runs[1]):
        raise Breach(UNREPEATABLE)
    return {"draws": [events for _, events in runs[0]]}
