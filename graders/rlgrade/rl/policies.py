"""Watching how an agent with Q-values picks its actions: `pi`, and an ε-greedy `get_action`."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from rlgrade.probe.sampling import Events, Unrepeatable
from rlgrade.rl.agents import Feedback, Plan, Script, Setup, play
from rlgrade.spec.answers import NO_RETURN, Label, Labelled, number, spell
from rlgrade.spec.failure import Breach

EXPLORED = "the action from explore(state)"
GREEDY = "a greedy action"
TIED = "any action, as all q_values were equal"
OTHER = "an action that is neither greedy nor from explore(state)"
TIE_BREAKS = 30  # Two runs that break ties without `rng` are unlikely to agree on this many.
TURNS_PER_MODEL_STEP = 40  # A model's steps are slow, so it takes few.


def _index_of(action: str, known: list[str], method: str, state: Any) -> int:
    """Find an action among the known ones. Both are spelt."""
    if action not in known:
        cause = NO_RETURN if action == spell(None) else f"`{method}` must return one of `actions`."
        raise Breach(f"{method}({state!r}) returned {action}, which is not an action.", cause)
    return known.index(action)


def greedy_values(agent_class: Any, setup: Setup, episodes: Script, **how: Any) -> Labelled:
    """Feed an agent the episodes, and after each read q_value(s, pi(s)) for every state s."""
    answer, choices = _greedy_run(agent_class, setup, episodes, how)
    if not setup.layers:  # A table has ties, which one seed must break alike.
        answer, again = _greedy_run(agent_class, setup, episodes, how)
        if again != choices:
            raise Unrepeatable
    return answer


def _greedy_run(
    agent_class: Any, setup: Setup, episodes: Script, how: dict[str, Any]
) -> tuple[Labelled, list[str]]:
    """Return the values of the actions that `pi` chose, and those actions."""
    known = [spell(action) for action in setup.actions]
    answer, choices = Labelled(), []
    for steps, agent, _ in play(agent_class, setup, episodes, **how):
        if not steps:
            continue
        chosen = [spell(agent.pi(state)) for state in setup.states]
        for state, spelt in zip(setup.states, chosen, strict=True):
            action = setup.actions[_index_of(spelt, known, "pi", state)]
            label = Label(f"q_value of pi({state!r}) after step {steps}", "q_value of pi", steps)
            answer[label] = number(agent.q_value(state, action), "q_value")
        choices += chosen
    last = setup.states[-1]
    if not setup.layers and _has_tie(setup.row(agent, last)):
        choices += [spell(agent.pi(last)) for _ in range(TIE_BREAKS)]
    return answer, choices


def _has_tie(row: list[float]) -> bool:
    return row.count(max(row)) > 1


def choices(
    agent_class: Any,
    setup: Setup,
    rewards: list[list[float]],
    explore_gives: str,
    tries: int,
    rng: np.random.Generator,
) -> Iterator[Events]:
    """Play one-step episodes from each state in turn, and ask for `tries` actions in each.

    `explore` gives the action whose q_value is now the worst, the middle one or the best.
    """
    known = [spell(action) for action in setup.actions]
    rows: dict[Any, list[float]] = {}
    plan: Plan = {}
    agent, _ = setup.build(agent_class, rng, plan)
    # A second agent, whose ε, `explore` and `rng` must stay its own.
    replace(setup, epsilon=0.5).build(agent_class, np.random.default_rng(0))

    def read(states: list[Any]) -> None:
        for state in states:
            rows[state] = setup.row(agent, state)
            plan[state] = setup.ranked(rows[state], explore_gives)

    def choose(state: Any) -> tuple[int, str]:
        """Ask for an action. Return its index, and what kind of choice it was."""
        setup.begin(agent)
        a = _index_of(spell(agent.get_action(state)), known, "get_action", state)
        row = rows[state]
        if min(row) == max(row):
            return a, TIED
        if setup.actions[a] == plan[state] and explore_gives != "best":
            return a, EXPLORED
        return a, GREEDY if row[a] == max(row) else OTHER

    read(setup.states)
    # The first turns are not counted. They let the actions' values come apart.
    warm_up = 1 if setup.layers else 2 * len(setup.states)
    for turn in itertools.count():
        s = turn % len(setup.states)
        state = setup.states[s]
        chosen = [choose(state) for _ in range(1 if turn < warm_up else tries)]
        a, _ = chosen[-1]
        if not setup.layers or turn % TURNS_PER_MODEL_STEP == 0:
            setup.feed(agent, Feedback(state, setup.actions[a], rewards[s][a], "end", True))
            read(setup.states if setup.layers else [state])
        if turn >= warm_up:
            yield Events(sorted({kind for _, kind in chosen}), exact=a)
