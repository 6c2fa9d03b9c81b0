"""Checks of part 4's tabular agents."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core import Action, State
from rlgrade.spec.check import Answer, Args, Check
from rlgrade.checks import kit
from rlgrade.checks.agents import (
    BOOTSTRAPS,
    EXPLORED,
    GREEDY,
    Maker,
    Plan,
    Script,
    Setup,
    case,
    choice_chances,
    delicate_script,
    long_script,
    policy_checks,
    q_tables,
)
from rlgrade.checks.draw import DISCOUNTS, LABELS, MOVES, Draw
from rlgrade.judge.frequencies import FIRST_DRAWS, frequencies
from rlgrade.judge.compare import agree, close_to_either
from rlgrade.spec.answers import Breach, spell
from rlgrade.probe.pulse import pulse


def averager(
    draw: Draw,
    states: list[State],
    actions: list[Action],
    discount: float | None = None,
    epsilon: float = 1.0,
) -> Setup:
    return Setup(states, actions, draw.discount(discount), None, epsilon)


def stepper(draw: Draw, *args: Any, learning_rate: float | None = None, **fixed: Any) -> Setup:
    setup = averager(draw, *args, **fixed)
    setup.learning_rate = (
        draw.pick([0.2, 0.25, 0.35, 0.45]) if learning_rate is None else learning_rate
    )
    return setup


def fast_stepper(fine: Draw, states: list[State], actions: list[Action]) -> Setup:
    """Draw a stepper whose α is over a half."""
    return stepper(fine, states, actions, learning_rate=round(0.5 + fine.value(sign=1), 4))


def varied(draw: Draw, make: Maker, text: str, **how: bool) -> Iterator[Args]:
    """Draw one rich script under each thing that the contract lets vary."""
    for discount in DISCOUNTS:
        yield case(draw, make, text, discount=discount) | how
    for labels in ("index", "number", "tuple", "mixed"):
        yield case(draw, make, text, labels) | how
    yield case(draw, make, text, whole=True) | how
    yield case(draw, make, text) | how | dict(twin=True)
    if make is stepper:
        yield case(draw, make, text, learning_rate=1.0) | how
        yield case(draw, make, "0a+!", learning_rate=1.0) | how
    yield (
        long_script(draw.costly, make(draw.costly, LABELS["text"][:3], MOVES["text"][:2], 0.999))
        | how
    )
    draw = draw.costly
    yield case(draw, make, "0a+1 1a-! | 0a+1 1a+!", min_actions=1) | how
    yield case(draw, make, "0a+1 1d-!") | how | dict(unread=True)
    yield case(draw, make, "0a+! | 0a0! | 1b-!", "swapped") | how  # A target of 0 moves Q too.


def visits(draw: Draw) -> Iterator[Args]:
    for text in [
        "0a+!",
        "0b-1 1a+!",
        "0a+1 1b+2 2a-!",
        "0a+! | 1b-!",
        "0a+! | 0a-! | 0a+!",
        "0a+0 0a+!",
        "0a+0 0b-!",
        "0a+1 1a+0 0a-! | 0a+!",
        "1a+! | 0b+!1",
        "0a01 1b+!",
        "0a0! | 0a+!",
    ]:
        yield case(draw, averager, text)
    yield case(draw, averager, "0a+1 1b-!", discount=1.0, epsilon=0.0)
    yield from varied(draw, averager, "0a+1 1c-2 2b+0 0a+! | 1c+0 0b-!")
    yield case(draw, averager, "0a+1 1b-! | 0b+1 1b+!", epsilon=0.3)
    text = "0a+1 1c+2 2b+0 0a+! | 1c+0 0b+!"
    yield delicate_script(draw, q_tables, draw.ref.MonteCarlo, averager, text)


def cut_off_visits(draw: Draw) -> Iterator[Args]:
    for text in ["0a+1 | 1b+!", "0a+! | 0a-1 | 0a+!", "0a+1 1b-0 | 1b+0 | 0a-1 1a+!"]:
        yield case(draw, averager, text)
    text = "0a+1 1b+! | 1a+0 0b+1 | 0a+1 1b+!"
    yield delicate_script(draw, q_tables, draw.ref.MonteCarlo, averager, text)


def q_steps(draw: Draw) -> Iterator[Args]:
    for text in BOOTSTRAPS:
        yield case(draw, stepper, text)
    yield case(draw, stepper, "1b+! | 0a-1", epsilon=0.0)
    yield case(draw, stepper, "1b+! | 0a-1", discount=1.0)
    yield from varied(draw, stepper, "2c+! | 1a-2 2b-! | 0b+1 1a+2 2c-0 0b+!")
    draw = draw.costly
    yield case(draw, stepper, "1d+! | 0a+1")  # The best of four is the last.
    yield case(draw, stepper, "1a0! | 1b-! | 0a+1")  # The best was tried, and is worth 0.
    # An action that was neither tried nor read counts as 0 too.
    yield case(draw, stepper, "1a-! | 0a+1") | dict(unread=True)
    yield case(draw, stepper, "1b+! | 1a-! | 0a-1", epsilon=0.3)
    text = "2c+! | 1a+2 2b+! | 0b+1 1a+2 2c+0 0b+!"
    yield delicate_script(draw, q_tables, draw.ref.QLearning, fast_stepper, text)


def sarsa_steps(draw: Draw) -> Iterator[Args]:
    for text in [
        "0a+!",
        "0b-1 1a+!",
        "0a+! | 0a-!",
        "1a+! | 0b+1 1a+!",
        "1a+! | 0a+1 1b-!",
        "1b-! | 0a+1 1b-!",
        "1a+! | 0b+!1",
        "1a+!1 | 0b+1 1a+!",
        "0b+0 0b-0 0b+!",
        "1b+! | 0a01 1b0!",
        "0b++!",
    ]:
        yield case(draw, stepper, text) | dict(chooses=True)
    rich = "2c+! | 1a-2 2b-! | 0b+1 1a+2 2b-0 0b+! | 0a-2 2c+!"
    yield from varied(draw, stepper, rich, chooses=True)
    yield delicate_script(draw, q_tables, draw.ref.Sarsa, fast_stepper, rich, chooses=True)


def sarsa_cut_offs(draw: Draw) -> Iterator[Args]:
    for text in ["1a+! | 2b-! | 0a+1 | 2b+!", "1b+! | 2a++! | 3a+0 0b-1 | 2a+! | 2b-!"]:
        yield case(draw, stepper, text) | dict(chooses=True)
    text = "1a+! | 3a+0 0b+1 | 2a+1 1a+!"
    yield delicate_script(draw, q_tables, draw.ref.Sarsa, fast_stepper, text, chooses=True)


def last_update_dropped(ref: Any, setup: Setup, episodes: Script, chooses: bool) -> Answer:
    """Find the tables of an agent that never makes a cut-off episode's last update."""
    dropped = [episode if episode[-1].is_end else episode[:-1] for episode in episodes]
    labels = q_tables(ref.Sarsa, setup, episodes, chooses=chooses)
    tables = q_tables(ref.Sarsa, setup, dropped, chooses=chooses).values()
    return {label: table.tolist() for label, table in zip(labels, tables, strict=True)}


