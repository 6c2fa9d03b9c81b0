"""The grader's end of a worker: requests, limits, and what went wrong."""

import contextlib
import os
import pickle
import re
import signal
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from rlgrade.common.errors import Trouble
from rlgrade.probe.calls import last_own_line, own_frames
from rlgrade.probe.clock import Clock
from rlgrade.probe.launch import Launcher
from rlgrade.probe.process import START_SECONDS
from rlgrade.probe.reach import Reach
from rlgrade.probe.setup import Setup
from rlgrade.probe.signals import FROM_OUTSIDE
from rlgrade.probe.variables import MAX_VARIABLES
from rlgrade.probe.wire import decode
from rlgrade.spec.failure import Failure, Variable
from rlgrade.submission.source import Compiled, Place
from rlgrade.submission.stubs import stubs_of

POLL_SECONDS = 0.1
SCRIPT_SECONDS = 0.5  # For a top-level statement that no graded name needs.
# A worker that neither computes nor sleeps for this long has been stopped, or is starved.
STALLED_SECONDS = 120
DYING_POLLS = 300  # Of a hundredth of a second, from a worker's hanging up to its end.
WINDOWS_CRASHES = 0xC0000000  # Exit codes from here up are those of a crash.
MAX_REPLY = 8 * 2**20
MAX_TEXT = 4000
MAX_VALUE, MAX_AXES = 300, 64  # Of a variable.
MAX_NEWS = 1000
GARBLED = "The code wrote into the grader's channel."
HANG_CAUSE = "an endless loop, or a wait: check that the loop's condition can become false."
EXIT_CAUSE = "the code exits, as os._exit() does, where it should return its answer."
CRASH_CAUSE = (
    "a crash such as a segfault comes from ctypes, from very deep recursion, or from a compiled "
    "library."
)
WORKER_TEXTS = (
    *("message", "label", "cause", "exception", "error", "trace"),
    *("statement", "expression", "missing", "owner", "suggestion", "changed"),
)
WORKER_KINDS = ("breach", "raised", "absent", "no import")
STACK_LINE = re.compile(r'\s*File "(.*)", line (\d{1,9}) in (.*)')


@dataclass(frozen=True)
class Limits:
    """What a submission's workers may use and reach."""

    call_seconds: float
    memory_mb: float
    reach: Reach | None = None  # With one, the code is held to the rules of rules.py.
    walls: Any = None  # A walls.Walls, for other people's code.


@dataclass(frozen=True)
class Allowance:
    """The time that one request may take."""

    seconds: float  # For each call, and each top-level statement that is no script.
    clock: Clock = field(default_factory=Clock)
    share: float = 1.0  # Of the clock's time, after which the request is given up.


