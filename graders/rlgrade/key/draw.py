"""Making up the numbers of cases. This runs only while a key is made."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from rlgrade.spec.check import Args, Draws

MAX_REDRAWS = 1000  # Of a delicate case. A handful is usually enough.
FINE_DRAWS = 4  # Ordinary ones, which only show that the code runs.
SomeDraw = TypeVar("SomeDraw", bound="Draw")


@dataclass
class Draw:
    """The source of a check's cases.

    `shapes` is the same for every seed, and decides what a case is like. `numbers` follows the
    seed. So a hidden case has its visible twin's shape and traits, but not its answer.
    """

    shapes: np.random.Generator
    numbers: np.random.Generator
    tolerance: float
    is_fine: bool = False

    @property
    def fixed(self: SomeDraw) -> SomeDraw:
        """A Draw for a case not worth a second run: it is the same for every seed."""
        return dataclasses.replace(self, numbers=self.shapes, is_fine=False)

    @property
    def fine(self: SomeDraw) -> SomeDraw:
        """A Draw whose `values` are a tenth as large, and have four decimals."""
        return dataclasses.replace(self, is_fine=True)

    def delicate(
        self: SomeDraw, make: Callable[[SomeDraw], Args], answer: Callable[..., Any]
    ) -> Args:
        """Draw a case on which an error just past the tolerance shows, the same for every seed.

        `make` draws the arguments from a `fine` Draw. They are redrawn until `answer(*arguments)`,
        or each item if that is a tuple, is at most 1 in size and is wrong once rounded.
        """
        for _ in range(MAX_REDRAWS):
            args = make(self.fixed.fine)
            found = answer(*args.values())
            if all(map(self._shows_rounding, found if isinstance(found, tuple) else [found])):
                return args
        raise ValueError(f"No case like this has a small answer with many digits: {args}")

    def values(self, *shape: int, size: float = 5.0, sign: int = 0) -> np.ndarray:
        """Draw numbers below `size`, with one decimal that is not 0. A `sign` of 0 is either."""
        tenths = [k for k in range(max(2, int(size)), int(size * 10)) if k % 10]
        if not tenths:
            raise ValueError(f"size must be 0.3 or more, not {size}. Try draw.uniform.")
        signs = sign or self.shapes.choice([-1, 1], shape)
        return self._refined(np.asarray(signs * self.numbers.choice(tenths, shape) / 10))

    def value(self, size: float = 5.0, sign: int = 0) -> float:
        return float(self.values(size=size, sign=sign))

    def uniform(self, low: float, high: float) -> float:
        """Draw a number between the two, to three significant digits of their distance."""
        decimals = 2 - int(np.floor(np.log10(high - low)))
        return min(max(round(float(self.numbers.uniform(low, high)), decimals), low), high)

    def distinct(self, count: int, sign: int = 0) -> list[float]:
        """Draw numbers whose sizes are well apart, in an order that depends only on the shape."""
        ranks = self.shapes.permutation(count)
        signs = sign or self.shapes.choice([-1, 1], count)
        tenths = signs * (20 * ranks + self.numbers.integers(11, 20, count))
        return self._refined(tenths / 10).tolist()

    def integer(self, low: int, high: int) -> int:
        """Draw an int from `low` to `high`, both included."""
        return int(self.numbers.integers(low, high + 1))

    def integers(self, count: int, low: int, high: int, repeats: bool = True) -> list[int]:
        """Draw a list of ints from `low` to `high`, both included."""
        return (low + self.numbers.choice(high - low + 1, count, replace=repeats)).tolist()

    def word(self, length: int = 4, letters: str = "abcdefghijklmnopqrstuvwxyz") -> str:
        return "".join(self.pick(letters) for _ in range(length))

    def tensor(self, *shape: int, size: float = 5.0, sign: int = 0) -> Any:
        """Draw `values` as a float32 tensor."""
        import torch

        return torch.tensor(self.values(*shape, size=size, sign=sign), dtype=torch.float32)

    def pick(self, options: Sequence[Any]) -> Any:
        return options[int(self.numbers.integers(len(options)))]

    def shuffled(self, items: Iterable[Any]) -> list[Any]:
        listed = list(items)
        return [listed[i] for i in self.numbers.permutation(len(listed))]

    def chances(self, count: int) -> list[float]:
        """Draw uneven chances in twentieths, each at least 0.1, with the largest in a set place."""
        if not 1 <= count <= 10:
            raise ValueError(f"draw.chances takes a count from 1 to 10, not {count}.")
        shares = np.full(count, 2)
        top = self.shapes.integers(count)
        shares += self.numbers.multinomial(min(3, 20 - 2 * count), np.full(count, 1 / count))
        shares[top] += 20 - shares.sum()
        if not self.is_fine:
            return (shares / 20).tolist()
        chances = self.with_digits(shares / 20)
        chances[chances.argmax()] -= chances.sum() - 1
        return chances.round(4).tolist()

    def fine_chances(self, count: int) -> list[float]:
        """Draw chances that rounding or smoothing would change. All but the first are tiny."""
        if not 2 <= count <= 10:
            raise ValueError(f"draw.fine_chances takes a count from 2 to 10, not {count}.")
        rare = [self.pick([24, 34, 44])] + [4] * (count - 2)  # In ten-thousandths.
        return [share / 10_000 for share in (10_000 - sum(rare), *rare)]

    def seed(self) -> int:
        return int(self.numbers.integers(10**6))

    def rng(self) -> np.random.Generator:
        """Draw a generator, to pass as an argument."""
        return np.random.default_rng(self.seed())

    def draws(self, size: int | None = None) -> Draws:
        """Draw the `rng` of a random check's case. One whose result is certain needs few draws."""
        return Draws(self.seed(), size) if size else Draws(self.seed(), tests_repeating=True)

    def fine_draws(self) -> Draws:
        """Draw the `rng` of a case that only exact chances can judge, such as a rare result's."""
        return Draws(self.seed(), FINE_DRAWS, is_fine=True)

    def with_digits(self, values: Any) -> np.ndarray:
        """Add a third decimal, and a fourth that is 4, so that rounding always takes that off."""
        digits = self.numbers.integers(10, size=np.shape(values)) / 1000 + 0.0004
        return np.asarray(np.round(values + np.sign(values) * digits, 4))

    def _refined(self, values: np.ndarray) -> np.ndarray:
        return self.with_digits(values / 10) if self.is_fine else values

    def _shows_rounding(self, answer: Any) -> bool:
        """Say whether an answer has the least tolerance, and is well outside it at 3 decimals."""
        values = np.asarray(answer, float)
        is_small = abs(values).max() <= 1 + self.tolerance
        return is_small and abs(values - values.round(3)).max() > 3 * self.tolerance
