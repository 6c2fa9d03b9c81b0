"""The process that runs a student's code: it takes pickled requests, and replies in JSON lines."""

import contextlib
import faulthandler
import importlib
import io
import os
import pickle
import signal
import socket
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

from rlgrade.common.orphans import end_with_parent
from rlgrade.probe import pulse, rules, signals
from rlgrade.probe.calls import Folder
from rlgrade.probe.loader import Importer, Watcher
from rlgrade.probe.setup import Setup
from rlgrade.probe.wire import encode
from rlgrade.spec import mount
from rlgrade.spec.check import parts_of
from rlgrade.spec.failure import Failure

SHOWN_BYTES = 1500  # Of what one request prints.


class Channel:
    """The worker's end of its socket."""

    def __init__(self, sock: socket.socket) -> None:
        self.sock = sock
        self.requests = sock.makefile("rb")
        self.lock = threading.RLock()
        self.pid = os.getpid()
        self.printer = Printer(self)

    def send(self, **message: Any) -> None:
        if os.getpid() == self.pid:  # Not from a process that the student's code forked.
            with self.lock:
                self.sock.sendall(encode(message) + b"\n")

    @contextlib.contextmanager
    def reporting_faults(self) -> Iterator[None]:
        """Tell the grader of an error of its own, before any student's code has run."""
        try:
            yield
        except Exception:
            self.send(fault=traceback.format_exc())
            raise


class Printer(io.RawIOBase):
    """Sends the start of what is printed at once, so that a crash cannot lose it."""

    name = "<stdout>"

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.written = self.reported = 0

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Stay open for the next request."""

    def write(self, data: Any) -> int:
        before = self.written
        self.written += len(data)
        if before < SHOWN_BYTES or self.written > 1.1 * self.reported:
            self.reported = self.written
            shown = bytes(data[: max(0, SHOWN_BYTES - before)]).decode(errors="replace")
            self.channel.send(printed=shown, total=self.written)
        return len(data)


def serve(sock: socket.socket, scratch: str) -> NoReturn:
    """Be the one worker of this process, until the grader hangs up."""
    channel = Channel(sock)
    try:
        with channel.reporting_faults():
            setup = pickle.load(channel.requests)
            import_modules(setup.modules)  # Once confined, the grader's own files cannot be read.
            if sys.platform == "linux":
                from rlgrade.probe import limits

                limits.cap(setup.memory_mb)
            confine(scratch, setup)
            if sys.platform == "linux":
                end_with_parent()  # Only now, since taking on another user undoes it.
        answer_requests(channel, scratch, setup)
    finally:
        os._exit(0)


def import_modules(modules: Iterable[str]) -> None:
    """Import these, and let no more of the assignment be imported."""
    for module in modules:
        importlib.import_module(module)
    mount.seal()


def confine(scratch: str, setup: Setup) -> None:
    """Move into the scratch folder and take on the rules, for the rest of this process's life."""
    os.chdir(scratch)
    tempfile.tempdir = scratch
    os.environ.update(dict.fromkeys(["HOME", "TMPDIR", "TEMP", "TMP"], scratch))
    sys.dont_write_bytecode = True
    del sys.argv[1:]
    signals.exit_in_place_of_signals()
    if sys.platform == "linux":
        from rlgrade.probe import landlock

        if setup.walls:
            setup.walls.enter(scratch)
        elif setup.reach:
            landlock.restrict_writing(scratch)
    if setup.reach:
        rules.enforce(scratch, setup.reach)


def answer_requests(channel: Channel, scratch: str, setup: Setup) -> None:
    """Unpack the submission, and answer until the grader sends None."""
    with channel.reporting_faults():
        folder = _unpack(channel, scratch, setup)
    if sys.platform != "win32":  # These write the stack of a crash or a hang to the socket.
        faulthandler.enable(channel.sock.fileno(), all_threads=False)
        faulthandler.register(signal.SIGUSR1, channel.sock.fileno(), all_threads=False)
    stream = io.TextIOWrapper(channel.printer, "utf-8", "backslashreplace", write_through=True)
    sys.stdout = sys.stderr = stream
    pulse.listeners.append(lambda: channel.send(pulse=True))
    channel.send(answer=os.getpid())
    while os.getpid() == channel.pid and (request := pickle.load(channel.requests)):
        _answer(channel, folder, *request)


def _answer(channel: Channel, folder: Folder, method: str, calls: list[tuple[Any, ...]]) -> None:
    """Reply to each call as it returns, up to the first that fails."""
    for args in calls:
        channel.printer.written = channel.printer.reported = 0
        try:
            answer = getattr(folder, method)(*args)
            channel.send(answer=None if method == "load" else answer)
        except Failure as failure:
            channel.send(failure=vars(failure))
            return
        if os.getpid() != channel.pid:  # This is a process that the student's code forked.
            return


def _unpack(channel: Channel, scratch: str, setup: Setup) -> Folder:
    """Write a private copy of the submission, and make it importable."""
    for name, content in (setup.files | setup.given).items():
        if parent := os.path.dirname(name):
            os.makedirs(parent, exist_ok=True)
        with open(name, "wb") as file:
            file.write(content)
    for module in setup.given_modules:  # So that it finds the data files beside it.
        sys.modules[module].__file__ = os.path.join(scratch, f"{module}.py")
    importable = setup.libraries.union(setup.given_modules)
    folder = Folder(scratch, setup.files, parts_of(setup.names), importable)
    watcher = Watcher(
        running=lambda place: channel.send(running=place),
        failed=lambda place, error: channel.send(failed=place, why=vars(folder.explain(error))),
        left_out=lambda path, lines: channel.send(notebook=path, lines=lines),
    )
    Importer(
        scratch, setup.files, setup.names, importable, setup.skipped, watcher, setup.compiled
    ).install()
    return folder
