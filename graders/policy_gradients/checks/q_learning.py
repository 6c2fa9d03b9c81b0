"""Checks of part 4's tabular agents. rlgrade/rl/cases/scripts.py explains the shorthand."""

from collections.abc import Iterator

from core import Action, State
from rlgrade import Args, Labelled, Part, ref
from rlgrade.judge.compare import close_to_either
from rlgrade.rl.agents import Script, Setup, q_tables
from rlgrade.rl.cases.draw import DISCOUNTS, RLDraw, named
from rlgrade.rl.cases.policies import add_policy_checks, choice_chances
from rlgrade.rl.cases.scripts import (
    BOOTSTRAPS,
    Maker,
    delicate_script,
    long_script,
    scripted,
    tabular_setup,
)
from rlgrade.rl.views import shorter_episodes, table_update

from ..probes.q_learning import greedy_play, next_actions
from .defaults import DEFAULTS

part = Part("q_learning", draw=RLDraw, **DEFAULTS)


def averaging_setup(
    draw: RLDraw,
    states: list[State],
    actions: list[Action],
    discount: float | None = None,
    epsilon: float = 1.0,
) -> Setup:
    """Draw the Setup of an agent that has no learning rate."""
    return Setup(states, actions, draw.discount(discount), epsilon=epsilon)


def fast_setup(fine: RLDraw, states: list[State], actions: list[Action]) -> Setup:
    """Draw a Setup whose α is over a half."""
    return tabular_setup(fine, states, actions, learning_rate=round(0.5 + fine.value(sign=1), 4))


def varied(draw: RLDraw, make: Maker, text: str) -> Iterator[Args]:
    """Draw one rich script under each thing that the handout lets vary."""
    for discount in DISCOUNTS:
        yield scripted(draw, make, text, discount=discount)
    for labels in ("index", "number", "tuple", "mixed"):
        yield scripted(draw, make, text, labels)
    yield scripted(draw, make, text, whole=True)
    yield scripted(draw, make, text) | dict(twin=True)
    if make is tabular_setup:
        yield scripted(draw, make, text, learning_rate=1.0)
        yield scripted(draw, make, "0a+!", learning_rate=1.0)
    draw = draw.fixed
    yield long_script(draw, make(draw, *named(3, 2, "text"), discount=0.999))
    yield scripted(draw, make, "0a+1 1a-! | 0a+1 1a+!", min_actions=1)
    yield scripted(draw, make, "0a+1 1d-!") | dict(unread=True)
    yield scripted(draw, make, "0a+! | 0a0! | 1b-!", "swapped")  # A target of 0 moves Q too.


@part.trace(
    "MonteCarlo",
    "Q is the mean return over every visit",
    topic="update",
    probe=q_tables,
    weight=5,
    view=table_update,
    shrink=shorter_episodes,
)
def visits(draw: RLDraw) -> Iterator[Args]:
    for text in [
        "0a+!",
        "0b-1 1a+!",  # The return, against the reward alone.
        "0a+1 1b+2 2a-!",  # The powers of γ.
        "0a+! | 1b-!",  # An earlier episode's steps are not counted again.
        "0a+! | 0a-! | 0a+!",  # The mean, against the last return or a fixed step.
        "0a+0 0a+!",  # Every visit, against the first alone.
        "0a+0 0b-!",  # Visits are counted by pair, not by state.
        "0a+1 1a+0 0a-! | 0a+!",  # The mean of visits, against a mean of episodes.
        "1a+! | 0b+!1",  # An end, though the next state has a value.
        "0a01 1b+!",  # A step that pays 0 has a return.
        "0a0! | 0a+!",  # A return of 0 counts in the mean.
    ]:
        yield scripted(draw, averaging_setup, text)
    yield scripted(draw, averaging_setup, "0a+1 1b-!", discount=1.0, epsilon=0.0)
    yield from varied(draw, averaging_setup, "0a+1 1c-2 2b+0 0a+! | 1c+0 0b-!")
    yield scripted(draw, averaging_setup, "0a+1 1b-! | 0b+1 1b+!", epsilon=0.3)
    text = "0a+1 1c+2 2b+0 0a+! | 1c+0 0b+!"
    yield delicate_script(draw, q_tables, ref.q_learning.MonteCarlo, averaging_setup, text)


@part.trace(
    "MonteCarlo",
    "an episode that was cut off is dropped",
    topic="cut-off",
    probe=q_tables,
    hint="finished episodes are right, but one that was cut off still leaves its mark.",
    view=table_update,
    shrink=shorter_episodes,
)
def cut_off_visits(draw: RLDraw) -> Iterator[Args]:
    for text in [
        "0a+1 | 1b+!",  # Its step joins the next episode.
        "0a+! | 0a-1 | 0a+!",  # Its visit is counted.
        "0a+1 1b-0 | 1b+0 | 0a-1 1a+!",  # Two in a row.
    ]:
        yield scripted(draw, averaging_setup, text)
    text = "0a+1 1b+! | 1a+0 0b+1 | 0a+1 1b+!"
    yield delicate_script(draw, q_tables, ref.q_learning.MonteCarlo, averaging_setup, text)


add_policy_checks(part, "MonteCarlo", averaging_setup)


