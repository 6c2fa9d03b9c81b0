"""What a check is made of. All of this is data, and goes to students with the visible key."""

import importlib
import math
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from rlgrade.spec.manifest import DEFAULT_TOLERANCE

Args = dict[str, Any]
# A label for each thing that a probe saw. A plain call has the one label "".
Answer = dict[str, Any]
Kind = Literal["value", "gradient", "random", "trace"]
FIRST_DRAWS = 160  # An error of 0.05 in a chance survives this many with chance 0.95^160 < 0.0005.


class Code(NamedTuple):
    """A top-level function, by name, so that a check can be read without importing it."""

    module: str
    name: str

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Code":
        return cls(function.__module__, function.__qualname__)

    def load(self) -> Any:
        return getattr(importlib.import_module(self.module), self.name)


class Trait(NamedTuple):
    """Something that can be said of a case, and where to look if only such cases fail."""

    text: str  # Completes "cases in which …".
    advice: str
    test: Callable[..., Any] | None = None  # Takes arguments of the case. It is not in the key.
    degenerate: bool = False  # If its answers are all 0 or 1, passing such a case says nothing.


class Draws(NamedTuple):
    """Stands for `rng` in a random check's case. The worker makes the generator."""

    seed: int
    size: int = FIRST_DRAWS
    tests_repeating: bool = False  # Whether the first few are drawn again, from the same seed.
    is_fine: bool = False  # Whether the chances are too fine to be worth a frequency test.


class Corners(NamedTuple):
    """The corners of the reference's boxes (see boxes.py), and what it draws there."""

    points: list[list[float]]
    stand_ins: bool
    draws: list[list[Any]]


@dataclass(frozen=True)
class Case:
    """One entry of the key."""

    blob: bytes  # The pickled arguments, which are all that a worker gets.
    answer: Answer  # What the probe sees of the reference.
    truth: Any = None  # What the check found by another route, if it has one.
    tolerance: float = DEFAULT_TOLERANCE
    traits: tuple[Trait, ...] = ()
    # Numbers that a wrong answer may be the right one times, each under what that would mean.
    factors: dict[str, float] = field(default_factory=dict)
    corners: Corners | None = None  # Of a random case, if the reference's results fill boxes.
    is_shown: bool = True  # If not, a judge need spend nothing on explaining a failure.

    @cached_property
    def args(self) -> Args:
        return pickle.loads(self.blob)


class Ask(Protocol):
    def __call__(self, **changes: Any) -> Answer:
        """Run the probe on the case, with these arguments changed."""


# A judge raises Failure. It may return a figure for the leaderboard.
Judge = Callable[[Case, Ask], float | None]


@dataclass(frozen=True)
class Probe:
    """How a worker runs a case."""

    function: Code | None = None  # Without one, the name is simply called.
    is_random: bool = False
    autograd: tuple[str, ...] = ()  # The arguments to differentiate with respect to.
    keywords: tuple[str, ...] = ()  # The arguments that cannot be passed by position.
    may_change: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()  # These must change as they do under the reference.
    forbid: tuple[str, ...] = ()
    same_types: bool = False
    call_again: bool = False


@dataclass(frozen=True)
class Check:
    """One claim about one name. docs/assignment-reference.md explains the options."""

    name: str
    topic: str  # Tells a name's checks apart.
    claim: str
    kind: Kind = "value"
    probe: Probe = Probe()
    judge: Code | None = None  # Without one, the answer must be close to the key's.
    accept: Code | None = None  # Says whether an answer is right, where several are.
    weight: float = 1
    gated: bool = False  # Counts only if the name's earlier checks pass.
    leaderboard: str = ""
    doubtful: float = -math.inf  # A figure below this is flagged for staff.
    too_good: float = -math.inf  # One below this is also left off the leaderboard.
    hint: str = ""  # Where to look, if the name's other checks pass.
    stopped_early: Code | None = None  # Says whether the failures are an unfinished iteration's.
    when_to_stop: str = ""  # How far an iteration must go.
    has_known_mistakes: bool = False  # If not, the key has no hints to wait for.
    error_causes: tuple[tuple[str, str], ...] = ()  # Patterns of exceptions, each with a cause.
    view: Code | None = None  # Shows a failure in `diff`, in place of the kind's own view.
    shrink: Code | tuple[str, ...] = ()  # Cuts a case down in `diff`, or names its lists to cut.

    @property
    def id(self) -> str:
        return f"{self.name}[{self.topic}]"

    @property
    def part(self) -> str:
        return part_of(self.name)


def part_of(name: str) -> str:
    """Return "sums" for "sums.mean", or for "sums"."""
    return name.partition(".")[0]


def parts_of(names: Iterable[str]) -> list[str]:
    """List the parts that these names are in, each once."""
    return list(dict.fromkeys(map(part_of, names)))


def short(name: str) -> str:
    """Return "mean" for "sums.mean"."""
    return name.partition(".")[2]
