"""Timing a command, and finding the peak memory of all its processes together."""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

RLGRADE = [sys.executable, "-m", "rlgrade"]
Command = list[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float  # Of the command and all that it started.
    megabytes: float = 0.0


# What was run, its cost, the floor that it is held against, and the goal for that ratio.
Row = tuple[str, Cost, str, float | None]


def once(command: Command, cwd: Path | None = None, memory: bool = False, **env: str) -> Cost:
    """Run a command. Watching its memory slows it, so that is for a run of its own."""
    started, before, peak = time.perf_counter(), os.times(), 0.0
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=cwd, env=os.environ | env, stdout=quiet, stderr=quiet
    ) as child:
        while memory and child.poll() is None:
            peak = max(peak, tree_megabytes(child.pid))
            time.sleep(0.02)
    if child.returncode not in (0, 1):
        raise SystemExit(f"{command} exited with {child.returncode}")
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return Cost(time.perf_counter() - started, cpu, peak)


def typical(command: Command, runs: int, cwd: Path | None = None) -> Cost:
    """Warm the caches, take the memory from one run, and the median time of `runs` more."""
    once(command, cwd)
    peak = once(command, cwd, memory=True).megabytes
    costs = [once(command, cwd) for _ in range(runs)]
    return Cost(
        statistics.median(c.seconds for c in costs), statistics.median(c.cpu for c in costs), peak
    )


def tree_megabytes(pid: int) -> float:
    """Add up proportional set sizes, which count a page that processes share only once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / 2**20
