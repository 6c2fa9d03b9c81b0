"""A model-written solution: tied actions share their chance, and the coin is an integer."""

from collections import defaultdict

from core import QAgent


class ExpectedSarsa(QAgent):
    def __init__(self, actions, epsilon, discount, learning_rate, rng):
        super().__init__(actions, epsilon, discount, learning_rate, rng)
        self.rows = {}

    def q_value(self, state, action):
        return self.rows.get(state, {}).get(action, 0)

    def incorporate_feedback(self, state, action, reward, next_state, is_end):
        top = max(self.q_value(next_state, a) for a in self.actions)
        best = [a for a in self.actions if self.q_value(next_state, a) == top]
        expected = 0
        for a in self.actions:
            chance = self.epsilon / len(self.actions)
            if a in best:
                chance += (1 - self.epsilon) / len(best)
            expected += chance * self.q_value(next_state, a)
        target = reward if is_end else reward + self.discount * expected
        kept = (1 - self.learning_rate) * self.q_value(state, action)
        self.rows.setdefault(state, {})[action] = kept + self.learning_rate * target


class DoubleQLearning(QAgent):
    def __init__(self, actions, epsilon, discount, learning_rate, rng):
        super().__init__(actions, epsilon, discount, learning_rate, rng)
        self.first = defaultdict(float)
        self.second = defaultdict(float)

    def q_value(self, state, action):
        return 0.5 * self.first[state, action] + 0.5 * self.second[state, action]

    def incorporate_feedback(self, state, action, reward, next_state, is_end):
        tables = [self.second, self.first]
        Q = tables.pop(self.rng.integers(2))
        top = max(Q[next_state, a] for a in self.actions)
        best = [a for a in self.actions if Q[next_state, a] == top]
        onward = tables[0][next_state, best[self.rng.integers(len(best))]]
        error = reward + (0 if is_end else self.discount * onward) - Q[state, action]
        Q[state, action] += self.learning_rate * error