def greedy_play(sarsa: Any, setup: Setup, rewards: list[list[float]]) -> Answer:
    """With ε = 0, walk through the states once for each row of rewards. Sort each row of Q."""
    worst: Plan = {}
    agent, _ = setup.build(sarsa, np.random.default_rng(0), worst)
    answer = {}
    for episode, row in enumerate(rewards, 1):
        agent.begin_episode()
        for state, reward, to in zip(setup.states, row, [*setup.states[1:], "end"], strict=True):
            agent.incorporate_feedback(state, agent.get_action(state), reward, to, to == "end")
            pulse()
        table = setup.table(agent)
        for state, values in zip(setup.states, table.tolist(), strict=True):
            worst[state] = setup.ranked(values, "worst")
        answer[f"sorted Q after episode {episode}"] = np.sort(table)
    return answer


def greedy_plays(draw: Draw) -> Iterator[Args]:
    # A reward does not depend on the action, so sorted rows do not depend on how ties fall.
    for signs in [[1, 1], [1, -1], [-1, 1, -1]]:
        setup = stepper(draw, LABELS["text"][: len(signs)], MOVES["text"][:3], epsilon=0.0)
        yield dict(setup=setup, rewards=(draw.values(5, len(signs), sign=1) * signs).tolist())


def next_actions(sarsa: Any, setup: Setup, prize: float, seed: int, count: int) -> Answer:
    """With α = 1, play two-step episodes, and see from Q which a′ the first step's target used."""
    first, second = setup.states

    def start(rng: np.random.Generator) -> kit.Drawer:
        paid: list[str] = []  # The first action played in the second state is the one that pays.
        plan: Plan = {}

        def draw() -> tuple[None, list[str]]:
            agent.begin_episode()
            action = agent.get_action(first)
            agent.incorporate_feedback(first, action, 0.0, second, False)
            last = agent.get_action(second)
            if not paid:
                paid.append(spell(last))
                unpaid = next(each for each in setup.actions if spell(each) not in paid)
                plan.update(dict.fromkeys(setup.states, unpaid))
            agent.incorporate_feedback(second, last, prize * (spell(last) in paid), "end", True)
            value = kit.number(agent.q_value(first, action))
            for kind, target in [(GREEDY, setup.discount * prize), (EXPLORED, 0.0)]:
                if agree(value, target):
                    return None, [kind]
            raise Breach(
                f"With α = 1 and no reward, Q(s, a) became {value:.4g}. It should be γ Q(s′, a′) "
                f"for a single a′, which here is 0 or {setup.discount * prize:.4g}."
            )

        agent, _ = setup.build(sarsa, rng, plan)
        draw()
        return draw

    return kit.sample(start, seed, count)


