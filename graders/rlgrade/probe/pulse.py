"""Telling the grader that a call has returned, so that its time limit starts again."""

import time
from collections.abc import Callable

INTERVAL = 0.1  # Seconds. Far below any time limit, and too seldom to cost anything.

listeners: list[Callable[[], None]] = []
_last = 0.0


def pulse() -> None:
    """Call this between calls of a student's code, never from inside one."""
    global _last
    if time.monotonic() - _last > INTERVAL:
        _last = time.monotonic()
        for listener in listeners:
            listener()