@part.trace(
    "Sarsa",
    "Q += α (r + γ Q(s′, a′) − Q)",
    topic="update",
    probe=q_tables,
    weight=3,
    view=table_update,
    shrink=shorter_episodes,
)
def sarsa_steps(draw: RLDraw) -> Iterator[Args]:
    for text in [
        "0a+!",
        "0b-1 1a+!",  # A step before the last is updated too.
        "0a+! | 0a-!",  # The old value's share in the new one.
        "1a+! | 0b+1 1a+!",  # The next pair's value, and its discount.
        "1a+! | 0a+1 1b-!",  # The next action, against the best one or the same one.
        "1b-! | 0a+1 1b-!",  # A next value below 0.
        "1a+! | 0b+!1",  # An end, though the next state has a value.
        "1a+!1 | 0b+1 1a+!",  # A state is not dead for having once come after an end.
        "0b+0 0b-0 0b+!",  # Steps that stay in their state.
        "1b+! | 0a01 1b0!",  # Rewards of 0.
        "0b++!",  # Clipping.
    ]:
        yield scripted(draw, tabular_setup, text) | dict(chooses=True)
    rich = "2c+! | 1a-2 2b-! | 0b+1 1a+2 2b-0 0b+! | 0a-2 2c+!"
    for case in varied(draw, tabular_setup, rich):
        yield case | dict(chooses=True)
    yield delicate_script(draw, q_tables, ref.q_learning.Sarsa, fast_setup, rich, chooses=True)


def last_update_dropped(setup: Setup, episodes: Script) -> Labelled:
    """Find the tables of an agent that never makes a cut-off episode's last update."""
    dropped = [episode if episode[-1].is_end else episode[:-1] for episode in episodes]
    labels = q_tables(ref.q_learning.Sarsa, setup, episodes, chooses=True)
    tables = q_tables(ref.q_learning.Sarsa, setup, dropped, chooses=True).values()
    return Labelled(zip(labels, tables, strict=True))


@part.check(
    "Sarsa",
    "nothing carries over from an episode that was cut off",
    topic="cut-off",
    probe=q_tables,
    judge=close_to_either,
    truth=last_update_dropped,
    hint="finished episodes are right, but a step or action left over from one that was cut off "
    "is used in the next.",
    view=table_update,
    shrink=shorter_episodes,
)
def sarsa_cut_offs(draw: RLDraw) -> Iterator[Args]:
    # A step that is left waiting would take its a′ from the next episode, which has another value.
    for text in ["1a+! | 2b-! | 0a+1 | 2b+!", "1b+! | 2a++! | 3a+0 0b-1 | 2a+! | 2b-!"]:
        yield scripted(draw, tabular_setup, text) | dict(chooses=True)
    text = "1a+! | 3a+0 0b+1 | 2a+1 1a+!"
    yield delicate_script(draw, q_tables, ref.q_learning.Sarsa, fast_setup, text, chooses=True)


@part.value(
    "Sarsa",
    "with ε = 0, a′ is greedy",
    topic="greedy",
    probe=greedy_play,
    hint="the update is right when the agent explores, but a′ is not the greedy action when it "
    "does not.",
    shrink=["rewards"],
)
def greedy_plays(draw: RLDraw) -> Iterator[Args]:
    # A reward does not depend on the action, so sorted rows do not depend on how ties fall.
    for signs in [[1, 1], [1, -1], [-1, 1, -1]]:
        setup = tabular_setup(draw, *named(len(signs), 3, "text"), epsilon=0.0)
        yield dict(setup=setup, rewards=(draw.values(5, len(signs), sign=1) * signs).tolist())


@part.random(
    "Sarsa",
    "a′ is drawn from the ε-greedy policy",
    topic="next-action",
    probe=next_actions,
    chances=choice_chances,
    hint="the update is right for ε = 0 and ε = 1, but in between a′ is not one draw from the "
    "ε-greedy policy.",
)
def next_action_cases(draw: RLDraw) -> Iterator[Args]:
    epsilon = draw.pick([0.15, 0.2, 0.25])
    setup = tabular_setup(draw, *named(2, 3, "text"), epsilon=epsilon, learning_rate=1.0)
    yield dict(setup=setup, prize=draw.value(sign=1))


add_policy_checks(part, "Sarsa", tabular_setup, chooses=True)


@part.trace(
    "QLearning",
    "Q += α (r + γ max Q(s′, ·) − Q)",
    topic="update",
    probe=q_tables,
    weight=6,
    view=table_update,
    shrink=shorter_episodes,
)
def q_steps(draw: RLDraw) -> Iterator[Args]:
    for text in BOOTSTRAPS:
        yield scripted(draw, tabular_setup, text)
    yield scripted(draw, tabular_setup, "1b+! | 0a-1", epsilon=0.0)
    yield scripted(draw, tabular_setup, "1b+! | 0a-1", discount=1.0)
    yield from varied(draw, tabular_setup, "2c+! | 1a-2 2b-! | 0b+1 1a+2 2c-0 0b+!")
    draw = draw.fixed
    yield scripted(draw, tabular_setup, "1d+! | 0a+1")  # The best of four is the last.
    yield scripted(draw, tabular_setup, "1a0! | 1b-! | 0a+1")  # The best was tried, and is worth 0.
    # An action that was neither tried nor read counts as 0 too.
    yield scripted(draw, tabular_setup, "1a-! | 0a+1") | dict(unread=True)
    yield scripted(draw, tabular_setup, "1b+! | 1a-! | 0a-1", epsilon=0.3)
    text = "2c+! | 1a+2 2b+! | 0b+1 1a+2 2c+0 0b+!"
    yield delicate_script(draw, q_tables, ref.q_learning.QLearning, fast_setup, text)


add_policy_checks(part, "QLearning", tabular_setup)
