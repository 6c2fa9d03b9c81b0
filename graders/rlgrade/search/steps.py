"""Counting what edited code does, so that the search ends by a count and not by the clock."""

import re
from collections.abc import Iterator

STEP = "_rlgrade_step"  # The name under which edited code finds `Steps.take`.
REPEATS = re.compile(r"( *)(while|for|def) ")


class OutOfSteps(BaseException):
    """It is no Exception, so that the code's own `except` lets it through."""


class Steps:
    """A step is one turn of a loop, or one call of a student's function."""

    def __init__(self) -> None:
        self.taken = 0
        self.limit = 0

    def allow(self, count: int) -> None:
        self.limit = self.taken + count

    def take(self) -> None:
        self.taken += 1
        if self.taken > self.limit:
            raise OutOfSteps


def counted(lines: list[str]) -> Iterator[str]:
    """Make each loop and each function take a step. Every statement has a line to itself."""
    for line in lines:
        yield line
        if start := REPEATS.match(line):
            yield f"{start[1]}    {STEP}()"
