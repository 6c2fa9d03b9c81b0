"""Probes of part 2."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from core import Action, Outcome, State
from rlgrade import Breach, Events, Label, Labelled
from rlgrade.rl.episodes import beginnings, read_episode, read_step, spell_episode
from rlgrade.rl.mdps import TableMDP
from rlgrade.rl.spy import Spy
from rlgrade.spec.answers import Call

from .reading import drawn_number

COUNTED_STEPS = 3  # Of a random rollout: enough for a state to come twice.
LABELLED_CALLS = 14


def transitions(
    sample_transition: Any, mdp: TableMDP, state: State, action: Action, rng: np.random.Generator
) -> Iterator[Call | str]:
    """Call sample_transition(mdp, state, action, rng) many times, after once on another MDP."""
    other = replace(mdp, table=dict.fromkeys(mdp.table, [Outcome(1.0, 99.0, state)]))
    sample_transition(other, state, action, np.random.default_rng(0))
    del other
    mdp = replace(mdp)  # Most likely at the other's address, for code that caches by `id`.
    choices = len(mdp.outcomes(state, action))
    while True:
        yield as_result(sample_transition(mdp, state, action, rng), choices)


def as_result(step: Any, choices: int) -> Call | str:
    """Keep a Step's fields if it has only one outcome to differ from. Text is quicker to count."""
    return read_step(step) if choices == 1 else read_step(step).text


def watched_rollout(rollout: Any, mdp: TableMDP, plan: list[Action], **limit: int) -> Labelled:
    """Call rollout with an agent that plays `plan` round and round, and record its calls."""
    agent = Spy(plan)
    episode = rollout(mdp, agent, np.random.default_rng(0), *limit.values())
    answer = Labelled()
    for index in range(min(len(agent.calls), LABELLED_CALLS)):
        answer[Label(f"call {index + 1} to the agent", subject="call")] = agent.written(index)
    answer.update(read_episode(episode))
    answer["last call to the agent"] = agent.written(-1) if agent.calls else ""
    answer["number of calls to the agent"] = len(agent.calls)
    return answer


def first_steps(rollout: Any, mdp: TableMDP, rng: np.random.Generator) -> Events:
    """Call rollout(mdp, agent, rng) on an MDP that has one action, and note its first steps."""
    agent = Spy(mdp.actions)
    episode = rollout(mdp, agent, rng)
    events = Events(beginnings(episode, COUNTED_STEPS))
    told = [call[1:5] for call in agent.calls if call[0] == "incorporate_feedback"]
    if told != episode and spell_episode(told) != spell_episode(episode):
        raise Breach(
            "The agent's feedback and the episode that was returned differ.",
            "a step's transition is drawn twice, or the agent is told something else than what "
            "happened.",
        )
    return events


def watched_simulation(
    simulate: Any, mdp: TableMDP, plan: list[Action], num_trials: int
) -> Labelled:
    """Call simulate with an agent that plays `plan` round and round, across its episodes."""
    agent = Spy(plan)
    answer = Labelled({"mean utility": simulate(mdp, agent, num_trials, np.random.default_rng(0))})
    for method in ("begin_episode", "incorporate_feedback"):
        answer[f"calls of {method}"] = agent.count(method)
    return answer


def mean_of_two(simulate: Any, mdp: TableMDP, rng: np.random.Generator) -> float:
    """Call simulate(mdp, agent, 2, rng) on an MDP of one step."""
    return drawn_number(simulate(mdp, Spy([0]), 2, rng))
