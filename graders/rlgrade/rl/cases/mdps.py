"""Drawing MDPs, Models and episodes, and listing all the episodes of an MDP."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from rlgrade.rl.cases.draw import ACTIONS, DISCOUNTS, LONG, STATES, RLDraw, named
from rlgrade.rl.given import needing_core
from rlgrade.rl.mdps import TableMDP

with needing_core(__name__):
    from core import Model, Outcome, Step

NEGLIGIBLE = 1e-9  # Listing episodes stops at prefixes that are less likely than this.


class MDPDraw(RLDraw):
    """A Draw that also makes values of the types in core.py."""

    def mdp(
        self,
        states: int,
        actions: int,
        discount: float | None = None,
        labels: str = "index",
        start: int = 0,
        repeats: bool = False,
        zeros: bool = False,
    ) -> TableMDP:
        """Draw an MDP in which every action may end the episode, or may go on.

        With `repeats`, a next state and a whole outcome are listed twice. With `zeros`, an outcome
        has chance 0.
        """
        names, moves = named(states, actions, labels)
        ends = [-1, states] if labels == "index" else STATES[labels][-2:]
        table = {}
        for pair in itertools.product(names, moves):
            onward = [names[i] for i in self.shapes.permutation(states)[:2]]
            targets = [ends[self.shapes.integers(2)], *onward]
            if repeats:
                targets.append(onward[0])
            chances, rewards = self.chances(len(targets)), self.distinct(len(targets))
            listed = list(map(Outcome, chances, rewards, targets))
            if repeats:
                listed[:1] = [listed[0]._replace(prob=listed[0].prob / 2)] * 2
            impossible = Outcome(0.0, self.value(size=50), onward[0])
            if zeros:
                listed.append(impossible)
            table[pair] = [listed[i] for i in self.shapes.permutation(len(listed))]
        return TableMDP(names, moves, names[start], self.discount(discount), table)

    def corridor(
        self, length: int, labels: str = "index", discount: float | None = None, start: int = 0
    ) -> TableMDP:
        """Draw an MDP without chance: the first action moves on, and the second stays put."""
        names, (onward, stay) = STATES[labels], ACTIONS[labels][:2]
        table = {}
        for here, there in itertools.pairwise(names[: length + 1]):
            table[here, onward] = [Outcome(1.0, self.value(), there)]
            table[here, stay] = [Outcome(1.0, self.value(), here)]
        moves = [onward, stay]
        return TableMDP(names[:length], moves, names[start], self.discount(discount), table)

    def ring(self, end: Any) -> TableMDP:
        """Draw an MDP without chance on the states 1, 2 and 3. Each pair pays its own reward.

        Action 0 leads to `end`, 1 goes round the ring, and 2 goes round it the other way.
        """
        table = {
            (state, action): [Outcome(1.0, self.value(), there)]
            for state in (1, 2, 3)
            for action, there in enumerate([end, state % 3 + 1, (state - 2) % 3 + 1])
        }
        return TableMDP([1, 2, 3], [0, 1, 2], 3, self.discount(), table)

    def acyclic(self, states: int, actions: int, discount: float | None = None) -> TableMDP:
        """Draw an MDP in which every step ends the episode or leads to a later state."""
        table = {}
        for s, a in itertools.product(range(states), range(actions)):
            targets = [min(s + 1 + a % 2, states), -1 if a else states]
            table[s, a] = list(map(Outcome, self.chances(2), self.distinct(2), targets))
        names, moves = list(range(states)), list(range(actions))
        return TableMDP(names, moves, 0, self.discount(discount), table)

    def model(
        self,
        states: int,
        actions: int,
        discount: float | None = None,
        start: int = 0,
        sign: int = 0,
    ) -> Model:
        """Draw a Model in which each step ends the episode with chance 0.1 or more."""
        rows = [self.chances(states + 1)[:states] for _ in range(states * actions)]
        P = np.reshape(rows, (states, actions, states))
        return Model(P, self.values(states, actions, sign=sign), start, self.discount(discount))

    def slow_model(self, states: int, actions: int, discount: float, sign: int) -> Model:
        """Draw a Model whose horizon is 100 steps, with values near 50. γ must be 0.99 or more."""
        P = np.array([self.policy(actions, states) for _ in range(states)]) * (0.99 / discount)
        return Model(P, self.values(states, actions, size=0.9, sign=sign), states - 1, discount)

    def sparse_model(self, states: int, actions: int, discount: float, sign: int) -> Model:
        """Draw a Model in which each pair leads to one state or ends, and some pairs pay 0."""
        targets = self.shapes.integers(states + 1, size=(states, actions))
        P = 0.9 * np.eye(states + 1)[targets, :states]
        R = self.values(states, actions, sign=sign)
        R[targets == states] = 0.0
        return Model(P, R, 0, discount)

    def patient_models(self) -> Iterator[Model]:
        """Draw Models on which sweeps seem settled too soon, by the start or by the sum."""
        chain = np.eye(4, k=1)[:, None, :]
        R = np.zeros((4, 1))
        R[-1] = self.value(sign=1)
        yield Model(chain, R, 0, self.discount())
        reward = self.value(sign=1)
        yield Model(np.eye(2)[:, None, :], np.array([[reward], [-reward]]), 0, 0.5)

    def models(self) -> Iterator[Model]:
        """Draw Models that vary in size, γ, start, the rewards' signs and the horizon."""
        for discount in DISCOUNTS:
            yield self.model(1, 2, discount)
            yield self.model(2, 2, discount, sign=1)
            yield self.model(3, 2, discount, start=2)
        yield self.model(2, 1)
        yield self.model(2, 3)
        yield self.model(2, 3, start=1, sign=-1)
        yield self.model(4, 3, 1.0, start=1, sign=-1)
        yield self.fixed.slow_model(2, 3, 0.99, sign=1)
        yield self.fixed.slow_model(3, 2, 1.0, sign=-1)

    def episode(
        self, states: int, actions: int, steps: int, revisit: bool = True, **rewards: Any
    ) -> list[Step]:
        """Draw a finished episode over indices. Unless `revisit`, no state comes twice.

        It also takes the options of `rewards`.
        """
        path = self.shapes.choice(states, steps, replace=revisit).tolist()
        taken = self.shapes.integers(actions, size=steps).tolist()
        if revisit and steps > 2:
            path[2], taken[2] = path[0], taken[0]
        end = int(self.shapes.choice([-1, states]))
        return list(map(Step, path, taken, self.rewards(steps, **rewards), [*path[1:], end]))


def every_episode(
    mdp: TableMDP, pi: Any, max_steps: int = LONG
) -> Iterator[tuple[list[Step], float]]:
    """List the episodes under the (S, A) chances `pi`, each with its probability."""
    waiting: list[tuple[list[Step], float]] = [([], 1.0)]
    while waiting:
        steps, chance = waiting.pop()
        state = steps[-1].next_state if steps else mdp.start
        if mdp.is_end(state) or len(steps) == max_steps:
            yield steps, chance
            continue
        for action, share in zip(mdp.actions, pi[mdp.states.index(state)], strict=True):
            for prob, reward, next_state in mdp.outcomes(state, action):
                if chance * share * prob > NEGLIGIBLE:
                    longer = [*steps, Step(state, action, reward, next_state)]
                    waiting.append((longer, float(chance * share * prob)))
