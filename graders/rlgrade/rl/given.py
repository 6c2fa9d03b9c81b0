"""Importing the types that the kit shares with students' code."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needing_core(module: str) -> Iterator[None]:
    """Explain an import from `core` that fails."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"{module} needs types from the assignment's reference/core.py, which must be under"
            f" `given` in assignment.toml. docs/rl-kit.md lists the types. ({error})"
        ) from None
