"""Running the audit's tasks on all cores."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from typing import Any

import click

from rlgrade.common.parallel import cores

Tasks = list[Callable[[], Any]]
_tasks: Tasks = []  # Forked processes inherit these, with the keys and the fork servers.


def in_parallel(label: str, tasks: Tasks) -> list[Any]:
    """Run tasks on all cores. Judging is much of the work, so this takes processes."""
    _tasks[:] = tasks
    with click.progressbar(length=len(tasks), label=label, file=sys.stderr) as bar:
        results = []
        for result in _results(len(tasks)):
            results.append(result)
            bar.update(1)
    return results


def _results(count: int) -> Iterator[Any]:
    if sys.platform != "linux":
        yield from map(_run, range(count))
        return
    with multiprocessing.get_context("fork").Pool(cores()) as pool:
        yield from pool.imap(_run, range(count))


def _run(number: int) -> Any:
    return _tasks[number]()
