"""Running some code under a tracer."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any


@contextlib.contextmanager
def traced_by(on_call: Callable[[FrameType, str, Any], Any]) -> Iterator[None]:
    """Put back at the end whichever tracer there was, such as a debugger's."""
    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)
