"""The time that one submission may use in all."""

import math
import time
from dataclasses import dataclass, field


@dataclass
class Clock:
    """Counts what a submission's workers use, or else, if `real`, the time that passes."""

    allowed: float = math.inf
    real: bool = False
    used: float = 0.0
    started: float = field(default_factory=time.monotonic)

    @property
    def passed(self) -> float:
        return time.monotonic() - self.started

    def is_past(self, share: float) -> bool:
        """Say whether that share of the allowed time has gone."""
        return (self.passed if self.real else self.used) > self.allowed * share
