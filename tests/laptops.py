"""Checking at home, in this process, on the path that Windows and macOS take."""

import contextlib
import os
from unittest import mock

from in_process import InProcess
from rlgrade.probe.launch import Launcher


@contextlib.contextmanager
def at_home(assignment_folder, fork=False):
    with InProcess(assignment_folder) as checker:
        with mock.patch.dict(os.environ, RLGRADE_FORK=str(int(fork))):
            checker.launcher = Launcher(checker.assignment, at_home=True)
        yield checker


def pids(checker):
    """List the processes that a checker keeps."""
    return [member.spawned.child.pid for member in checker.launcher.pool.members]