def next_action_cases(draw: Draw) -> Iterator[Args]:
    states, actions, epsilon = LABELS["text"][:2], MOVES["text"][:3], draw.pick([0.15, 0.2, 0.25])
    setup = stepper(draw, states, actions, epsilon=epsilon, learning_rate=1.0)
    yield dict(setup=setup, prize=draw.value(sign=1), seed=draw.seed(), count=FIRST_DRAWS)


CHECKS = [
    Check(
        "q_learning.MonteCarlo",
        "update",
        "Q is the mean return over every visit",
        visits,
        q_tables,
        weight=5,
    ),
    Check(
        "q_learning.MonteCarlo",
        "cut-off",
        "an episode that was cut off is dropped",
        cut_off_visits,
        q_tables,
        hint="finished episodes are right, but one that was cut off still leaves its mark.",
    ),
    *policy_checks("q_learning.MonteCarlo", averager),
    Check(
        "q_learning.Sarsa",
        "update",
        "Q += α (r + γ Q(s′, a′) − Q)",
        sarsa_steps,
        q_tables,
        weight=3,
    ),
    Check(
        "q_learning.Sarsa",
        "cut-off",
        "nothing carries over from an episode that was cut off",
        sarsa_cut_offs,
        q_tables,
        close_to_either,
        last_update_dropped,
        hint="finished episodes are right, but a step or action left over from one that was cut "
        "off is used in the next.",
    ),
    Check(
        "q_learning.Sarsa",
        "greedy",
        "with ε = 0, a′ is greedy",
        greedy_plays,
        greedy_play,
        hint="the update is right when the agent explores, but a′ is not the greedy action when "
        "it does not.",
    ),
    Check(
        "q_learning.Sarsa",
        "next-action",
        "a′ is drawn from the ε-greedy policy",
        next_action_cases,
        next_actions,
        frequencies,
        choice_chances,
        hint="the update is right for ε = 0 and ε = 1, but in between a′ is not one draw from "
        "the ε-greedy policy.",
    ),
    *policy_checks("q_learning.Sarsa", stepper, chooses=True),
    Check(
        "q_learning.QLearning",
        "update",
        "Q += α (r + γ max Q(s′, ·) − Q)",
        q_steps,
        q_tables,
        weight=6,
    ),
    *policy_checks("q_learning.QLearning", stepper),
]
