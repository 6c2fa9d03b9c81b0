"""Watching Double Q-learning from tables that are filled in, so that no two actions tie."""

import itertools

import numpy as np

from rlgrade import Breach, Labelled, agree, plain

TABLES = ("first", "second")
TOSSES = 40  # A fair coin passes one table over in all of these with chance 2^-39.
ROUNDING = 1e-9


def _fill(agent, setup, tables):
    for name in TABLES:
        pairs = itertools.product(setup.states, setup.actions)
        getattr(agent, name).update(zip(pairs, tables[name].ravel().tolist(), strict=True))


def _changed_by(step, agent, setup, tables):
    """Fill the tables in, feed the agent one step, and return those that have changed."""
    _fill(agent, setup, tables)
    setup.feed(agent, step)
    changed = {}
    for name in TABLES:
        table = getattr(agent, name)
        rows = plain([[table[s, a] for a in setup.actions] for s in setup.states])
        if not agree(rows, tables[name].tolist(), ROUNDING):
            changed[name] = rows
    return changed


def double_updates(agent_class, setup, tables, step):
    """Start from the tables and take the step, many times over, to see each of them learn."""
    agent, _ = setup.build(agent_class, np.random.default_rng(0))
    _fill(agent, setup, tables)
    q_values, learnt = setup.table(agent), {}
    for _ in range(TOSSES):
        changed = _changed_by(step, agent, setup, tables)
        if len(changed) > 1:
            raise Breach("One step changed both tables.", "only the coin's table should learn.")
        for name, rows in changed.items():
            if not agree(rows, learnt.setdefault(name, rows)):
                raise Breach(
                    f"From the same tables, the same step changed `{name}` in two ways.",
                    "the target is drawn at random, or depends on earlier steps.",
                )
    after = {f"`{name}` once it has learnt": learnt.get(name, tables[name]) for name in TABLES}
    return Labelled({"q_value before the step": q_values} | after)


def learners(agent_class, setup, tables, steps, rng):
    """Play one episode over and over, and say which table learns at each of its steps."""
    agent, _ = setup.build(agent_class, rng)
    while True:
        setup.begin(agent)
        changes = [_changed_by(step, agent, setup, tables) for step in steps]
        yield ", then ".join(" and ".join(changed) or "neither" for changed in changes)
