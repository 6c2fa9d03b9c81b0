"""Running the audit's tasks on all cores, behind a progress bar."""

import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

import click

from rlgrade.common.parallel import cores
from rlgrade.common.processes import CAN_FORK, results_in_order

Value = TypeVar("Value")


def run_tasks(label: str, tasks: Sequence[Callable[[], Value]]) -> list[Value]:
    # Making cases seeds the global generators, so threads must not do it side by side.
    results = results_in_order(tasks, cores() if CAN_FORK else 1)
    with click.progressbar(results, length=len(tasks), label=label, file=sys.stderr) as bar:
        return list(bar)
