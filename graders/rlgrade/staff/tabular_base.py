"""Puts the reference's TabularAgent in the place of a student's. This runs in the worker.

The student's subclasses count on the attributes and the table that the student chose, so the
class is mended step by step, and never replaced.
"""

import contextlib
import inspect
from collections import defaultdict
from numbers import Real
from types import SimpleNamespace
from typing import Any

import numpy as np

# The constructor's arguments, each with the names under which people keep it.
SPELLINGS = {
    "actions": ("actions", "_actions"),
    "explore": ("explore", "_explore"),
    "epsilon": ("epsilon", "_epsilon", "eps", "_eps"),
    "discount": ("discount", "_discount", "gamma", "_gamma"),
    "rng": ("rng", "_rng"),
}


def mend(reference: Any, own: Any, methods: list[str]) -> Any:
    """Give `own` the reference's `pi` and `get_action`, and mend the other `methods` named."""
    own_init = own.__init__
    signature = inspect.signature(reference.__init__ if own_init is object.__init__ else own_init)
    read_by_q_value = getattr(getattr(own, "q_value", None), "__code__", None)
    mentioned = read_by_q_value.co_names if read_by_q_value else ()

    def __init__(agent: Any, *args: Any, **kwargs: Any) -> None:
        arguments = signature.bind(agent, *args, **kwargs).arguments
        agent._given = {
            role: arguments[name]
            for role, names in SPELLINGS.items()
            for name in names
            if name in arguments
        }
        with contextlib.suppress(Exception):
            own_init(agent, *args, **kwargs)
        if "__init__" in methods:
            _keep_arguments(agent)
            _start_tables(agent, mentioned)
        agent._tables = _tables(agent, mentioned)

    own.__init__ = __init__
    own.pi = lambda agent, state: reference.pi(_as_the_reference(agent), state)
    own.get_action = lambda agent, state: reference.get_action(_as_the_reference(agent), state)
    if "q_value" in methods:
        own.q_value = _look_up
    return own


def _as_the_reference(agent: Any) -> SimpleNamespace:
    """Show an agent under the reference's names. What a subclass has changed stays changed."""
    view = SimpleNamespace(q_value=agent.q_value, pi=agent.pi)
    for role, names in SPELLINGS.items():
        kept = [vars(agent)[name] for name in names if name in vars(agent)]
        setattr(view, role, kept[0] if kept else agent._given.get(role))
    return view


def _keep_arguments(agent: Any) -> None:
    for role, value in agent._given.items():
        for name in SPELLINGS[role]:
            if not callable(getattr(type(agent), name, None)):
                vars(agent)[name] = value


def _tables(agent: Any, mentioned: tuple[str, ...]) -> list[str]:
    """Name the attributes that may be the table, those that `q_value` reads first."""
    actions = set(agent._given["actions"])
    return [
        name
        for name in dict.fromkeys([*mentioned, *vars(agent), *dir(type(agent))])
        if isinstance(table := getattr(agent, name, None), dict)
        and name != "_given"
        and not name.startswith("__")
        and set(table) != actions  # That one gives each action's index.
    ]


def _start_tables(agent: Any, mentioned: tuple[str, ...]) -> None:
    """Give the agent tables of its own that start at 0, in the layout that the student chose."""
    names = _tables(agent, mentioned)
    for name in names:
        setattr(agent, name, _zeroed(getattr(agent, name)))
    if not names:
        table: dict[Any, float] = defaultdict(float)
        for name in ("Q", *mentioned):
            if not hasattr(agent, name):
                setattr(agent, name, table)


def _zeroed(value: Any) -> Any:
    if isinstance(value, defaultdict) and value.default_factory:
        make = value.default_factory
        return defaultdict(lambda: _zeroed(make()))
    if isinstance(value, dict):
        return defaultdict(float)
    if isinstance(value, np.ndarray):
        return np.zeros(value.shape)
    return [0.0] * len(value) if isinstance(value, list) else 0.0


def _look_up(agent: Any, state: Any, action: Any) -> float:
    """Read a table of pairs, of dicts, or of rows."""
    table = getattr(agent, agent._tables[0])
    if isinstance(table.get((state, action)), Real):
        return table[state, action]
    row = table.get(state, {})
    if isinstance(row, dict):
        return row.get(action, 0.0)
    return row[agent._given["actions"].index(action)]
