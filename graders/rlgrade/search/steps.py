"""Counting what edited code does, so that the search ends by a count and not by the clock."""

import re
import sys
from collections.abc import Iterator

STEP = "_rlgrade_step"  # The name under which edited code finds `Steps.take`.
REPEATS = re.compile(r"( *)(while|for|def) ")
# An edit such as `x = x * x` fills the memory in a few dozen steps, and a list that grows without
# end slows each step down. So the variables are looked at, often at first.
EARLY_STEPS, EARLY_LOOKS, LATER_LOOKS = 100, 3, 101
GROWING = (int, list, tuple, str)


class OutOfSteps(BaseException):
    """It is no Exception, so that the code's own `except` lets it through."""


class Steps:
    """A step is one turn of a loop, or one call of a student's function."""

    def __init__(self) -> None:
        self.taken = self.limit = self.max_bytes = 0

    def start(self, limit: int, max_bytes: int) -> None:
        self.taken, self.limit, self.max_bytes = 0, limit, max_bytes

    def take(self) -> None:
        self.taken += 1
        if self.taken > self.limit:
            raise OutOfSteps
        if self.taken % (EARLY_LOOKS if self.taken < EARLY_STEPS else LATER_LOOKS) == 0:
            for value in sys._getframe(1).f_locals.values():
                if type(value) in GROWING and sys.getsizeof(value) > self.max_bytes:
                    raise OverflowError


def counted(lines: list[str]) -> Iterator[str]:
    """Make each loop and each function take a step. Every statement has a line to itself."""
    for line in lines:
        yield line
        if start := REPEATS.match(line):
            yield f"{start[1]}    {STEP}()"
