"""Puts the reference's TabularAgent in the place of a student's. This runs in the worker.

The student's subclasses count on the attributes and the table that the student chose, so the
class is mended, one way at a time, and never replaced.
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


class Rows(defaultdict[Any, Any]):
    """A table that has a row for every state, so that the student's own code never makes one."""

    def __contains__(self, state: object) -> bool:
        return True

    def get(self, state: Any, default: Any = None) -> Any:
        return self[state]

    def setdefault(self, state: Any, default: Any = None) -> Any:
        return self[state]


# Each makes a table that starts at 0, for these actions.
LAYOUTS: dict[str, Any] = {
    "table of pairs": lambda actions: defaultdict(float),
    "table of dicts": lambda actions: Rows(lambda: defaultdict(float, dict.fromkeys(actions, 0.0))),
    "table of rows": lambda actions: Rows(lambda: np.zeros(len(actions))),
}

# The ways in which `mend` can try, the likeliest first.
WAYS = ["pi and get_action", "q_value", "swap ε and γ", *LAYOUTS, "actions' indices"]


def mend(reference: Any, own: Any, way: str) -> Any:
    """Give `own` the reference's `pi` and `get_action`, and mend what else `way` names."""
    own.__init__ = _constructor(reference, own, way)
    own.pi = lambda agent, state: reference.pi(_as_the_reference(agent), state)
    own.get_action = lambda agent, state: reference.get_action(_as_the_reference(agent), state)
    if not hasattr(own, "begin_episode"):  # It no longer inherits from Agent.
        own.begin_episode = reference.begin_episode
    if way == "q_value":
        own.q_value = _look_up
    elif way in LAYOUTS:
        own.q_value = _or_look_up(getattr(own, "q_value", _look_up))
    return own


def _constructor(reference: Any, own: Any, way: str) -> Any:
    inits = [method for name, method in vars(own).items() if name.strip("_") == "init"]
    own_init = inits[0] if inits else own.__init__
    signature = inspect.signature(reference.__init__ if own_init is object.__init__ else own_init)
    mentioned = _mentioned(own)
    tables: list[str] = []

    def __init__(agent: Any, *args: Any, **kwargs: Any) -> None:
        call = signature.bind(agent, *args, **kwargs)
        keys = {role: key for role in SPELLINGS for key in SPELLINGS[role] if key in call.arguments}
        given = {role: call.arguments[key] for role, key in keys.items()}
        if way == "swap ε and γ":
            call.arguments[keys["epsilon"]] = given["discount"]
            call.arguments[keys["discount"]] = given["epsilon"]
        with contextlib.suppress(Exception):
            own_init(*call.args, **call.kwargs)
        # Only the first agent shows which they are, should they be shared with later ones.
        tables[:] = tables or _empty_dicts(agent, mentioned)
        agent._given, agent._tables = given, tables
        if way == "actions' indices":
            _index_actions(agent)
        elif way in LAYOUTS:
            _keep_arguments(agent)
            table = LAYOUTS[way](given["actions"])
            missing = [name for name in [*mentioned, "Q"] if not hasattr(agent, name)]
            tables[:] = tables or missing
            for name in tables:
                setattr(agent, name, table if name in missing else LAYOUTS[way](given["actions"]))

    return __init__


def _mentioned(own: Any) -> list[str]:
    """List the names in a class's methods, those in `q_value` first."""
    methods = [vars(own).get("q_value"), *vars(own).values()]
    return [name for each in methods if inspect.isfunction(each) for name in each.__code__.co_names]


def _empty_dicts(agent: Any, mentioned: list[str]) -> list[str]:
    names = dict.fromkeys([*mentioned, *vars(agent), *dir(type(agent))])
    values = {name: getattr(agent, name, None) for name in names if not name.startswith("__")}
    return [name for name, value in values.items() if isinstance(value, dict) and not value]


def _keep_arguments(agent: Any) -> None:
    for role, value in agent._given.items():
        for name in SPELLINGS[role]:
            if not callable(getattr(type(agent), name, None)):
                vars(agent)[name] = value


def _index_actions(agent: Any) -> None:
    """Make each dict that pairs the actions with numbers give an action's index."""
    actions = agent._given["actions"]
    for name, value in vars(agent).items():
        if isinstance(value, dict) and actions in (list(value), list(value.values())):
            vars(agent)[name] = {action: index for index, action in enumerate(actions)}


def _as_the_reference(agent: Any) -> SimpleNamespace:
    """Show an agent under the reference's names. What a subclass has changed stays changed."""
    view = SimpleNamespace(q_value=agent.q_value, pi=agent.pi)
    for role, names in SPELLINGS.items():
        kept = [vars(agent)[name] for name in names if name in vars(agent)]
        setattr(view, role, kept[0] if kept else agent._given.get(role))
    return view


def _look_up(agent: Any, state: Any, action: Any) -> float:
    """Read a table of pairs, of dicts, or of rows."""
    table = getattr(agent, agent._tables[0])
    if isinstance(dict.get(table, (state, action)), Real):
        return table[state, action]
    row = table.get(state, {})
    if isinstance(row, dict):
        return row.get(action, 0.0)
    return row[agent._given["actions"].index(action)]


def _or_look_up(own_q_value: Any) -> Any:
    def q_value(agent: Any, state: Any, action: Any) -> float:
        try:
            return own_q_value(agent, state, action)
        except NotImplementedError:
            return _look_up(agent, state, action)

    return q_value
