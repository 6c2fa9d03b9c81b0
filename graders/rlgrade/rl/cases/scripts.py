"""Drawing an agent's Setup, and the experience that it is fed, from shorthand.

In "0a+1 1b-! | 0a0!1", a `|` stands between episodes, and each word is a step:

    0    the state's index
    a    the action, from a to d
    +    the reward: + or - for a drawn one, ++ for a large one, or 0
    !    if the step ends the episode
    1    the next state's index. After a `!` it may be left out, and that state is then "end".

An episode whose last step has no `!` was cut off.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rlgrade.rl.agents import Feedback, Script, Setup
from rlgrade.rl.cases.draw import LONG, RLDraw, named
from rlgrade.spec.check import Args

# Takes a draw, states, actions, and any values that a case fixes, such as discount=1.0.
Maker = Callable[..., Setup]
WORD = re.compile(r"([0-7])([a-d])(\+\+|[-+0])(?=[!0-7])(!?)([0-7]?)")
LARGE = 101  # The factor on a large reward.

# Each isolates one thing that an update by bootstrapping can get wrong.
BOOTSTRAPS = [
    "0a+!",  # The reward and the learning rate.
    "0b-1",  # A next state that has no values yet.
    "0a+! | 0a-!",  # The old value's share in the new one.
    "1a+! | 0a+1",  # The next state's value, and its discount.
    "1b+! | 0a-1",  # The best next action is not the one that was just taken.
    "1a+! | 1b+! | 0b+1",  # The maximum, against a sum or a mean.
    "1a+! | 0b+!1",  # An end, though the next state has a value.
    "1a+!1 | 0b+1",  # A state is not dead for having once come after an end.
    "1a-! | 0a+1",  # An action that was never tried counts as 0.
    "1a-! | 1b-! | 0a+1",  # A maximum below 0.
    "0a+! | 0b+0 0b-0",  # A step that stays in its state.
    "1c+! | 0a01 | 0a+1 1b+!",  # A reward of 0, a cut-off, and a third action.
    "0b++!",  # Clipping.
]


class Word(NamedTuple):
    """One step of shorthand, with states and actions as indices."""

    state: int
    action: int
    reward: str
    is_end: bool
    next_state: int | None


def _parse(text: str) -> list[list[Word]]:
    return [[_word(word) for word in episode.split()] for episode in text.split("|")]


def _word(text: str) -> Word:
    match = WORD.fullmatch(text)
    if not match:
        raise ValueError(f'{text!r} is not a step in shorthand, such as "0a+1" or "1b-!".')
    state, action, reward, end, to = match.groups()
    return Word(int(state), "abcd".index(action), reward, bool(end), int(to) if to else None)


def tabular_setup(
    draw: RLDraw,
    states: list[Any],
    actions: list[Any],
    discount: float | None = None,
    epsilon: float = 1.0,
    learning_rate: float | None = None,
    takes: Sequence[str] | None = None,
) -> Setup:
    """The Maker of a tabular agent with a learning rate. What is not given is drawn."""
    discount = draw.discount(discount)
    if learning_rate is None:
        learning_rate = draw.pick([0.2, 0.25, 0.35, 0.45])
    return Setup(states, actions, discount, learning_rate, epsilon, takes=takes)


def script(draw: RLDraw, setup: Setup, text: str, whole: bool = False) -> Script:
    """Write episodes from shorthand. `whole` rewards are ints."""

    def feedback(word: Word) -> Feedback:
        reward = 0.0
        if word.reward != "0":
            [reward] = draw.rewards(1, whole, sign=-1 if word.reward == "-" else 1)
        if word.reward == "++":
            reward *= LARGE
        state, action = setup.states[word.state], setup.actions[word.action]
        next_state = "end" if word.next_state is None else setup.states[word.next_state]
        return Feedback(state, action, round(reward, 4), next_state, word.is_end)

    return [[feedback(word) for word in episode] for episode in _parse(text)]


def scripted(
    draw: RLDraw,
    make: Maker,
    text: str,
    labels: str = "text",
    whole: bool = False,
    min_actions: int = 2,
    **fixed: Any,
) -> Args:
    """Draw a case: a `setup` just large enough for the shorthand, and its `episodes`."""
    words = [word for episode in _parse(text) for word in episode]
    states = 1 + max(max(word.state, word.next_state or 0) for word in words)
    actions = max(min_actions, 1 + max(word.action for word in words))
    setup = make(draw, *named(states, actions, labels), **fixed)
    return dict(setup=setup, episodes=script(draw, setup, text, whole))


def delicate_script(
    draw: RLDraw, probe: Callable[..., Any], agent_class: Any, make: Maker, text: str, **how: bool
) -> Args:
    """Draw a case in which the probe's last look shows an error just past the tolerance."""

    def last_look(setup: Setup, episodes: Script) -> Any:
        return list(probe(agent_class, setup, episodes, **how).values())[-1]

    return draw.delicate(lambda fine: scripted(fine, make, text), last_look) | how


def long_script(draw: RLDraw, setup: Setup) -> Args:
    """Draw a case with one episode of the greatest length, in which each state has one action."""
    path = draw.shapes.integers(len(setup.states), size=LONG).tolist()
    states = [*(setup.states[s] for s in path), "end"]
    actions = [setup.actions[s % len(setup.actions)] for s in path]
    rewards = draw.rewards(LONG, sign=1)
    episode = [
        Feedback(states[t], actions[t], rewards[t], states[t + 1], is_end=t == LONG - 1)
        for t in range(LONG)
    ]
    return dict(setup=setup, episodes=[episode])
