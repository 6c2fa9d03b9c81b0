"""What an experiment is, and how its measuring functions reach the submission's code."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from rlgrade import Breach
from rlgrade.judge.jobs import Job
from rlgrade.spec.answers import numbers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Code = SimpleNamespace  # The submission's objects by their short names, such as `code.rollout`.
Results = dict[str, Any]  # Each job's plain data or JobFailed, by label.
Run = Callable[[dict[str, Job]], Results]


@dataclass(frozen=True)
class Experiment:
    """`measure` runs jobs in workers. `table` and `plot` are given those that succeeded."""

    measure: Callable[..., Results]  # Takes a Run, and the options.
    table: Callable[[Results], str]
    plot: Callable[["Figure", Results], None]
    caption: str  # A format string over the options.
    options: dict[str, float]  # With their defaults.


def measurement(function: Callable[..., Any]) -> Callable[..., Any]:
    """Decorate `function(code, *args)`, so that `job` can run it in a worker."""

    @functools.wraps(function)
    def in_worker(*given: Any) -> Any:
        *objects, names, args = given
        short_names = [name.partition(".")[2] for name in names]
        return function(Code(**dict(zip(short_names, objects, strict=True))), *args)

    return in_worker


def job(function: Callable[..., Any], names: Sequence[str], *args: Any) -> Job:
    """Make a job of a `measurement`, whose `code` holds the submission's `names`."""
    return Job(function, names, (names, args))


def checked(answer: Any, name: str, shape: tuple[int, ...] = ()) -> np.ndarray:
    """Turn an answer of `name` into an array, or say why no table could show it."""
    array = numbers(answer)
    if array.shape != shape:
        raise Breach(f"`{name}` gave an answer of shape {array.shape}, not {shape}.")
    if not np.isfinite(array).all():
        raise Breach(f"`{name}` gave an answer that is not finite.")
    return array
