"""Starting and ending worker processes. This imports little, so that they can start early."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO, NamedTuple

from rlgrade.common.errors import Trouble
from rlgrade.common.interpreter import start_python
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.imports import OPTIMIZERS

START_SECONDS = 300  # A first import of torch from a slow disk.


@dataclass(frozen=True)
class Process:
    """A worker that has just started."""

    channel: socket.socket
    scratch: str
    end: Callable[[bool], int | None]  # Ends it. If asked to wait, returns its exit code.


class Server(NamedTuple):
    """The grader's end of a fork server."""

    control: socket.socket
    errors: IO[bytes]
    process: "subprocess.Popen[bytes]"


class Launcher:
    """Starts workers: by forking on Linux, and elsewhere each in a new interpreter.

    RLGRADE_FORK=0 takes the second way on Linux too, so that it can be tested there.
    Threads may share one, and so may processes that were forked after `prepare`.
    """

    def __init__(
        self, assignment: Assignment, modules: Sequence[str] = (), at_home: bool = False
    ) -> None:
        self.assignment = assignment
        self.at_home = at_home  # Whether all the code that it runs is the user's own.
        self.modules = [*assignment.outline.probe_modules, *modules]
        self.fork = sys.platform == "linux" and os.environ.get("RLGRADE_FORK") != "0"
        self.servers: dict[frozenset[str], Server] = {}  # By the large libraries in each.
        self.dead: list[Server] = []
        self.lock = threading.Lock()

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *_: object) -> None:
        for control, errors, server in [*self.servers.values(), *self.dead]:
            control.close()
            errors.close()
            try:
                server.wait(0.5)
            except subprocess.TimeoutExpired:  # It is still loading, so it has no workers.
                server.kill()
                server.wait()

    def prepare(self, libraries: frozenset[str] = frozenset()) -> None:
        """Start loading a server with these large libraries, while other work goes on."""
        if self.fork:
            self._server(libraries)

    def _server(self, libraries: frozenset[str]) -> Server:
        """Find a server that has the libraries. Workers that need none keep to a small one."""
        with self.lock:
            for loaded, server in self.servers.items():
                if libraries - {OPTIMIZERS} <= loaded and bool(libraries) == bool(loaded):
                    return server
            ours, theirs = socket.socketpair()
            errors = tempfile.TemporaryFile()
            with theirs:
                process = start_python(
                    "rlgrade.probe.server",
                    *(theirs.fileno(), self._preload(libraries)),
                    pass_fds=[theirs.fileno()],
                    stderr=errors,
                    start_new_session=True,
                )
            self.servers[libraries] = Server(ours, errors, process)
            return self.servers[libraries]

    def _preload(self, libraries: frozenset[str]) -> str:
        """Write the argument of `preload.preload`."""
        manifest = self.assignment.manifest
        modules = [*sorted(libraries), *self.modules]
        return json.dumps([str(manifest.folder), manifest.given_modules, modules])

    def start(self, libraries: frozenset[str]) -> Process:
        """Start a worker that has these large libraries loaded."""
        return self._forked(libraries) if self.fork else _spawned(self._preload(libraries))

    def _forked(self, libraries: frozenset[str]) -> Process:
        server = self._server(libraries)
        control, errors, _ = server
        (channel, far_channel), (lifeline, far_lifeline) = socket.socketpair(), socket.socketpair()
        lifeline.settimeout(START_SECONDS)
        news = lifeline.makefile("rb")
        try:
            with far_channel, far_lifeline:
                socket.send_fds(control, [b"+"], [far_channel.fileno(), far_lifeline.fileno()])
            scratch = json.loads(news.readline())
        except (OSError, ValueError):
            errors.seek(0)
            reason = errors.read().decode(errors="replace")[-1000:]
            self._give_up(server)
            raise Trouble(f"The grader could not start a worker.\n{reason}".strip()) from None

        def end(wait: bool) -> int | None:
            with channel, lifeline, news:
                try:
                    lifeline.shutdown(socket.SHUT_WR)
                    return json.loads(news.readline()) if wait else None
                except (OSError, ValueError):
                    self._give_up(server)
                    raise Trouble("The grader's fork server has died.") from None

        return Process(channel, scratch, end)

    def _give_up(self, server: Server) -> None:
        """Have the next worker come from a new server."""
        with self.lock:
            self.servers = {kind: each for kind, each in self.servers.items() if each != server}
            self.dead.append(server)


def _spawned(preload: str) -> Process:
    import psutil

    scratch = os.path.realpath(tempfile.mkdtemp(prefix="rlgrade-"))
    token = os.urandom(16).hex()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(START_SECONDS)
        arguments = listener.getsockname()[1], token, scratch, preload
        child = start_python("rlgrade.probe.worker", *arguments, stderr=subprocess.DEVNULL)
        channel, _ = listener.accept()
    channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def end(wait: bool) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(0.2 if wait else 0)
        with contextlib.suppress(psutil.Error):
            for process in psutil.Process(child.pid).children(recursive=True):
                process.kill()
        child.kill()
        channel.close()
        status = child.wait()
        shutil.rmtree(scratch, ignore_errors=True)
        return status

    if channel.recv(len(token)) != token.encode():
        end(False)
        raise Trouble("Another program connected in place of the grader's worker.")
    return Process(channel, scratch, end)