class Worker:
    """One process with a private copy of a submission. After a hang or a crash, it is gone."""

    def __init__(
        self,
        launcher: Launcher,
        libraries: frozenset[str],
        files: dict[str, bytes],
        limits: Limits,
        modules: Sequence[str] = (),
        skipped: Collection[Place] = (),
        is_script: Callable[[Place], bool] = lambda place: False,
        compiled: dict[str, Compiled] | None = None,
    ) -> None:
        self.process = launcher.start(libraries)
        self.files, self.limits, self.is_script = files, limits, is_script
        self.alive = True
        self.ended_unclearly = False  # As by a segfault, which the code or the machine may cause.
        self.printed, self.printed_bytes = "", 0
        self.buffer = bytearray()  # A line that has not ended yet.
        self.lines: deque[bytearray] = deque()  # Those that have, and are still to be read.
        self.sent_ahead = 0  # Calls that the worker has been sent, and nobody has asked for yet.
        self.stack: list[tuple[str, int, str]] = []
        self.running: Place | None = None  # The top-level statement that is under way.
        self.failed: dict[Place, Failure] = {}  # Those that have raised an exception.
        self.notebook_lines: dict[str, list[int]] = {}
        self.pid = 0
        self.assignment = assignment = launcher.assignment
        setup = Setup(
            files=files,
            compiled=compiled or {},
            given=assignment.given_files,
            names=assignment.names,
            libraries=assignment.outline.libraries,
            modules=modules,
            skipped=skipped,
            memory_mb=limits.memory_mb,
            reach=limits.reach,
            walls=limits.walls,
        )
        try:
            self.pid = self._exchange(setup, Allowance(START_SECONDS))
        except Failure as failure:
            self._end()
            raise Trouble(f"The grader could not start a worker. {failure.message}") from None

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Be done with the worker. At home, its process may go on to serve another."""
        if self.alive and self.process.give_back and not self.sent_ahead:
            self.alive = False
            self.process.give_back()
        else:
            self._end()

    def _end(self, wait: bool = False) -> int | None:
        """End the process, and all that it started."""
        alive, self.alive = self.alive, False
        return self.process.end(wait) if alive else None

    def request(
        self,
        method: str,
        *args: Any,
        allowance: Allowance | None = None,
        following: Sequence[tuple[Any, ...]] = (),
    ) -> Any:
        """Call a method of `calls.Folder` in the worker. Return its answer, or raise Failure.

        `following` has the arguments of more calls of it, which the worker goes on to without
        waiting. They must be the next that are requested, unless a Failure cancels them.
        """
        self.printed, self.printed_bytes, self.stack, self.running = "", 0, [], None
        if self.sent_ahead:
            request, self.sent_ahead = None, self.sent_ahead - 1
        else:
            request, self.sent_ahead = (method, [args, *following]), len(following)
        try:
            return self._exchange(request, allowance or Allowance(self.limits.call_seconds))
        except Failure as failure:
            self.sent_ahead = 0
            failure.printed = self.output()
            if stub := self._stub_behind(failure):
                failure.kind, failure.label = "not started", stub
            if failure.kind == "crash" or failure.ran_out_of_memory:  # It is past trusting.
                self._end()
            raise

    def _stub_behind(self, failure: Failure) -> str:
        """Name the untouched stub that raised, if it was one."""
        if failure.kind != "raised" or failure.exception != "NotImplementedError":
            return ""
        path, line = failure.last_line or ("", 0)
        return stubs_of(self.assignment).stub_at(self.files.get(path, b""), line)

    def output(self) -> str:
        """Return the start of what the last request printed."""
        if self.printed_bytes <= len(self.printed.encode(errors="replace")):
            return self.printed
        return f"{self.printed}\n… and so on, for about {self.printed_bytes:,} bytes in all."

    def _exchange(self, request: Any, allowance: Allowance) -> Any:
        """Send a request, unless it is None, and wait for the next reply."""
        try:
            if request:
                self._send(request)
            reply = self._reply(allowance)
        except BaseException:  # Also an interruption, after which replies would be out of step.
            self._end()
            raise
        if "failure" in reply:
            raise _rebuilt_failure(reply["failure"])
        return reply["answer"]

    def _send(self, request: Any) -> None:
        self.lines.clear()  # They came after the last reply, so they are about no call.
        self.process.channel.settimeout(START_SECONDS)
        try:
            self.process.channel.sendall(pickle.dumps(request))
        except TimeoutError:
            raise Trouble("A worker stood still, and took no request.") from None
        except OSError:  # Reading finds out why.
            pass
        self.process.channel.settimeout(POLL_SECONDS)

    def _reply(self, allowance: Allowance) -> dict[str, Any]:
        meter, next_look = None, time.monotonic() + POLL_SECONDS
        used: dict[Place | None, float] = defaultdict(float)  # By each statement, and by the call.
        waited = 0.0
        while True:
            if allowance.clock.is_past(allowance.share):
                raise Failure("deadline")
            for message in self._receive():
                if _is_a_reply(message):
                    return message
                if "fault" in message and not self.pid:
                    raise Failure("crash", message["fault"])
                if "pulse" in message:
                    used[None] = 0.0
            if time.monotonic() < next_look:
                continue
            next_look = time.monotonic() + POLL_SECONDS
            waited += POLL_SECONDS
            if self.pid:
                from rlgrade.probe.meter import Meter

                meter = meter or Meter(self.pid)
                if meter.dead:  # Only now, since it may have answered, and died in the next call.
                    raise self._crash()
                meter.read()
                if meter.extra_mb > self.limits.memory_mb:
                    self._ask_for_stack()
                    raise self._with_stack(
                        Failure("crash", exception="MemoryError", error="MemoryError")
                    )
                used[self.running] += meter.used
                self._charge(meter.used, used[self.running], allowance)
                if meter.used:
                    waited = 0.0
            if waited > (STALLED_SECONDS if self.pid else START_SECONDS):
                raise Trouble(f"A worker stood still for {waited:.0f} s.")

    def _charge(self, latest: float, total: float, allowance: Allowance) -> None:
        """Count the seconds that a call or a statement has used. Raise Failure if too many."""
        if self.running and self.is_script(self.running):
            seconds = SCRIPT_SECONDS
        else:
            seconds = allowance.seconds
            allowance.clock.used += latest
        if total > seconds:
            late = f"The code timed out: it had not finished after {seconds:.3g} s."
            self._ask_for_stack()
            raise self._with_stack(Failure("hang", late, cause=HANG_CAUSE))

    def _receive(self) -> list[dict[str, Any]]:
        """Read up to the next reply. Keep prints and stack lines, and return the messages."""
        if not self.lines:
            self._wait_for_lines()
        messages: list[dict[str, Any]] = []
        while self.lines and not (messages and _is_a_reply(messages[-1])):
            line = self.lines.popleft()
            if line.startswith(b"{"):
                try:
                    message = decode(line)
                    self._take_news(message)
                except RecursionError:
                    raise Failure("crash", "The answer is nested far too deeply.") from None
                except (ValueError, TypeError, KeyError, OverflowError):
                    raise Failure("crash", GARBLED) from None
                messages.append(message)
            elif len(self.stack) < 200 and (
                found := STACK_LINE.match(line[:1000].decode(errors="replace"))
            ):
                self.stack.insert(0, (found[1], int(found[2]), found[3]))
        return messages

    def _wait_for_lines(self) -> None:
        try:
            data = self.process.channel.recv(2**16)
        except TimeoutError:
            return
        except OSError:
            data = b""
        if not data:
            raise self._crash()
        self.buffer += data
        if b"\n" in data:
            *lines, self.buffer = self.buffer.split(b"\n")
            self.lines.extend(lines)
        if len(self.buffer) > MAX_REPLY:
            raise Failure("crash", "The answer is far too large.")

    def _take_news(self, message: dict[str, Any]) -> None:
        """Keep what a message says of prints and of top-level statements."""
        if "printed" in message:
            self.printed = (self.printed + message["printed"])[:MAX_TEXT]
            self.printed_bytes = min(int(message["total"]), 10**15)
        elif "running" in message:
            self.running = self._place(*message["running"]) if message["running"] else None
        elif "failed" in message and len(self.failed) < MAX_NEWS:
            self.failed[self._place(*message["failed"])] = _rebuilt_failure(message["why"])
        elif "notebook" in message and message["lines"]:
            path, _ = self._place(message["notebook"], 0)
            self.notebook_lines[path] = [int(number) for number in message["lines"][:MAX_NEWS]]

    def _place(self, path: str, position: int) -> Place:
        if not 0 <= position <= len(self.files[path]):
            raise ValueError(position)
        return path, int(position)

    def _with_stack(self, failure: Failure) -> Failure:
        folder = os.path.join(self.process.scratch, "")
        failure.trace = own_frames(self.stack, folder, self.files)
        failure.last_line = last_own_line(self.stack, folder, self.files)
        return failure

    def _ask_for_stack(self) -> None:
        """Ask a running worker where it is."""
        running = self.running
        with contextlib.suppress(OSError, Failure):
            if hasattr(signal, "SIGUSR1"):
                os.kill(self.pid, signal.SIGUSR1)
            elif self.process.ask_for_stack:
                self.process.ask_for_stack()
            until = time.monotonic() + POLL_SECONDS
            while time.monotonic() < until:
                self._receive()
        self.running = running  # It may have gone on to another statement meanwhile.

    def _crash(self) -> Failure | Trouble:
        """Find out why the worker has hung up."""
        if self.pid and not self._dies():
            self.ended_unclearly = True
            return Failure("crash", "The code closed the grader's channel.")
        status = self._end(wait=True) or 0
        if -status in FROM_OUTSIDE:
            return Trouble(
                f"A worker was ended from outside ({signal.strsignal(-status)}), as happens when "
                "the machine runs short of memory."
            )
        if 0 <= status < WINDOWS_CRASHES:
            message = f"The code ended the Python process, with exit code {status}."
            cause = EXIT_CAUSE
        else:
            how = signal.strsignal(-status) if status < 0 else f"error {status:#x}"
            message = f"Python crashed: {how}."
            cause = CRASH_CAUSE
            self.ended_unclearly = True
        return self._with_stack(Failure("crash", message, cause=cause))

    def _dies(self) -> bool:
        """Wait for the worker to end by itself. Killing it would hide who ended it."""
        from rlgrade.probe.meter import Meter

        meter = Meter(self.pid)
        for _ in range(DYING_POLLS):
            meter.read()
            if meter.dead:
                return True
            time.sleep(0.01)
        return False


def _is_a_reply(message: dict[str, Any]) -> bool:
    return "answer" in message or "failure" in message


def _rebuilt_failure(fields: Any) -> Failure:
    """Rebuild a worker's Failure, trusting nothing about it."""
    if not isinstance(fields, dict) or fields.get("kind") not in WORKER_KINDS:
        return Failure("crash", GARBLED)
    text: Any = {key: str(fields.get(key))[:MAX_TEXT] for key in WORKER_TEXTS}
    failure = Failure(fields["kind"], **text)
    match fields.get("last_line"):
        case [str(path), int(number)]:
            failure.last_line = path, number
    failure.is_wrong_form = fields.get("is_wrong_form") is True
    if isinstance(variables := fields.get("variables"), list):
        failure.variables = tuple(filter(None, map(_rebuilt_variable, variables[:MAX_VARIABLES])))
    return failure


def _rebuilt_variable(fields: Any) -> Variable | None:
    match fields:
        case [str(source), str(kind), str(text), None | list() as sizes, str(dtype), str(origin)]:
            shape = None if sizes is None else tuple(sizes[:MAX_AXES])
            if not all(type(size) is int for size in shape or ()):
                return None
            source, kind, text, dtype, origin = (
                each[:MAX_VALUE] for each in (source, kind, text, dtype, origin)
            )
            return Variable(source, kind, text, shape, dtype, origin)
    return None
