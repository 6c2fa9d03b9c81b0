"""What a launcher gives for a worker, or raises in its place, however the worker is started."""

import signal
import socket
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

from rlgrade.common.errors import CommandError, Trouble
from rlgrade.probe.preload import LOADING
from rlgrade.probe.signals import FROM_OUTSIDE
from rlgrade.submission.imports import OPTIMIZERS

START_SECONDS = 300  # A first import of torch from a slow disk.
MAX_REASON = 1500  # Characters, from the end of what a process wrote as it failed.


@dataclass(frozen=True)
class Process:
    """A worker that is waiting for its Setup."""

    channel: socket.socket
    scratch: str
    end: Callable[[bool], int | None]  # Ends it. If asked to wait, returns its exit code.
    # These are for a process that serves one worker after another.
    give_back: Callable[[], None] | None = None
    ask_for_stack: Callable[[], None] | None = None


class BrokenLibrary(CommandError):
    """A large library is missing, or fails as it loads. No submission has a part in that."""

    def __init__(self, library: str, reason: str) -> None:
        super().__init__(f"{library} does not load on this computer. Its own error is:\n{reason}")
        self.library, self.reason = library, reason

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return BrokenLibrary, (self.library, self.reason)


def serves(loaded: frozenset[str], wanted: frozenset[str]) -> bool:
    """Say whether a process has the libraries. Workers that need none keep to a small one."""
    return wanted - {OPTIMIZERS} <= loaded and bool(wanted) == bool(loaded)


def why_not_started(errors: IO[bytes], status: int | None) -> CommandError:
    """Explain, from its standard error and its exit code, why a process gave no worker."""
    errors.seek(0)
    text = errors.read().decode(errors="replace").replace("\r\n", "\n")
    library = ""
    if LOADING in text:
        library, _, text = text.rpartition(LOADING)[2].partition("\n")
    reason = text.strip()[-MAX_REASON:]
    if not library or status is None or -status in FROM_OUTSIDE:
        return Trouble(f"The grader could not start a worker.\n{reason}".strip())
    ending = signal.strsignal(-status) if status < 0 else f"exit code {status}"
    return BrokenLibrary(library, reason or f"It ended Python without a word ({ending}).")
