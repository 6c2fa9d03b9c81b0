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


class Script:
    """Draws from one run of a probe, at any points."""

    def __init__(self, source: Iterator[Any], bits: np.random.MT19937, warm_up: int) -> None:
        """`source` yields results that are drawn from `bits`. The first few are dropped."""
        self.source, self.bits = source, bits
        self.spare = np.random.PCG64(bits.random_raw())  # For the words that no point sets.
        for _ in range(warm_up):
            next(self.source)
            pulse()

    def draw_at(self, points: np.ndarray) -> Iterator[Any]:
        for start in _unscrambled((points * 2**32).astype(np.uint32)):
            # The rest is fresh each time, so that a random point makes a wholly random state.
            words = self.spare.random_raw(STATE_WORDS // 2).view(np.uint32)
            words[:AXES] = start
            state = {"key": words.tolist(), "pos": 0}
            self.bits.state = {"bit_generator": "MT19937", "state": state}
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
