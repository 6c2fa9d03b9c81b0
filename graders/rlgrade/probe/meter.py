"""Measuring what a worker uses while the grader waits for it."""

import contextlib
import sys
import time

import psutil

# Readings are a tenth of a second apart. A longer gap is the grader's own pause, or its wait for
# a core, and counts for no more than this.
LONGEST_STEP = 0.25
LIBRARIES_MB = 1000  # What torch may hold before a student's code has done anything.
HELD_UP = (psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED)
# Other systems call a sleeping process a running one, so there a wait for a core counts as sleep.
RUNNING_MAY_BE_ASLEEP = sys.platform != "linux"
READINGS_PER_SEARCH = 5  # Finding a worker's children means reading every process of the system.


class Meter:
    """Counts a worker's CPU time and sleep, but not a pause, nor its wait for a core or a disk."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.read_at = time.monotonic()
        self.readings = 0
        self.cpu: float | None = None
        self.used = 0.0  # The worker's own seconds since the reading before.
        self.extra_mb = 0.0
        self.dead = False

    def read(self) -> None:
        """Bring `used`, `extra_mb` and `dead` up to date."""
        now = time.monotonic()
        passed, self.read_at = min(now - self.read_at, LONGEST_STEP), now
        self.readings += 1
        try:
            process = psutil.Process(self.pid)
            status, cpu = process.status(), sum(process.cpu_times()[:2])
            self.extra_mb = self._resident(process) / 2**20 - LIBRARIES_MB
        except psutil.NoSuchProcess:
            self.dead, self.used = True, 0.0
            return
        except psutil.AccessDenied:  # The clock is then all that there is.
            status, cpu = psutil.STATUS_SLEEPING, 0.0
        computed = 0.0 if self.cpu is None else min(cpu - self.cpu, LONGEST_STEP)
        is_running = status == psutil.STATUS_RUNNING and not RUNNING_MAY_BE_ASLEEP
        self.used = computed if is_running or status in HELD_UP else passed
        self.cpu = cpu
        self.dead = status == psutil.STATUS_ZOMBIE

    def _resident(self, process: psutil.Process) -> int:
        resident = process.memory_info().rss
        if self.readings % READINGS_PER_SEARCH == 0:
            for child in process.children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    resident += child.memory_info().rss
        return resident
