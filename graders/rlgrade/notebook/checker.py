"""The checker process. It outlasts each check, so that the libraries stay loaded.

The kernel's state cannot reach it: it gets only the text of the cells.
"""

import contextlib
import gc
import json
import os
import queue
import sys
import threading
import traceback
from typing import IO

import click
import psutil

from rlgrade.common.locations import BUNDLE
from rlgrade.key.opening import open_assignment
from rlgrade.notebook.connection import Reply
from rlgrade.probe.launch import Launcher
from rlgrade.submission.imports import large_libraries


def main() -> None:
    """Answer requests in a thread, until the kernel hangs up, which it may do during one."""
    requests, replies = _take_over(0, "rb"), _take_over(1, "wb")
    waiting: queue.Queue[bytes] = queue.Queue()
    with Launcher(open_assignment(BUNDLE), at_home=True) as launcher:
        threading.Thread(target=_serve, args=(launcher, waiting, replies), daemon=True).start()
        for line in requests:
            waiting.put(line)
    _end()


def _take_over(descriptor: int, mode: str) -> IO[bytes]:
    """Move a standard stream out of the reach of libraries and of workers."""
    stream = open(os.dup(descriptor), mode)
    with open(os.devnull, mode) as nothing:
        os.dup2(nothing.fileno(), descriptor)
    return stream


def _serve(launcher: Launcher, waiting: "queue.Queue[bytes]", replies: IO[bytes]) -> None:
    try:
        gc.disable()  # Collecting can wait until a reply is sent, and skip the earlier cells.
        _prepare(launcher)
        # This imports NumPy, which the launcher's processes are now doing too.
        from rlgrade.notebook.commands import Commands

        commands = Commands(launcher)
        while True:
            try:
                for reply in commands.run(**json.loads(waiting.get())):
                    _send(reply, replies)
            except click.ClickException as error:
                _send({"error": error.format_message()}, replies)
            _prepare(launcher)
            gc.collect(0)
    except BaseException:
        traceback.print_exc()
        print("This is a fault of the checker, not of your code.", file=sys.stderr, flush=True)
        _end()


def _send(reply: Reply, replies: IO[bytes]) -> None:
    replies.write(json.dumps(reply).encode() + b"\n")
    replies.flush()


def _prepare(launcher: Launcher) -> None:
    launcher.prepare()
    launcher.prepare(large_libraries(launcher.assignment))


def _end() -> None:
    """End at once, with any worker that is still in the middle of a call."""
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            process.kill()
    os._exit(0)
