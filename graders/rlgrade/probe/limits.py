"""Caps on a Linux worker's memory, files and processes."""

import contextlib
import os
import resource
from pathlib import Path

FILE_MB = 32
EXTRA_PROCESSES = 64


def cap(memory_mb: float, for_good: bool = True) -> None:
    """Allow this process that much more memory than it has now.

    Unless it is `for_good`, a later call may allow more.
    """
    data_pages = int(Path("/proc/self/statm").read_bytes().split()[5])
    # The kernel counts all of a user's threads, and no user has more than the whole system.
    threads = int(Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[2])
    for which, limit in {
        resource.RLIMIT_DATA: data_pages * os.sysconf("SC_PAGE_SIZE") + int(memory_mb * 2**20),
        resource.RLIMIT_FSIZE: FILE_MB * 2**20,
        resource.RLIMIT_NPROC: threads + EXTRA_PROCESSES,
        resource.RLIMIT_CORE: 0,
    }.items():
        with contextlib.suppress(ValueError):  # The system's own limit is already lower.
            hard = limit if for_good else resource.getrlimit(which)[1]
            resource.setrlimit(which, (limit, hard))
    with contextlib.suppress(OSError):  # If the machine runs out, this process goes first.
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
