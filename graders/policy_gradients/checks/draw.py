"""Making up cases. This runs only while a key is made."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import Episode, Model, Outcome, Step
from rlgrade.spec.check import Args
from rlgrade.checks.kit import TableMDP
from rlgrade.judge.compare import TOLERANCE

LONG = 1000  # The contract's longest episode.
NEGLIGIBLE = 1e-9  # Listing episodes stops at prefixes that are less likely than this.
MAX_REDRAWS = 1000  # Of a delicate case. A handful is usually enough.
DISCOUNTS = (1.0, None, 0.0)  # None stands for a drawn one, strictly between.
LABELS: dict[str, list[Any]] = {
    "index": list(range(8)),
    "swapped": [1, 0, *range(2, 8)],  # The indices, but not each at its own.
    "number": [7, 0, 12, 3, 9, 1, 20, 5],
    "text": ["mill", "barn", "well", "ford", "hill", "cave", "pond", "gate"],
    "tuple": [(1, 0), (0, 0), (2, 1), (0, 2), (1, 1), (3, 0), (0, 1), (2, 2)],
    "mixed": [1, "1", (0, "a"), 0, "", (), "z", 4],
}
MOVES: dict[str, list[Any]] = {
    **LABELS,
    "text": ["up", "go", "wait", "dig", "jump"],
    "mixed": LABELS["tuple"],  # Breaking ties by comparing actions is fair.
}


@dataclass
class Draw:
    """The source of a check's cases.

    `shapes` is the same for every seed, and decides what a case is like. `numbers` follows the
    seed. So a hidden case has its visible twin's shape and traits, but not its answer.
    """

    shapes: np.random.Generator
    numbers: np.random.Generator
    ref: Any  # The reference's names, as attributes.

    @property
    def costly(self) -> "Draw":
        """A Draw for a case not worth a second run: it is the same for every seed."""
        return Draw(self.shapes, self.shapes, self.ref)

    @property
    def fine(self) -> "Draw":
        """A Draw of small numbers with many digits."""
        return FineDraw(self.shapes, self.numbers, self.ref)

    def delicate(self, make: Callable[["Draw"], Args], answer: Callable[..., Any]) -> Args:
        """Draw a case on which an error just past the tolerance shows, the same for every seed.

        `make` draws the arguments from a `fine` Draw. They are redrawn until `answer(*arguments)`,
        or each item if that is a tuple, is at most 1 in size and is wrong once rounded.
        """
        for _ in range(MAX_REDRAWS):
            args = make(self.costly.fine)
            found = answer(*args.values())
            if all(map(_shows_rounding, found if isinstance(found, tuple) else [found])):
                return args
        raise ValueError(f"No case like this has a small answer with many digits: {args}")

    def values(self, *shape: int, size: float = 5.0, sign: int = 0) -> np.ndarray:
        """Draw numbers with one decimal, none of them whole, of either sign or of the given one."""
        tenths = [k for k in range(max(2, int(size)), int(size * 10)) if k % 10]
        signs = sign or self.shapes.choice([-1, 1], shape)
        return np.asarray(signs * self.numbers.choice(tenths, shape) / 10)

    def value(self, size: float = 5.0, sign: int = 0) -> float:
        return float(self.values(size=size, sign=sign))

    def distinct(self, count: int, sign: int = 0) -> list[float]:
        """Draw numbers whose sizes are well apart, in an order that depends only on the shape."""
        ranks = self.shapes.permutation(count)
        signs = sign or self.shapes.choice([-1, 1], count)
        return (signs * (20 * ranks + self.numbers.integers(11, 20, count)) / 10).tolist()

    def rewards(self, count: int, whole: bool = False, sign: int = 0) -> list[float]:
        values = self.values(count, sign=sign)
        return (
            (np.sign(values) * np.ceil(abs(values))).astype(int).tolist()
            if whole
            else values.tolist()
        )

    def pick(self, options: list[Any]) -> Any:
        return options[self.numbers.integers(len(options))]

    def shuffled(self, items: list[Any]) -> list[Any]:
        return [items[i] for i in self.numbers.permutation(len(items))]

    def discount(self, fixed: float | None = None) -> float:
        return self.pick([0.6, 0.7, 0.8, 0.9]) if fixed is None else fixed

    def seed(self) -> int:
        return int(self.numbers.integers(10**6))

    def chances(self, count: int) -> list[float]:
        """Draw uneven chances in twentieths, each at least 0.1, with the largest in a set place."""
        shares = np.full(count, 2)
        top = self.shapes.integers(count)
        shares += self.numbers.multinomial(min(3, 20 - 2 * count), np.full(count, 1 / count))
        shares[top] += 20 - shares.sum()
        return (shares / 20).tolist()

    def policy(self, states: int, actions: int) -> np.ndarray:
        return np.array([self.chances(actions) for _ in range(states)])

    def theta(self, states: int, actions: int) -> np.ndarray:
        return self.values(states, actions, size=1.5)

    def high_theta(self, states: int, actions: int) -> np.ndarray:
        """Draw logits that clipping would make equal, though their plain exp is finite."""
        return np.round(self.theta(states, actions) + 60, 1)

    def mdp(
        self,
        states: int,
        actions: int,
        discount: float | None = None,
        labels: str = "index",
        start: int = 0,
        extras: str = "",
    ) -> TableMDP:
        """Draw an MDP in which every action may end the episode, or may go on.

        `extras` may hold the words "repeats" and "zeros", for such entries among the outcomes.
        """
        names, moves = LABELS[labels][:states], MOVES[labels][:actions]
        ends = [-1, states] if labels == "index" else LABELS[labels][-2:]
        table = {}
        for pair in ((name, move) for name in names for move in moves):
            onward = [names[i] for i in self.shapes.permutation(states)[:2]]
            targets = [ends[self.shapes.integers(2)], *onward]
            targets += onward[:1] * ("repeats" in extras)
            listed = list(
                map(Outcome, self.chances(len(targets)), self.distinct(len(targets)), targets)
            )
            if "repeats" in extras:
                listed[:1] = [listed[0]._replace(prob=listed[0].prob / 2)] * 2
            listed += [Outcome(0.0, self.value(size=50), onward[0])] * ("zeros" in extras)
            table[pair] = [listed[i] for i in self.shapes.permutation(len(listed))]
        return TableMDP(names, moves, names[start], self.discount(discount), table)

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
        """Draw a Model whose horizon is 100 steps, the contract's longest, with values near 50."""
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

    def rover(self) -> Model:
        """Draw the handout's rover with other prizes."""
        left, right = self.distinct(2, sign=1)
        return self.ref.build_model(self.ref.MarsRoverMDP(left_reward=left, right_reward=right))

    def lookalikes(self) -> Iterator[Model]:
        """Draw Models that have the size and γ of the handout's worked examples."""
        yield self.rover()
        yield self.ref.build_model(self.ref.FlakyTramMDP(6, self.pick([0.2, 0.25, 0.3, 0.4])))
        yield self.sparse_model(3, 2, 1.0, sign=-1)  # The short corridor.
        yield self.sparse_model(14, 4, 1.0, sign=-1)  # The 4×4 grid.

    def models(self) -> Iterator[Model]:
        """Draw Models that vary in everything that the contract lets vary."""
        for discount in DISCOUNTS:
            yield self.model(1, 2, discount)
            yield self.model(2, 2, discount, sign=1)
            yield self.model(3, 2, discount, start=2)
        yield self.model(2, 1)
        yield self.model(2, 3)
        yield self.model(2, 3, start=1, sign=-1)
        yield self.model(4, 3, 1.0, start=1, sign=-1)
        yield self.costly.slow_model(2, 3, 0.99, 1)
        yield self.costly.slow_model(3, 2, 1.0, -1)

    def episode(
        self, states: int, actions: int, steps: int, revisit: bool = True, **kind: Any
    ) -> Episode:
        """Draw a finished episode over indices. Unless `revisit`, no state comes twice."""
        path = self.shapes.choice(states, steps, replace=revisit).tolist()
        taken = self.shapes.integers(actions, size=steps).tolist()
        if revisit and steps > 2:
            path[2], taken[2] = path[0], taken[0]
        end = int(self.shapes.choice([-1, states]))
        return list(map(Step, path, taken, self.rewards(steps, **kind), [*path[1:], end]))


