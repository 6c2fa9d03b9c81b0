"""Finding which of the student's lines a case runs."""

import contextlib
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from rlgrade.probe.tracers import traced_by

MAX_STEPS = 50_000  # Lines run. Tracing more than these would keep the student waiting.


class TooLong(BaseException):
    """Ends a run that is too long to trace. The student's `except Exception` does not catch it."""


@contextlib.contextmanager
def tracing(own_path: Callable[[str], str | None]) -> Iterator[set[tuple[str, int]]]:
    """Collect the file and the number of each line that runs."""
    lines: set[tuple[str, int]] = set()
    steps = 0

    def on_call(frame: FrameType, event: str, value: Any) -> Any:
        path = own_path(frame.f_code.co_filename)

        def on_line(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal steps
            steps += 1
            if steps > MAX_STEPS:
                raise TooLong
            lines.add((path or "", frame.f_lineno))
            return on_line

        return on_line if path else None

    with traced_by(on_call):
        yield lines
