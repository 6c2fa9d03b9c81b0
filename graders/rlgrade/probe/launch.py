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
from typing import IO, Any, NamedTuple

from rlgrade.common.errors import Trouble
from rlgrade.common.locations import PACKAGE

START_SECONDS = 300  # A first import of torch from a slow disk.
# What Python needs in order to find its libraries. Nothing else of the user's is passed on.
KEPT = """PATH HOME TMPDIR TEMP TMP SYSTEMROOT APPDATA USERPROFILE LD_LIBRARY_PATH PYTHONPATH
PYTHONHOME PYTHONUSERBASE PYTHONPYCACHEPREFIX OPENBLAS_CORETYPE""".split()
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
FIXED = {
    **ONE_THREAD,
    "PYTHONHASHSEED": "0",  # So that grades repeat, whatever order a set is walked in.
    "PYTHONBREAKPOINT": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    "CUDA_VISIBLE_DEVICES": "",
    "USER": "student",
}


def python(module: str, *args: object, **options: Any) -> "subprocess.Popen[bytes]":
    """Run a module's `main` in a new interpreter, where no student's file can shadow an import."""
    boot = f"import sys; sys.path[0] = {str(PACKAGE.parent)!r}; import rlgrade; del sys.path[0]"
    command = [sys.executable, "-c", f"{boot}; from {module} import main; main()"]
    env = {key: os.environ[key] for key in KEPT if key in os.environ} | FIXED
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, **options}
    return subprocess.Popen([*command, *map(str, args)], env=env, **options)


def cores() -> int:
    """Count the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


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

    def __init__(self, modules: Sequence[str] = ()) -> None:
        self.modules = modules
        self.fork = sys.platform == "linux" and os.environ.get("RLGRADE_FORK") != "0"
        self.servers: dict[bool, Server] = {}  # By whether they have loaded torch.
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

    def prepare(self, library: str) -> None:
        """Start loading a library, so that other work can go on meanwhile."""
        if self.fork:
            self._server(library)

    def _server(self, library: str) -> Server:
        with self.lock:
            if (library != "numpy") not in self.servers:
                ours, theirs = socket.socketpair()
                errors = tempfile.TemporaryFile()
                with theirs:
                    server = python(
                        "rlgrade.probe.server",
                        *(theirs.fileno(), library, *self.modules),
                        pass_fds=[theirs.fileno()],
                        stderr=errors,
                        start_new_session=True,
                    )
                self.servers[library != "numpy"] = Server(ours, errors, server)
            return self.servers[library != "numpy"]

    def start(self, library: str) -> Process:
        """Start a worker that has the library loaded."""
        return self._forked(library) if self.fork else _spawned(library)

    def _forked(self, library: str) -> Process:
        server = self._server(library)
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


def _spawned(library: str) -> Process:
    import psutil

    scratch = os.path.realpath(tempfile.mkdtemp(prefix="rlgrade-"))
    token = os.urandom(16).hex()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(START_SECONDS)
        arguments = listener.getsockname()[1], token, scratch, library
        child = python("rlgrade.probe.worker", *arguments, stderr=subprocess.DEVNULL)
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
