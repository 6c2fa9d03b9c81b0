"""What a worker is told before any request."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from rlgrade.probe.reach import Reach
from rlgrade.submission.source import Compiled, Place


@dataclass(frozen=True)
class Setup:
    """A worker's first message."""

    files: dict[str, bytes]  # The submission's.
    compiled: dict[str, Compiled]  # Those that it is likely to import, unless they have errors.
    given: dict[str, bytes]  # The assignment's own files, which lie beside them.
    names: list[str]  # The graded ones.
    libraries: frozenset[str]  # Those that the submission may import.
    modules: Sequence[str]  # The grader's, to import while its files can still be read.
    skipped: Collection[Place]
    memory_mb: float
    reach: Reach | None
    walls: Any

    @property
    def given_modules(self) -> list[str]:
        return [name.removesuffix(".py") for name in self.given if name.endswith(".py")]
