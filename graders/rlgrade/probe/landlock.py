"""Keeping a Linux process to its own folder, with the kernel's Landlock."""

import contextlib
import ctypes
import os
import struct

from rlgrade.probe.reach import Reach

libc = ctypes.CDLL(None, use_errno=True)

# From <linux/landlock.h>. The system calls have the same numbers on every architecture.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 2, 4, 8, 1 << 14
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15}  # How many rights over files each version knows.
SET_NO_NEW_PRIVS = 38  # From <linux/prctl.h>.


def landlock_version() -> int:
    """Return the version of Landlock that the kernel offers, or 0."""
    return max(0, libc.syscall(CREATE_RULESET, None, ctypes.c_size_t(0), 1))


def restrict_files(scratch: str, reach: Reach, version: int) -> None:
    """Let this process gain no privilege, write only in `scratch`, and read only within `reach`.

    With a `version` of 0, only the first of those holds.
    """
    checked(libc.prctl(SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    if not version:
        return
    everything = (1 << RIGHTS_BY_VERSION[min(version, 3)]) - 1
    no_tcp, no_signals = 3 * (version >= 4), 3 * (version >= 6)
    handled = struct.pack("QQQ", everything, no_tcp, no_signals)
    ruleset = checked(libc.syscall(CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0))
    rules = dict.fromkeys(reach.listable, READ_DIR)
    rules |= dict.fromkeys(reach.readable, EXECUTE | READ_FILE | READ_DIR)
    rules |= {scratch: everything, os.devnull: READ_FILE | WRITE_FILE}
    rules["/proc/self"] = READ_FILE | READ_DIR
    for path, rights in rules.items():
        with contextlib.suppress(FileNotFoundError, PermissionError):
            descriptor = os.open(path, os.O_PATH)
            rights &= everything if os.path.isdir(path) else FILE_RIGHTS
            rule = struct.pack("=Qi", rights, descriptor)
            checked(libc.syscall(ADD_RULE, ruleset, 1, rule, 0))
            os.close(descriptor)
    checked(libc.syscall(RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def restrict_writing(scratch: str) -> None:
    """Do what can be done at home. Libraries may lie anywhere there, so reading stays free."""
    with contextlib.suppress(OSError):
        restrict_files(scratch, Reach(("/",), ()), landlock_version())


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
