"""Two agents that learn from each step by temporal differences.

`core.QAgent` keeps the constructor's arguments, and picks the actions. States and actions may be
any hashable values. ε and γ are from 0 to 1, and the learning rate α is above 0 and at most 1.
`is_end` alone says that an episode is over, and the target is then just the reward, whatever
`next_state` is. Each update is made at once, and two agents share nothing.
"""

from collections import defaultdict

import numpy as np

from core import Action, QAgent, State


class ExpectedSarsa(QAgent):
    """SARSA that averages over the next action, in place of drawing one."""

    def __init__(
        self,
        actions: list[Action],
        epsilon: float,
        discount: float,
        learning_rate: float,
        rng: np.random.Generator,
    ) -> None:
        """Start with Q = 0 for every pair."""
        super().__init__(actions, epsilon, discount, learning_rate, rng)
        # BEGIN SOLUTION
        self.Q: dict[tuple[State, Action], float] = defaultdict(float)
        # END SOLUTION

    def q_value(self, state: State, action: Action) -> float:
        """Return the present estimate of Q(state, action), also for a pair not yet seen."""
        # BEGIN SOLUTION
        return self.Q[state, action]
        # END SOLUTION

    def incorporate_feedback(
        self, state: State, action: Action, reward: float, next_state: State, is_end: bool
    ) -> None:
        """Q(s, a) += α (r + γ Σ_a' π(a' | s') Q(s', a') − Q(s, a))

        π is the ε-greedy policy before this update. Each of the A actions has chance ε / A, and
        the other 1 − ε goes to a best one. How tied actions share that makes no difference.
        """
        # BEGIN SOLUTION
        target = reward
        if not is_end:
            values = [self.Q[next_state, each] for each in self.actions]
            average = sum(values) / len(values)
            target += self.discount * (self.epsilon * average + (1 - self.epsilon) * max(values))
        self.Q[state, action] += self.learning_rate * (target - self.Q[state, action])
        # END SOLUTION


class DoubleQLearning(QAgent):
    """Q-learning with two tables: one picks the next action, and the other values it."""

    def __init__(
        self,
        actions: list[Action],
        epsilon: float,
        discount: float,
        learning_rate: float,
        rng: np.random.Generator,
    ) -> None:
        """Leave this as it is. The checks write values into both tables, and read them back."""
        super().__init__(actions, epsilon, discount, learning_rate, rng)
        self.first: dict[tuple[State, Action], float] = defaultdict(float)
        self.second: dict[tuple[State, Action], float] = defaultdict(float)

    def q_value(self, state: State, action: Action) -> float:
        """Return the mean of the two tables' entries."""
        # BEGIN SOLUTION
        return (self.first[state, action] + self.second[state, action]) / 2
        # END SOLUTION

    def incorporate_feedback(
        self, state: State, action: Action, reward: float, next_state: State, is_end: bool
    ) -> None:
        """Toss a fair coin with `self.rng`, at every step, for the one table Q that learns.

            Q(s, a) += α (r + γ Q_other(s', a*) − Q(s, a)),  where a* maximizes Q(s', ·)

        Toss it in any way. Where several actions are best, a* may be any of them.
        """
        # BEGIN SOLUTION
        learner, other = self.first, self.second
        if self.rng.random() < 0.5:
            learner, other = other, learner
        target = reward
        if not is_end:
            best = max(self.actions, key=lambda each: learner[next_state, each])
            target += self.discount * other[next_state, best]
        learner[state, action] += self.learning_rate * (target - learner[state, action])
        # END SOLUTION
