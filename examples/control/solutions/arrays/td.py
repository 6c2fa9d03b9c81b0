"""A model-written solution: rows as arrays, and coins that are tossed ahead."""

from collections import defaultdict

import numpy as np

from core import QAgent


class ExpectedSarsa(QAgent):
    def __init__(self, actions, epsilon, discount, learning_rate, rng):
        super().__init__(actions, epsilon, discount, learning_rate, rng)
        self.Q = defaultdict(lambda: np.zeros(len(actions)))

    def q_value(self, state, action):
        return self.Q[state][self.actions.index(action)]

    def incorporate_feedback(self, state, action, reward, next_state, is_end):
        row, a = self.Q[next_state], self.actions.index(action)
        chances = np.full(len(row), self.epsilon / len(row))
        chances[row.argmax()] += 1 - self.epsilon
        target = reward + (1 - is_end) * self.discount * chances @ row
        self.Q[state][a] += self.learning_rate * (target - self.Q[state][a])


class DoubleQLearning(QAgent):
    def __init__(self, actions, epsilon, discount, learning_rate, rng):
        super().__init__(actions, epsilon, discount, learning_rate, rng)
        self.first = defaultdict(float)
        self.second = defaultdict(float)
        self.coins = []

    def q_value(self, state, action):
        return np.float64(self.first[state, action] + self.second[state, action]) / 2

    def incorporate_feedback(self, state, action, reward, next_state, is_end):
        self.coins = self.coins or list(self.rng.normal(size=64) > 0)
        Q, other = (self.first, self.second) if self.coins.pop() else (self.second, self.first)
        last_best = sorted(self.actions, key=lambda a: Q[next_state, a])[-1]
        target = reward + (1 - is_end) * self.discount * other[next_state, last_best]
        Q[state, action] += self.learning_rate * (target - Q[state, action])
