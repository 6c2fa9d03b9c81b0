"""Running tasks in forked processes, for work that threads would not speed up.

A forked process inherits the function that it runs, with the keys and fork servers that it uses.
Only arguments and results are pickled. Where there is no fork, threads do the work.
"""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from rlgrade.common.errors import CommandError
from rlgrade.common.orphans import end_with_parent

Tag = TypeVar("Tag")
Argument = TypeVar("Argument")
Value = TypeVar("Value")

CAN_FORK = sys.platform == "linux"

_function: Callable[[Any], Any]  # What the present pool runs. There is one pool at a time.


@dataclass(frozen=True)
class Fault:
    """Why a task has no result: it raised an error, or its process was killed."""

    message: str

    @classmethod
    def of(cls, error: Exception) -> "Fault":
        if isinstance(error, CommandError):
            return cls(error.message)
        return cls(f"{type(error).__name__}: {error}")


def in_processes(
    function: Callable[[Argument], Value],
    tasks: Iterable[tuple[Tag, Argument]],
    jobs: int,
    retries: int = 1,
) -> Iterator[tuple[Tag, Value | Fault]]:
    """Call `function` on each task's argument, and yield its tag and result as soon as it ends.

    A task is taken from `tasks` only when a process is free, so only `jobs` are in memory. One
    task's fault does not stop the others.
    """
    global _function
    _function = function
    waiting = iter(tasks)
    while batch := list(islice(waiting, jobs)):
        lost = []
        with _executor(len(batch)) as pool:
            running = {_submit(pool, argument): (tag, argument) for tag, argument in batch}
            while running:
                future = next(futures.as_completed(running))
                task = running.pop(future)
                if isinstance(future.exception(), futures.BrokenExecutor):
                    lost.append(task)
                    continue
                if not lost and (following := next(waiting, None)):
                    running[_submit(pool, following[1])] = following
                yield task[0], future.result()
        # One death ends the whole pool. Run alone, only the task that caused it dies again.
        if retries:
            yield from in_processes(function, lost, 1, retries - 1)
        else:
            yield from ((tag, Fault("The process that ran it was killed.")) for tag, _ in lost)


def results_in_order(tasks: Sequence[Callable[[], Value]], jobs: int) -> Iterator[Value]:
    """Run tasks that need not be picklable, and yield their results in order. A fault is raised."""
    numbered = ((number, number) for number in range(len(tasks)))
    ready: dict[int, Value] = {}
    due = 0
    for number, result in in_processes(lambda number: tasks[number](), numbered, jobs):
        if isinstance(result, Fault):
            raise CommandError(result.message)
        ready[number] = result
        while due in ready:
            yield ready.pop(due)
            due += 1


def _executor(jobs: int) -> futures.Executor:
    if CAN_FORK:
        context = multiprocessing.get_context("fork")
        return futures.ProcessPoolExecutor(jobs, context, _start_child, (os.getpid(),))
    return futures.ThreadPoolExecutor(jobs)


def _start_child(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # On Ctrl-C, no traceback from each process.
    gc.freeze()  # Looking through what is inherited finds nothing, and copies its pages.
    end_with_parent()
    if os.getppid() != parent:  # It died before that line.
        os._exit(1)


def _submit(pool: futures.Executor, argument: object) -> futures.Future[Any]:
    try:
        return pool.submit(_attempt, argument)
    except futures.BrokenExecutor as error:
        failed: futures.Future[Any] = futures.Future()
        failed.set_exception(error)
        return failed


def _attempt(argument: object) -> Any:
    try:
        return _function(argument)
    except Exception as error:
        return Fault.of(error)
