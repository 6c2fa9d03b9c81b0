"""Shorter versions of a case that the contract still allows.

A case has steps if it has an `episode`, `episodes`, or a list with one entry a step.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from rlgrade.spec.check import Args

PER_STEP = ("rewards", "logits")
SHORT = 8  # A longer case is cut at its start, middle and end only.


def count_steps(args: Args) -> int:
    if "episodes" in args:
        return sum(map(len, args["episodes"]))
    return next((len(args[key]) for key in ("episode", *PER_STEP) if _is_list(args.get(key))), 0)


def shorter(args: Args, longest_cut: int) -> Iterator[tuple[Args, int]]:
    """Cut out runs of steps, the longest first. Give each result with the length of its cut."""
    steps = count_steps(args)
    cut = min(longest_cut, steps // 2)
    while cut:
        last = steps - cut
        for start in range(last, -1, -1) if steps <= SHORT else (last, last // 2, 0):
            if fewer := _without(args, range(start, start + cut)):
                yield fewer, cut
        cut //= 2


def _without(args: Args, cut: range) -> Args | None:
    if "episodes" in args:
        places = itertools.count()
        kept = [[step for step in e if next(places) not in cut] for e in args["episodes"]]
        pairs = zip(kept, args["episodes"], strict=True)
        return args | {"episodes": [_joined(steps, whole) for steps, whole in pairs if steps]}
    if "episode" in args:
        whole = args["episode"]
        steps = _cut(whole, cut)
        episode = _joined(steps, whole)
        # An MDP's episode cannot be rewired, so only its loops can go.
        if "mdp" in args and (episode != steps or steps[0].state != whole[0].state):
            return None
        return args | {"episode": episode}
    # Lists that run alongside lose the same entries. One of values may have an entry more.
    lengths = count_steps(args), count_steps(args) + 1
    return {
        key: _cut(value, cut) if _is_list(value) and len(value) in lengths else value
        for key, value in args.items()
    }


def _joined(steps: list[Any], whole: list[Any]) -> list[Any]:
    """Lead each step to the next, and end as the whole episode does, finished or cut off.

    No state gains an action, so a script that pins SARSA's a′ down still does.
    """
    ending = {k: v for k, v in whole[-1]._asdict().items() if k in ("next_state", "is_end")}
    inner = [step._replace(next_state=after.state) for step, after in itertools.pairwise(steps)]
    return [*inner, steps[-1]._replace(**ending)]


def _cut(items: Any, cut: range) -> Any:
    if isinstance(items, np.ndarray):
        return np.delete(items, cut, axis=0)
    return items[: cut.start] + items[cut.stop :]


def _is_list(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0)
