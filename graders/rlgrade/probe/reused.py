"""A process that is one worker after another, for its user's own code alone."""

import _thread
import contextlib
import contextvars
import gc
import os
import pickle
import shutil
import signal
import socket
import sys
import time
import traceback
from pathlib import Path
from typing import NoReturn

from rlgrade.probe.preload import preload
from rlgrade.probe.spawned import connect
from rlgrade.probe.spawning import EXIT_SECONDS, READY, kill_descendants


def main() -> None:
    """Serve workers until the grader hangs up, or until one may have left a trace."""
    port, token, scratch, preloaded = sys.argv[1:]
    try:
        sock, lifeline = connect(port, token), connect(port, token)
    except ConnectionError:
        _leave(scratch)
    # Unlike one of `threading`'s, this thread is not among those that a student's code can list.
    _thread.start_new_thread(_attend, (lifeline, sock, scratch, _thread.get_ident()))
    assignments_modules = preload(preloaded)
    os.dup2(1, 2)  # The errors so far are the grader's to read, but not those to come.
    try:
        _serve_many(sock, scratch, assignments_modules)
    except (EOFError, ConnectionError):  # The grader has gone, so the other thread is clearing up.
        time.sleep(EXIT_SECONDS)
    finally:
        os._exit(0)


def _serve_many(sock: socket.socket, scratch: str, assignments_modules: list[str]) -> None:
    from rlgrade.probe import worker  # Only now, since `preload` imports NumPy faster.
    from rlgrade.probe.baseline import Baseline

    channel = worker.Channel(sock)
    sock.sendall(READY)
    setup = pickle.load(channel.requests)
    with channel.reporting_faults():
        worker.confine(scratch, setup)
    # Each worker imports these anew, so that it does not matter what the last one did to them.
    for name in assignments_modules:
        _forget(name)
    baseline = Baseline(setup.libraries, setup.given_modules)
    while True:
        if sys.platform == "linux":
            from rlgrade.probe import limits

            limits.cap(setup.memory_mb, for_good=False)
        with channel.reporting_faults():
            worker.import_modules([*assignments_modules, *setup.modules])
        with baseline.watching():
            # NumPy and `decimal` keep their options in the context.
            contextvars.copy_context().run(worker.answer_requests, channel, scratch, setup)
        if os.getpid() != channel.pid:
            os._exit(0)
        if not baseline.restore():
            return
        _empty(scratch)
        gc.freeze()  # Later collections need not look through the libraries that came meanwhile.
        sock.sendall(READY)
        setup = pickle.load(channel.requests)


def _forget(name: str) -> None:
    del sys.modules[name]
    package, _, child = name.rpartition(".")
    if package in sys.modules:
        vars(sys.modules[package]).pop(child, None)


def _empty(folder: str) -> None:
    """Raise OSError if something cannot be removed, such as a file that is open on Windows."""
    for path in Path(folder).iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def _attend(lifeline: socket.socket, sock: socket.socket, scratch: str, main_thread: int) -> None:
    """Write the stack when the grader asks. End this process if the grader has gone."""
    with contextlib.suppress(ConnectionError):
        while lifeline.recv(1):
            frames = traceback.walk_stack(sys._current_frames()[main_thread])
            lines = [  # As `faulthandler` writes them.
                f'File "{frame.f_code.co_filename}", line {line} in {frame.f_code.co_name}\n'
                for frame, line in frames
            ]
            sock.sendall("".join(lines).encode(errors="replace"))
    _leave(scratch)


def _leave(scratch: str) -> NoReturn:
    """Leave no file and no process behind, since the grader may have been killed."""
    try:
        if sys.platform == "win32":
            kill_descendants(os.getpid())
        with contextlib.suppress(OSError):
            os.chdir(os.path.dirname(scratch))  # Windows does not remove a folder that is in use.
        shutil.rmtree(scratch, ignore_errors=True)
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
    finally:
        os._exit(0)