class FineDraw(Draw):
    """Draws numbers that are a tenth as large, and have four decimals."""

    def values(self, *shape: int, size: float = 5.0, sign: int = 0) -> np.ndarray:
        return self._with_digits(super().values(*shape, size=size, sign=sign) / 10)

    def distinct(self, count: int, sign: int = 0) -> list[float]:
        return self._with_digits(np.array(super().distinct(count, sign)) / 10).tolist()

    def discount(self, fixed: float | None = None) -> float:
        return float(self._with_digits(self.pick([0.3, 0.4, 0.5]))) if fixed is None else fixed

    def chances(self, count: int) -> list[float]:
        shares = self._with_digits(np.array(super().chances(count)))
        shares[shares.argmax()] -= shares.sum() - 1
        return shares.round(4).tolist()

    def _with_digits(self, values: Any) -> np.ndarray:
        """Add a third decimal, and a fourth that is 4, so that rounding always takes that off."""
        digits = self.numbers.integers(10, size=np.shape(values)) / 1000 + 0.0004
        return np.asarray(np.round(values + np.sign(values) * digits, 4))


def _shows_rounding(answer: Any) -> bool:
    """Say whether an answer has the least tolerance, and is well outside it at three decimals."""
    values = np.asarray(answer, float)
    is_small = abs(values).max() <= 1 + TOLERANCE
    return is_small and abs(values - values.round(3)).max() > 3 * TOLERANCE


def every_episode(mdp: TableMDP, pi: Any, max_steps: int = LONG) -> Iterator[tuple[Episode, float]]:
    """List the episodes under the (S, A) chances `pi`, each with its probability."""
    waiting: list[tuple[Episode, float]] = [([], 1.0)]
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


def event_chances(
    results: Iterable[tuple[Any, float]], events: Callable[[Any], list[str]]
) -> dict[str, float]:
    """Add up the chance of each event, over all the results that can occur."""
    chances: dict[str, float] = defaultdict(float)
    for result, chance in results:
        for event in events(result) if chance else []:
            chances[event] += float(chance)
    return dict(chances)
