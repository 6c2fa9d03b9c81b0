"""Telling a worker that was killed from outside from one whose code killed it."""

import os
import signal
from typing import Any

# What people, schedulers and a kernel that is short of memory end a process with.
FROM_OUTSIDE = {
    getattr(signal, name)
    for name in ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")
    if hasattr(signal, name)
}


def exit_in_place_of_signals() -> None:
    """Make this process exit where its own code would end it by one of those signals.

    `os.kill(os.getpid(), 9)` is a common way to restart a notebook.
    """
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    real_kill, real_raise = os.kill, signal.raise_signal

    def exit_if_fatal(number: int) -> None:
        if number in FROM_OUTSIDE and signal.getsignal(number) in (signal.SIG_DFL, None):
            os._exit(128 + number)

    def kill(pid: int, number: int, /) -> None:
        if abs(pid) in (0, os.getpid()):
            exit_if_fatal(number)
        real_kill(pid, number)

    def raise_signal(number: Any, /) -> None:
        exit_if_fatal(number)
        real_raise(number)

    os.kill, signal.raise_signal = kill, raise_signal
