"""Probes of part 4's Sarsa. The kit has those that all the agents share."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlgrade import Breach, Label, Labelled, agree, pulse
from rlgrade.rl.agents import Plan, Setup
from rlgrade.rl.policies import EXPLORED, GREEDY
from rlgrade.spec.answers import number, spell


def greedy_play(sarsa: Any, setup: Setup, rewards: list[list[float]]) -> Labelled:
    """With ε = 0, walk through the states once for each row of rewards. Sort each row of Q."""
    worst: Plan = {}
    agent, _ = setup.build(sarsa, np.random.default_rng(0), worst)
    answer = Labelled()
    for episode, row in enumerate(rewards, 1):
        agent.begin_episode()
        for state, reward, to in zip(setup.states, row, [*setup.states[1:], "end"], strict=True):
            agent.incorporate_feedback(state, agent.get_action(state), reward, to, to == "end")
            pulse()
        table = setup.table(agent)
        for state, values in zip(setup.states, table.tolist(), strict=True):
            worst[state] = setup.ranked(values, "worst")
        answer[Label(f"sorted Q after episode {episode}", subject="sorted Q")] = np.sort(table)
    return answer


def next_actions(sarsa: Any, setup: Setup, prize: float, rng: np.random.Generator) -> Iterator[str]:
    """With α = 1, play two-step episodes, and see from Q which a′ the first step's target used."""
    first, second = setup.states
    paying: str | None = None  # The first action played in the second state is the one that pays.
    plan: Plan = {}
    agent, _ = setup.build(sarsa, rng, plan)

    def play_episode() -> str:
        nonlocal paying
        agent.begin_episode()
        action = agent.get_action(first)
        agent.incorporate_feedback(first, action, 0.0, second, False)
        last = agent.get_action(second)
        if paying is None:
            paying = spell(last)
            unpaid = next(each for each in setup.actions if spell(each) != paying)
            plan.update(dict.fromkeys(setup.states, unpaid))
        reward = prize if spell(last) == paying else 0.0
        agent.incorporate_feedback(second, last, reward, "end", True)
        value = number(agent.q_value(first, action), "q_value")
        return _kind_of_target(value, setup.discount * prize)

    play_episode()  # Until it is over, no action is the greedy one.
    while True:
        yield play_episode()


def _kind_of_target(value: float, discounted_prize: float) -> str:
    if agree(value, discounted_prize):
        return GREEDY
    if agree(value, 0.0):
        return EXPLORED
    raise Breach(
        f"With α = 1 and no reward, Q(s, a) became {value:.4g}. It should be γ Q(s′, a′) for a "
        f"single a′, which here is 0 or {discounted_prize:.4g}.",
        "the target mixes several actions' values, as Expected SARSA does, or is not γ Q(s′, a′).",
    )
