"""Letting a trait, a factor or an as-if change name what it needs, wherever a case holds that.

`lambda discount: discount < 1` then serves a case that has the argument `discount`, and one that
has an `mdp`, a `model` or a `setup` with that field.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from rlgrade.author.part import AsIf
from rlgrade.spec.check import Args, Trait

Function = Callable[..., Any]
HOLDERS = ("mdp", "model", "setup")  # The arguments whose fields are facts too.
# Facts that follow from others. The first way that gives something is used.
DERIVED: dict[str, list[Function]] = {
    "episodes": [lambda episode: [episode]],
    "all_steps": [lambda episodes: [step for episode in episodes for step in episode]],
    "all_rewards": [
        lambda rewards: np.ravel(rewards).tolist(),
        lambda all_steps: [step.reward for step in all_steps],
    ],
    # The steps of the longest episode. Beside a setup, `rewards` is a table and not an episode's.
    "length": [
        lambda episodes: max(map(len, episodes)),
        lambda logits: len(logits),
        lambda rewards, setup=None: None if setup else len(rewards),
    ],
    # The numbers of states and of actions.
    "shape": [
        lambda theta: theta.shape if theta.ndim == 2 else None,
        lambda R: R.shape,
        lambda states, actions: (len(states), len(actions)),
    ],
}

_signature = functools.cache(inspect.signature)


def with_facts(function: Function) -> Function:
    """Make a function of facts into one of a case's arguments. It gives None if one is lacking."""
    return lambda **args: _call(function, args)


def trait(text: str, advice: str, test: Function, degenerate: bool = False) -> Trait:
    """Make a Trait whose test takes facts."""
    return Trait(text, advice, with_facts(test), degenerate)


def as_if(text: str, change: Function) -> AsIf:
    """Make an AsIf from a function of one argument or field, which returns that one's new value."""
    [name] = _signature(change).parameters

    def changed(**args: Any) -> Args:
        if name in args:
            return {name: change(args[name])}
        key = _holder_of(name, args)
        if not key:
            return {}
        holder, field = args[key], {name: change(getattr(args[key], name))}
        if dataclasses.is_dataclass(type(holder)):
            return {key: dataclasses.replace(holder, **field)}
        return {key: holder._replace(**field)} if hasattr(holder, "_replace") else {}

    return AsIf(text, changed)


def _call(function: Function, args: Args) -> Any:
    facts = {}
    for name, parameter in _signature(function).parameters.items():
        fact = _look_up(name, args)
        if fact is not None:
            facts[name] = fact
        elif parameter.default is parameter.empty:
            return None
    return function(**facts)


def _look_up(name: str, args: Args) -> Any:
    if name in args:
        return args[name]
    if key := _holder_of(name, args):
        return getattr(args[key], name)
    for derive in DERIVED.get(name, []):
        try:
            fact = _call(derive, args)
        except (AttributeError, TypeError, ValueError):
            continue  # The name means something else here, as in episodes=100.
        if fact is not None:
            return fact
    return None


def _holder_of(name: str, args: Args) -> str | None:
    for key in HOLDERS:
        field = getattr(args.get(key), name, None)
        if field is not None and not callable(field):
            return key
    return None
