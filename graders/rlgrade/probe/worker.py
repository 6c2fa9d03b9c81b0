"""The process that runs a student's code: it takes pickled requests, and replies in JSON lines."""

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
from pathlib import Path
from typing import Any, NoReturn

from rlgrade.probe import pulse, rules, signals
from rlgrade.probe.calls import Folder
from rlgrade.probe.loader import Importer, Watcher
from rlgrade.probe.preload import preload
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
        self.lock = threading.RLock()
        self.pid = os.getpid()

    def send(self, **message: Any) -> None:
        if os.getpid() == self.pid:  # Not from a process that the student's code forked.
            with self.lock:
                self.sock.sendall(encode(message) + b"\n")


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
    """Answer requests until the grader hangs up."""
    channel, requests = Channel(sock), sock.makefile("rb")
    try:
        try:
            folder = _settle_in(channel, scratch, pickle.load(requests))
        except Exception:
            channel.send(fault=traceback.format_exc())
            raise
        if sys.platform != "win32":  # These write the stack of a crash or a hang to the socket.
            faulthandler.enable(sock.fileno(), all_threads=False)
            faulthandler.register(signal.SIGUSR1, sock.fileno(), all_threads=False)
        printer = Printer(channel)
        stream = io.TextIOWrapper(printer, "utf-8", "backslashreplace", write_through=True)
        sys.stdout = sys.stderr = stream
        pulse.listeners.append(lambda: channel.send(pulse=True))
        channel.send(answer=os.getpid())
        while os.getpid() == channel.pid:
            method, args = pickle.load(requests)
            printer.written = printer.reported = 0
            try:
                answer = getattr(folder, method)(*args)
                channel.send(answer=None if method == "load" else answer)
            except Failure as failure:
                channel.send(failure=vars(failure))
    finally:
        os._exit(0)


def _settle_in(channel: Channel, scratch: str, setup: Setup) -> Folder:
    """Take on the limits, and unpack a private copy of the submission."""
    for module in setup.modules:  # Once confined, the grader's own files cannot be read.
        importlib.import_module(module)
    mount.seal()
    os.chdir(scratch)
    tempfile.tempdir = scratch
    os.environ.update(dict.fromkeys(["HOME", "TMPDIR", "TEMP", "TMP"], scratch))
    sys.dont_write_bytecode = True
    del sys.argv[1:]
    signals.exit_in_place_of_signals()
    if sys.platform == "linux":
        from rlgrade.common.orphans import end_with_parent
        from rlgrade.probe import landlock, limits

        limits.cap(setup.memory_mb)
        if setup.walls:
            setup.walls.enter(scratch)
        elif setup.reach:
            landlock.restrict_writing(scratch)
        end_with_parent()  # Only now, since taking on another user undoes it.
    for name, content in (setup.files | setup.given).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    given_modules = [name.removesuffix(".py") for name in setup.given if name.endswith(".py")]
    for module in given_modules:  # So that it finds the data files beside it.
        sys.modules[module].__file__ = os.path.join(scratch, f"{module}.py")
    if setup.reach:
        rules.enforce(scratch, setup.reach)
    importable = setup.libraries.union(given_modules)
    folder = Folder(scratch, setup.files, parts_of(setup.names), importable)
    watcher = Watcher(
        running=lambda place: channel.send(running=place),
        failed=lambda place, error: channel.send(failed=place, why=vars(folder.explain(error))),
        left_out=lambda path, lines: channel.send(notebook=path, lines=lines),
    )
    Importer(scratch, setup.files, setup.names, importable, setup.skipped, watcher).install()
    return folder


def main() -> None:
    """Be a worker that was started afresh, on a system where forking is not safe."""

    port, token, scratch, preloaded = sys.argv[1:]
    sock = socket.create_connection(("127.0.0.1", int(port)))
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    sock.sendall(token.encode())
    preload(preloaded)
    serve(sock, scratch)
