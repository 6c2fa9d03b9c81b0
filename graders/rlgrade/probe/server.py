"""The fork server: it loads the libraries once, and never sees a case or a student's code.

A request is one byte with two sockets: the worker's channel, and its lifeline. When the
lifeline's other end closes, even because the grader was killed, the worker's whole process
group is ended and its scratch folder removed.
"""

import contextlib
import importlib
import json
import os
import select
import shutil
import signal
import socket
import sys
import tempfile

from rlgrade.probe.preload import preload


def main() -> None:
    """Fork workers until the grader hangs up."""
    descriptor, preloaded = sys.argv[1:]
    for module in ("rlgrade.probe.landlock", "rlgrade.probe.limits"):
        importlib.import_module(module)
    preload(preloaded)
    control = socket.socket(fileno=int(descriptor))
    base = os.path.realpath(tempfile.mkdtemp(prefix="rlgrade-"))
    os.chmod(base, 0o711)  # A worker that runs as another user may pass through, but not look.
    workers: dict[socket.socket, tuple[int, str]] = {}
    try:
        while True:
            for ready in select.select([control, *workers], [], [])[0]:
                if ready is not control:
                    _end(ready, *workers.pop(ready))
                    continue
                _, descriptors, _, _ = socket.recv_fds(control, 1, 2)
                if not descriptors:
                    return
                channel, lifeline = (socket.socket(fileno=each) for each in descriptors)
                scratch = tempfile.mkdtemp(dir=base)
                pid = os.fork()
                if pid == 0:
                    os.setsid()
                    for other in [control, lifeline, *workers]:
                        other.close()
                    os.dup2(1, 2)  # The server's errors are the grader's to read, but not these.
                    sys.modules["rlgrade.probe.worker"].serve(channel, scratch)
                channel.close()
                workers[lifeline] = pid, scratch
                _tell(lifeline, scratch)
    finally:
        for lifeline, worker in workers.items():
            _end(lifeline, *worker)
        shutil.rmtree(base, ignore_errors=True)
        if sys.exc_info()[0] is None:
            os._exit(0)  # Unloading torch in good order takes a third of a second.


def _end(lifeline: socket.socket, pid: int, scratch: str) -> None:
    for kill in (os.kill, os.killpg):
        with contextlib.suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with contextlib.suppress(RecursionError):  # Folders nested on purpose.
        shutil.rmtree(scratch, ignore_errors=True)
    _tell(lifeline, status)
    lifeline.close()


def _tell(lifeline: socket.socket, message: object) -> None:
    with contextlib.suppress(OSError):
        lifeline.sendall(json.dumps(message).encode() + b"\n")
