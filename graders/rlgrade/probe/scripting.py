"""Making a real NumPy generator give chosen numbers.

MT19937 hands out the 624 words of its state one by one, each scrambled in a way that can be undone.
So every method of the generator runs as it always does, and nothing has to imitate it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlgrade.probe.pulse import pulse
from rlgrade.spec.boxes import AXES

STATE_WORDS = 624
OPEN_TO_ALL = {"capsule", "lock", "seed_seq", "_seed_seq", "spawn", "__class__"}


class LookedInside(BaseException):
    """It is no Exception, so that the code's own `except` lets it through."""


class SealedBits(np.random.MT19937):
    """Ends the script if the code reads what differs from PCG64's, such as a raw word's width."""

    def __getattribute__(self, name: str) -> Any:
        if name not in OPEN_TO_ALL:
            raise LookedInside
        return super().__getattribute__(name)


class Script:
    """Draws from one run of a probe, at any points."""

    def __init__(self, source: Iterator[Any], bits: SealedBits, warm_up: int) -> None:
        """`source` yields results that are drawn from `bits`. The first few are dropped."""
        self.source, self.bits = source, bits
        # For the words that no point sets.
        self.spare = np.random.PCG64(np.random.Generator(bits).integers(2**63))
        for _ in range(warm_up):
            next(self.source)
            pulse()

    def draw_at(self, points: np.ndarray) -> Iterator[Any]:
        for start in _unscrambled((points * 2**32).astype(np.uint32)):
            # The rest is fresh each time, so that a random point makes a wholly random state.
            words = self.spare.random_raw(STATE_WORDS // 2).view(np.uint32)
            words[:AXES] = start
            state: Any = {"key": words.tolist(), "pos": 0}
            self.bits.state = {"bit_generator": SealedBits.__name__, "state": state}
            yield next(self.source)
            pulse()


def _unscrambled(words: np.ndarray) -> np.ndarray:
    """Undo MT19937's tempering, from its last step to its first."""
    words ^= words >> 18
    words ^= (words << 15) & 0xEFC60000
    words ^= (words << 7) & 0x9D2C5680
    words ^= (words << 14) & 0x94284000
    words ^= (words << 28) & 0x10000000
    words ^= words >> 11
    words ^= words >> 22
    return words
