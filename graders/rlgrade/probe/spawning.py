"""The grader's end of a worker that is a new interpreter, where forking is not safe."""

import contextlib
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time

from rlgrade.common.errors import Trouble
from rlgrade.common.interpreter import start_python
from rlgrade.probe.process import START_SECONDS, why_not_started

READY = b"\0ready\n"  # From a process that waits for a Setup.
POLL_SECONDS = 0.1  # On Windows, Ctrl-C takes effect only between waits.
RESET_SECONDS = 5  # A reset takes a hundredth of this, unless a `__del__` hangs.
EXIT_SECONDS = 2  # From a process's hanging up to its end.


class Spawned:
    """A process that begins to load at once. At home, it serves one worker after another."""

    def __init__(self, preload: str, at_home: bool) -> None:
        self.at_home = at_home
        self.scratch = os.path.realpath(tempfile.mkdtemp(prefix="rlgrade-"))
        self.errors = tempfile.TemporaryFile()
        self.token = os.urandom(16).hex()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.settimeout(POLL_SECONDS)
        self.sockets: list[socket.socket] = []  # The channel and, at home, the lifeline.
        self.is_ready = self.was_used = self.has_ended = False
        self.ending = threading.Lock()
        # One that is kept must outlive a Ctrl-C, which in a notebook stops only the cell.
        self.child = start_python(
            "rlgrade.probe.reused" if at_home else "rlgrade.probe.spawned",
            *(self.listener.getsockname()[1], self.token, self.scratch, preload),
            at_home=at_home,
            stderr=self.errors,
            start_new_session=at_home,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) if at_home else 0,
        )

    @property
    def channel(self) -> socket.socket:
        return self.sockets[0]

    def wait_until_loaded(self) -> None:
        """Wait for a new process. If it fails, end it and raise the reason."""
        try:
            deadline = time.monotonic() + START_SECONDS
            if not (self._connects(deadline) and self._gets_ready(deadline)):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.child.wait(EXIT_SECONDS)
                raise why_not_started(self.errors, self.child.poll())
        except Exception:
            self.end()
            raise

    def reset(self) -> None:
        """Tell the process that its worker is done. It cleans up while the grader goes on."""
        self.is_ready, self.was_used = False, True
        with contextlib.suppress(OSError):
            self.channel.sendall(pickle.dumps(None))

    def is_clean(self) -> bool:
        """Wait for the reset. A process that cannot be sure of it exits instead."""
        return self._gets_ready(time.monotonic() + RESET_SECONDS) and self.child.poll() is None

    def ask_for_stack(self) -> None:
        self.sockets[1].sendall(b"?")

    def _connects(self, deadline: float) -> bool:
        while len(self.sockets) < (2 if self.at_home else 1):
            if self.child.poll() is not None or time.monotonic() > deadline:
                return False
            with contextlib.suppress(TimeoutError):
                sock, _ = self.listener.accept()
                self.sockets.append(sock)
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                sock.settimeout(RESET_SECONDS)
                if not self._sends_token(sock):
                    raise Trouble("Another program connected in place of the grader's worker.")
        self.listener.close()
        return True

    def _sends_token(self, sock: socket.socket) -> bool:
        try:
            return sock.recv(len(self.token)) == self.token.encode()
        except OSError:
            return False

    def _gets_ready(self, deadline: float) -> bool:
        """Read up to READY, past whatever the last worker printed as it was cleared away."""
        last = b""
        while not self.is_ready and time.monotonic() < deadline:
            try:
                self.channel.settimeout(POLL_SECONDS)
                data = self.channel.recv(2**16)
            except TimeoutError:
                continue
            except OSError:
                break
            if not data:
                break
            last = (last + data)[-len(READY) :]
            self.is_ready = last == READY
        return self.is_ready

    def end(self, wait: bool = False) -> int | None:
        """End the process and all that it started. If asked to, first let it end by itself."""
        with self.ending:
            if not self.has_ended:
                self.has_ended = True
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.child.wait(EXIT_SECONDS if wait else 0)
                self._kill()
                self.errors.close()
                for sock in [*self.sockets, self.listener]:
                    sock.close()
                shutil.rmtree(self.scratch, ignore_errors=True)
        return self.child.returncode

    def _kill(self) -> None:
        if self.at_home and sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.child.pid, signal.SIGKILL)
        elif self.child.returncode is None:
            # In a virtual environment on Windows, Python itself is one of these.
            kill_descendants(self.child.pid)
        self.child.kill()
        self.child.wait()


def kill_descendants(pid: int) -> None:
    """Kill all that a process has started."""
    import psutil

    with contextlib.suppress(psutil.Error):
        descendants = psutil.Process(pid).children(recursive=True)
        for each in descendants:
            with contextlib.suppress(psutil.Error):
                each.kill()
        if sys.platform == "win32":  # Their files cannot be removed until they have gone.
            psutil.wait_procs(descendants, EXIT_SECONDS)
