"""The course's types. This file is given, and the grader uses its own copy."""

from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

import numpy as np

State: TypeAlias = Hashable
Action: TypeAlias = Hashable


class Model(NamedTuple):
    """An MDP as arrays, over its S non-terminal states and A actions."""

    P: np.ndarray  # (S, A, S). What a row lacks of 1 is the chance that the episode ends.
    R: np.ndarray  # (S, A), the expected reward of one step
    start: int
    discount: float


class QAgent:
    """An ε-greedy agent. A subclass writes `q_value` and `incorporate_feedback`."""

    def __init__(
        self,
        actions: list[Action],
        epsilon: float,
        discount: float,
        learning_rate: float,
        rng: np.random.Generator,
    ) -> None:
        self.actions = actions
        self.epsilon = epsilon
        self.discount = discount
        self.learning_rate = learning_rate
        self.rng = rng

    def begin_episode(self) -> None:
        """Get ready for an episode. An agent that learns step by step has nothing to do."""

    def pi(self, state: State) -> Action:
        """Return an action with the highest `q_value`."""
        return max(self.actions, key=lambda action: self.q_value(state, action))

    def get_action(self, state: State) -> Action:
        """With chance ε, draw one of all the actions uniformly. Otherwise return `pi(state)`."""
        if self.rng.random() < self.epsilon:
            return self.actions[self.rng.integers(len(self.actions))]
        return self.pi(state)

    def q_value(self, state: State, action: Action) -> float:
        raise NotImplementedError

    def incorporate_feedback(
        self, state: State, action: Action, reward: float, next_state: State, is_end: bool
    ) -> None:
        raise NotImplementedError


# This homework does not ask you to use the three below.


class Outcome(NamedTuple):
    """One thing that can happen when an action is taken."""

    prob: float
    reward: float
    next_state: State


class Step(NamedTuple):
    """One thing that did happen."""

    state: State
    action: Action
    reward: float
    next_state: State


class MDP:
    """A Markov decision process that lists its outcomes."""

    def outcomes(self, state: State, action: Action) -> list[Outcome]:
        raise NotImplementedError
