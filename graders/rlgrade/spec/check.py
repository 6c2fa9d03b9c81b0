"""What a check is made of."""

import math
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

Args = dict[str, Any]
# A label for each thing that a probe saw. A plain call has the one label "".
Answer = dict[str, Any]
Kind = Literal[
    "value",  # A wrong answer.
    "chance",  # Draws with the wrong frequencies.
    "breach",  # A broken rule, such as a changed argument.
    "raised",
    "not started",
    "absent",  # The file does not define the name.
    "no import",  # The file is missing, or does not import.
    "hang",
    "crash",
    "skipped",  # Because of what happened in another check of the name.
    "deadline",
    "trouble",  # The machine stopped the worker at every try, and there is no later one.
]


@dataclass(eq=False)
class Failure(Exception):
    """Why a case failed. Judges and workers raise it."""

    kind: Kind
    message: str = ""
    label: str = ""  # The first part of the answer that is wrong.
    expected: Any = None
    got: Any = None
    error: str = ""  # An exception's type and text.
    trace: str = ""  # The student's own frames.
    printed: str = ""
    figure: float | None = None  # For the leaderboard.


@dataclass(frozen=True)
class Case:
    """One entry of the key."""

    blob: bytes  # The pickled arguments, which are all that a worker gets.
    answer: Answer  # What the probe sees of the reference.
    truth: Any  # What the check's own `truth` found, if it has one.
    traits: frozenset[str]

    @cached_property
    def args(self) -> Args:
        return pickle.loads(self.blob)


class Ask(Protocol):
    def __call__(self, **changes: Any) -> Answer:
        """Run the probe on the case, with these arguments changed."""


# A judge raises Failure. It may return a figure for the leaderboard.
Judge = Callable[[Case, Ask], float | None]


@dataclass(frozen=True)
class Check:
    """One topic of one name. docs/adding-a-question.md explains each field."""

    name: str
    topic: str
    claim: str
    cases: Callable[[Any], Iterable[Args]]  # Takes a Draw. Runs only when the key is made.
    probe: Callable[..., Answer] | None = None  # Without one, the name is simply called.
    judge: Judge | None = None  # Without one, the answer must be close to the key's.
    truth: Callable[..., Any] | None = None  # Finds the answer without the name's reference.
    weight: float = 1
    gated: bool = False  # Counts only if the name's earlier checks pass.
    leaderboard: str = ""
    doubtful: float = -math.inf  # A figure below this is flagged for staff.
    too_good: float = -math.inf  # One below this is also left off the leaderboard.
    hint: str = ""  # Where to look, if the name's other checks pass.

    @property
    def id(self) -> str:
        return f"{self.name}[{self.topic}]"

    @property
    def part(self) -> str:
        return part_of(self.name)


def part_of(name: str) -> str:
    """Return "rollouts" for "rollouts.utility", or for "rollouts"."""
    return name.partition(".")[0]


def parts_of(names: Iterable[str]) -> list[str]:
    """List the parts that these names are in, each once."""
    return list(dict.fromkeys(map(part_of, names)))


def short(name: str) -> str:
    """Return "utility" for "rollouts.utility"."""
    return name.partition(".")[2]
