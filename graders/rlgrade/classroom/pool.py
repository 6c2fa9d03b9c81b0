"""Grades several submissions at once, with only those few in memory."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import TypeVar

from rlgrade.common.errors import CommandError
from rlgrade.result.results import Report
from rlgrade.submission.reading import Submission

Key = TypeVar("Key")
Grade = Callable[[Submission], Report]

_grade: Grade  # Forked processes inherit it, and the grader's fork servers with it.


def grade_all(
    grade: Grade, tasks: Iterable[tuple[Key, Submission]], jobs: int, retries: int = 1
) -> Iterator[tuple[Key, Report | str]]:
    """Yield each task's report as it is ready, or the grader's fault in words."""
    global _grade
    _grade = grade
    waiting = iter(tasks)
    while batch := list(islice(waiting, jobs)):
        lost = []
        with _executor(len(batch)) as pool:
            running = {_submit(pool, task[1]): task for task in batch}
            while running:
                future = next(futures.as_completed(running))
                task = running.pop(future)
                if isinstance(future.exception(), BrokenProcessPool):
                    lost.append(task)
                    continue
                if not lost:
                    running |= {_submit(pool, each[1]): each for each in islice(waiting, 1)}
                yield task[0], future.result()
        # One death ends the whole pool. Alone, only the submission that caused it dies again.
        if retries:
            yield from grade_all(grade, lost, 1, retries - 1)
        else:
            yield from ((key, "The process that graded it was killed.") for key, _ in lost)


def _executor(jobs: int) -> futures.Executor:
    if sys.platform == "linux":
        context = multiprocessing.get_context("fork")
        return futures.ProcessPoolExecutor(jobs, context, _die_with, (os.getpid(),))
    return futures.ThreadPoolExecutor(jobs)


def _die_with(parent: int) -> None:
    from rlgrade.probe.limits import end_with_parent

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # On Ctrl-C, no traceback from each process.
    end_with_parent()
    if os.getppid() != parent:  # It died before that line.
        os._exit(1)


def _submit(pool: futures.Executor, submission: Submission) -> futures.Future[Report | str]:
    try:
        return pool.submit(_attempt, submission)
    except BrokenProcessPool as error:
        failed: futures.Future[Report | str] = futures.Future()
        failed.set_exception(error)
        return failed


def _attempt(submission: Submission) -> Report | str:
    try:
        return _grade(submission)
    except Exception as error:  # A bug of the grader's must not stop the rest of the class.
        return fault_in_words(error)


def fault_in_words(error: Exception) -> str:
    return error.message if isinstance(error, CommandError) else f"{type(error).__name__}: {error}"
