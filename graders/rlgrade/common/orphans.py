"""Keeping a process on Linux from outliving the one that started it."""

import ctypes
import signal

SET_PARENT_DEATH_SIGNAL = 1  # From <linux/prctl.h>.


def end_with_parent() -> None:
    """Have the kernel kill this process when its parent ends."""
    ctypes.CDLL(None).prctl(SET_PARENT_DEATH_SIGNAL, int(signal.SIGKILL))
