"""The pool of forked processes that `grade-class` and `audit` share."""

import os
import signal
import time
from functools import partial

import pytest

from rlgrade.common import processes
from rlgrade.common.errors import CommandError
from rlgrade.common.processes import Fault, in_processes, results_in_order


@pytest.mark.skipif(not processes.CAN_FORK, reason="threads cannot be killed")
def test_killed_process_costs_only_its_own_task():
    def double(number):
        if number == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return 2 * number

    results = dict(in_processes(double, zip("abcde", range(5), strict=True), jobs=2))
    killed = Fault("The process that ran it was killed.")
    assert results == {"a": 0, "b": 2, "c": killed, "d": 6, "e": 8}


def test_tasks_are_taken_only_as_processes_come_free():
    numbers = iter(range(10))
    results = in_processes(abs, ((number, number) for number in numbers), jobs=2)
    next(results)
    results.close()
    assert next(numbers) == 3


@pytest.mark.parametrize("can_fork", {processes.CAN_FORK, False})
def test_results_come_in_order_and_a_fault_is_raised(monkeypatch, can_fork):
    def after(seconds):
        time.sleep(seconds)
        return seconds

    monkeypatch.setattr(processes, "CAN_FORK", can_fork)
    assert list(results_in_order([partial(after, 0.1), partial(after, 0)], 2)) == [0.1, 0]
    with pytest.raises(CommandError, match="ZeroDivisionError"):
        list(results_in_order([lambda: 1 / 0], 2))
