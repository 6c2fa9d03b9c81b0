"""What graded code may not do, refused in Python with the reason, alike on every system.

This gives `check` the verdicts of `grade`. It is a guide, which code can get round. The walls
behind it are in landlock.py and walls.py.
"""

import multiprocessing.context
import multiprocessing.process
import os
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from rlgrade.probe.reach import Reach

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
DEVICES = (os.devnull, "/dev/stdin", "/dev/stdout", "/dev/stderr")
# Python's audit events, each with the positions of its arguments that are paths.
READS = {"os.listdir": [0], "os.scandir": [0], "os.chdir": [0]}
WRITES = {
    "os.mkdir": [0],
    "os.remove": [0],
    "os.rmdir": [0],
    "os.rename": [0, 1],
    "os.link": [0, 1],
    "os.symlink": [1],
    "sqlite3.connect": [0],
    "_winapi.CopyFile2": [0, 1],
}
COMMANDS = {"subprocess.Popen": 1, "os.system": 0}
NETWORK = ("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname")
SIGNALS = ("os.kill", "os.killpg")
EVENTS = frozenset(["open", *READS, *WRITES, *COMMANDS, *NETWORK, *SIGNALS])
LOCKS = ("Lock", "RLock", "Semaphore", "BoundedSemaphore", "Condition", "Event")

enforced = False


class ReadPermissionError(PermissionError, FileNotFoundError):
    """Code that does without a file when it is missing also does without one that is refused."""


ReadPermissionError.__name__ = "PermissionError"  # As students are to read it.


class Rules:
    """Judges what the code in one folder asks of the system."""

    def __init__(self, folder: str, reach: Reach) -> None:
        self.folder = _resolved(folder)
        self.listable = set(map(_resolved, reach.listable))
        own_process = f"/proc/{os.getpid()}"
        self.readable = (self.folder, *map(_normal, [own_process, *reach.readable]))

    def judge(self, event: str, args: tuple[Any, ...]) -> None:
        """Raise PermissionError if an audit event breaks a rule."""
        if event == "open":
            (self.write if args[2] & WRITING else self.read)(args[0])
        for position in READS.get(event, []):
            self.read(args[position])
        for position in WRITES.get(event, []):
            self.write(args[position])
        if event in COMMANDS:
            self.command(args[COMMANDS[event]])
        if event in NETWORK and not _is_making_a_pipe():
            self.refuse(PermissionError("Graded code may not use the network."))
        if event in SIGNALS and args[0] != os.getpid():
            self.refuse(PermissionError("Graded code may not signal another process."))

    def read(self, path: Any) -> None:
        if _is_file(path):
            full = _resolved(path)
            if not full.startswith(self.readable) and full not in self.listable:
                self.refuse(ReadPermissionError(_outside(path)))

    def write(self, path: Any) -> None:
        if _is_file(path) and not _resolved(path).startswith(self.folder):
            self.refuse(PermissionError(_outside(path)))

    def command(self, words: Any) -> None:
        """Hold a program to the paths that its command line names. All that it does is unseen."""
        words = words if isinstance(words, list | tuple) else [words]
        for word in " ".join(map(os.fsdecode, words)).split()[1:]:
            path = word.strip("'\"<>;")
            is_a_switch = len(path) <= len("/ab")  # As Windows writes them.
            if os.path.isabs(path) and os.path.isdir(os.path.dirname(path)) and not is_a_switch:
                self.read(path)

    def refuse(self, error: OSError) -> None:
        """Raise the error, unless it is a library that is loading itself, or the grader."""
        for frame in _callers():
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return
            if os.path.normcase(frame.f_code.co_filename).startswith(self.folder):
                raise error


def enforce(folder: str, reach: Reach) -> None:
    """Hold the code in `folder` to the rules, for the rest of this process's life."""
    global enforced
    enforced = True
    rules = Rules(folder, reach)

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in EVENTS and enforced:
            rules.judge(event, args)

    sys.addaudithook(hook)
    _stand_in_for_harmless_calls(rules)
    _keep_to_one_process()
    if "torch" in sys.modules:
        _watch_torch_save(rules)


def _stand_in_for_harmless_calls(rules: Rules) -> None:
    """Let copying and touching work in the folder.

    The walls cannot tell whose mode or times are being set, so they refuse it everywhere. Nothing
    is lost by doing nothing instead.
    """

    def without_effect(real: Callable[..., Any]) -> Callable[..., Any]:
        def stand_in(path: Any, *args: Any, **options: Any) -> None:
            if not enforced:
                return real(path, *args, **options)
            rules.write(path)
            os.stat(path)  # `Path.touch` goes on to create a file that is not there.

        return stand_in

    for name in ("chmod", "fchmod", "utime"):
        if hasattr(os, name):
            setattr(os, name, without_effect(getattr(os, name)))
    # Python 3.10's pathlib has kept the real one.
    Path.chmod = lambda self, mode, **options: os.chmod(self, mode)  # type: ignore[method-assign]

    def truncate(path: Any, length: int) -> None:
        with open(path, "r+b", closefd=not isinstance(path, int)) as file:
            file.truncate(length)

    os.truncate = truncate
    if hasattr(os, "nice"):  # The walls cannot tell whose priority is being set, either.
        os.nice = lambda increment: 0
        os.setpriority = lambda *args, **options: None


def _keep_to_one_process() -> None:
    """Refuse multiprocessing, which needs a folder that all share. Its thread pools still work."""

    def start(_process: Any) -> NoReturn:
        raise PermissionError("Graded code may not use multiprocessing. A plain loop is enough.")

    multiprocessing.process.BaseProcess.start = start  # type: ignore[method-assign,assignment]
    for name in LOCKS:
        setattr(multiprocessing, name, getattr(threading, name))
        setattr(multiprocessing.context.BaseContext, name, staticmethod(getattr(threading, name)))


def _watch_torch_save(rules: Rules) -> None:
    """torch writes in compiled code, which raises no audit event."""
    torch: Any = sys.modules["torch"]
    real = torch.save

    def save(obj: Any, f: Any, *args: Any, **options: Any) -> None:
        rules.write(f)
        real(obj, f, *args, **options)

    torch.save = save


def _is_file(path: Any) -> bool:
    """Tell a path from a descriptor, a stream or a device that anyone may use."""
    return isinstance(path, str | bytes | os.PathLike) and os.fsdecode(path) not in DEVICES


def _normal(path: str) -> str:
    return os.path.join(os.path.normcase(path), "")


def _resolved(path: Any) -> str:
    return _normal(os.path.realpath(os.fsdecode(path)))


def _outside(path: Any) -> str:
    return (
        f"{os.fsdecode(path)} is outside the submission's folder. Graded code runs in a copy of "
        "that folder, so use a relative path within it."
    )


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def _is_making_a_pipe() -> bool:
    """A connected pair of sockets reaches nothing, and asyncio needs one."""
    return any(frame.f_code.co_name.endswith("socketpair") for frame in _callers())
