"""Confining a Linux worker: Landlock for files, seccomp for system calls, and another user."""

import contextlib
import ctypes
import errno
import os
import socket
import struct
from dataclasses import dataclass

from rlgrade.probe.landlock import checked, libc, restrict_files
from rlgrade.probe.reach import Reach

try:
    import pyseccomp
except (ImportError, RuntimeError, OSError):  # The system has no libseccomp.
    pyseccomp = None

# From <linux/prctl.h> and <linux/capability.h>.
SET_KEEPCAPS = 8
CAPABILITY_VERSION, DAC_OVERRIDE, DAC_READ_SEARCH = 0x20080522, 1 << 1, 1 << 2

FIRST_USER, USERS = 30_000, 30_000  # Each worker takes its own, within a container's 65,536.
DENIED = """socket connect bind io_uring_setup setsid setpgid unshare setns ptrace process_vm_readv
process_vm_writev tkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_open pidfd_send_signal
setpriority ioprio_set sched_setscheduler sched_setattr truncate chmod fchmod fchmodat fchmodat2
chown fchown lchown fchownat utime utimes utimensat futimesat setxattr lsetxattr fsetxattr
setxattrat removexattr lremovexattr fremovexattr removexattrat open_by_handle_at shmget msgget
semget mq_open add_key keyctl file_setattr""".split()
# These make the kernel signal another process, type into a terminal, or set a file's flags.
DENIED_COMMANDS = {"fcntl": [8, 15], "ioctl": [0x8901, 0x8902, 0x5412, 0x40086602, 0x401C5820]}
OPEN_FLAGS = {"open": 1, "openat": 2}  # The argument in which each takes its flags.
ACCESS_MODES = 3  # The two bits of the mode. With both set, a file is neither read nor written.
SOCKET_TYPES = 0xF  # The bits of a socket's type that are not flags.


@dataclass(frozen=True)
class Walls:
    """What a worker may reach. Each layer goes up if the system has it."""

    reach: Reach
    landlock: int

    def enter(self, scratch: str) -> None:
        """Confine this process, for good."""
        restrict_files(scratch, self.reach, self.landlock)
        if os.geteuid() == 0:
            self._leave_root(scratch)
        if pyseccomp:
            with contextlib.suppress(OSError):  # The self-test reports what follows from this.
                _restrict_calls()

    def _leave_root(self, scratch: str) -> None:
        header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION, 0))
        held = ctypes.create_string_buffer(24)
        checked(libc.capget(header, held))
        permitted = struct.unpack("6I", held.raw)[1]
        # Python may live in root's private home. Under Landlock it is safe to go on reading it.
        kept = (permitted & DAC_READ_SEARCH or permitted & DAC_OVERRIDE) if self.landlock else 0
        user = FIRST_USER + os.getpid() % USERS
        with contextlib.suppress(OSError):  # In some containers, root is the only user.
            os.setgroups([])
            os.setgid(user)
            os.chown(scratch, user, user)
            libc.prctl(SET_KEEPCAPS, 1, 0, 0, 0)
            os.setuid(user)
        checked(libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)))


def _restrict_calls() -> None:
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)

    def deny(call: str, *conditions: object, error: int = errno.EPERM) -> None:
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, call) != -1:
            rules.add_rule(pyseccomp.ERRNO(error), call, *conditions)

    for call in DENIED:
        deny(call)
    for call, own in {"kill": os.getpid(), "tgkill": os.getpid(), "prlimit64": 0}.items():
        deny(call, pyseccomp.Arg(0, pyseccomp.NE, own))
    for call, commands in DENIED_COMMANDS.items():
        for command in commands:  # The kernel reads only the low half of the argument.
            deny(call, pyseccomp.Arg(1, pyseccomp.MASKED_EQ, 0xFFFFFFFF, command))
    # Before version 3, Landlock lets an open that is not for writing empty the file.
    for call, position in OPEN_FLAGS.items():
        for mode in (os.O_RDONLY, ACCESS_MODES):
            mask, flags = ACCESS_MODES | os.O_TRUNC, mode | os.O_TRUNC
            deny(call, pyseccomp.Arg(position, pyseccomp.MASKED_EQ, mask, flags))
    deny("openat2", error=errno.ENOSYS)  # A filter cannot see its flags. Callers fall back.
    # One of a pair of streams reaches only the other, but a datagram can be sent to any name.
    deny("socketpair", pyseccomp.Arg(0, pyseccomp.NE, socket.AF_UNIX))
    for kind in set(range(SOCKET_TYPES + 1)) - {socket.SOCK_STREAM}:
        deny("socketpair", pyseccomp.Arg(1, pyseccomp.MASKED_EQ, SOCKET_TYPES, kind))
    rules.load()
