"""Starting and ending worker processes. This imports little, so that they can start early."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from typing import IO, NamedTuple

from rlgrade.common.errors import Trouble
from rlgrade.common.interpreter import start_python
from rlgrade.probe.pool import Pool
from rlgrade.probe.process import START_SECONDS, BrokenLibrary, Process, serves, why_not_started
from rlgrade.probe.spawning import EXIT_SECONDS, Spawned
from rlgrade.spec.assignment import Assignment


class Server(NamedTuple):
    """The grader's end of a fork server."""

    control: socket.socket
    errors: IO[bytes]
    process: "subprocess.Popen[bytes]"


class Launcher:
    """Starts workers: by forking on Linux, and elsewhere in new interpreters.

    At home, such an interpreter serves one worker after another. Other people's code never does.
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
        self.pool = Pool(lambda libraries: Spawned(self._preload(libraries), at_home=True))
        self.broken: dict[str, str] = {}  # The error of each large library that does not load.

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.close()
        for control, errors, server in [*self.servers.values(), *self.dead]:
            control.close()
            errors.close()
            try:
                server.wait(0.5)
            except subprocess.TimeoutExpired:  # It is still loading, so it has no workers.
                server.kill()
                server.wait()

    def prepare(self, libraries: frozenset[str] = frozenset(), side_by_side: int = 1) -> None:
        """Start loading these large libraries, while other work goes on, unless that is done.

        Ask for workers `side_by_side` only if they will run for longer than loading takes.
        """
        working = frozenset(name for name in libraries if not self._is_broken(name))
        if self.fork:
            self._server(working)
        elif self.at_home:
            self.pool.prepare(working, side_by_side)

    def _is_broken(self, library: str) -> bool:
        return library in self.broken or library.partition(".")[0] in self.broken

    def _server(self, libraries: frozenset[str]) -> Server:
        with self.lock:
            for loaded, server in self.servers.items():
                if serves(loaded, libraries):
                    return server
            ours, theirs = socket.socketpair()
            errors = tempfile.TemporaryFile()
            with theirs:
                process = start_python(
                    "rlgrade.probe.server",
                    *(theirs.fileno(), self._preload(libraries)),
                    at_home=self.at_home,
                    pass_fds=[theirs.fileno()],
                    stderr=errors,
                    start_new_session=True,
                )
            self.servers[libraries] = Server(ours, errors, process)
            return self.servers[libraries]

    def _preload(self, libraries: frozenset[str]) -> str:
        """Write the argument of `preload.preload`."""
        manifest = self.assignment.manifest
        folder = str(manifest.folder)
        return json.dumps([folder, manifest.given_modules, sorted(libraries), self.modules])

    def start(self, libraries: frozenset[str]) -> Process:
        """Start a worker that has these large libraries loaded, or raise BrokenLibrary."""
        while not (broken := sorted(libraries.intersection(self.broken))):
            try:
                return self._forked(libraries) if self.fork else self._spawned(libraries)
            except BrokenLibrary as error:  # It may be one that only another part needs.
                self.broken[error.library] = error.reason
        raise BrokenLibrary(broken[0], self.broken[broken[0]])

    def _spawned(self, libraries: frozenset[str]) -> Process:
        if self.at_home:
            return self.pool.take(libraries)
        spawned = Spawned(self._preload(libraries), at_home=False)
        spawned.wait_until_loaded()
        return Process(spawned.channel, spawned.scratch, spawned.end)

    def _forked(self, libraries: frozenset[str]) -> Process:
        server = self._server(libraries)
        control, errors, process = server
        (channel, far_channel), (lifeline, far_lifeline) = socket.socketpair(), socket.socketpair()
        lifeline.settimeout(START_SECONDS)
        news = lifeline.makefile("rb")
        try:
            with far_channel, far_lifeline:
                socket.send_fds(control, [b"+"], [far_channel.fileno(), far_lifeline.fileno()])
            scratch = json.loads(news.readline())
        except (OSError, ValueError):
            for each in (news, lifeline, channel):
                each.close()
            self._give_up(server)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(EXIT_SECONDS)
            with self.lock:  # Another thread may be reading the same file.
                raise why_not_started(errors, process.returncode) from None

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
