"""The kernel's end of the checker process. A request and its reply are a line of JSON each."""

import contextlib
import json
import queue
import subprocess
import tempfile
import threading
from typing import IO, Any

from rlgrade.common.interpreter import start_python

POLL_SECONDS = 0.1  # On Windows, the stop button cannot break into a wait.
# It has "outputs" or an "error". Before that may come a "draft" of the one output.
Reply = dict[str, Any]


class Connection:
    """One checker. It ends when its input is closed, as it is when the kernel ends in any way."""

    def __init__(self) -> None:
        errors = tempfile.TemporaryFile()
        self.process = start_python(
            "rlgrade.notebook.checker",
            at_home=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,  # The stop button signals the kernel's whole process group.
        )
        assert self.process.stdin
        self.requests = self.process.stdin
        self.replies: queue.Queue[Reply] = queue.Queue()
        threading.Thread(target=self._listen, args=[errors], daemon=True).start()

    @property
    def is_open(self) -> bool:
        return not self.requests.closed and self.process.poll() is None

    def ask(self, request: dict[str, Any]) -> Reply:
        with contextlib.suppress(OSError):  # If it has ended, `_listen` says why.
            self.requests.write(json.dumps(request).encode() + b"\n")
            self.requests.flush()
        return self.next_reply()

    def next_reply(self) -> Reply:
        while True:
            with contextlib.suppress(queue.Empty):
                return self.replies.get(timeout=POLL_SECONDS)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.requests.close()

    def _listen(self, errors: IO[bytes]) -> None:
        assert self.process.stdout
        with self.process.stdout as lines, errors:
            for line in lines:
                if line.endswith(b"\n"):
                    self.replies.put(json.loads(line))
            self.process.wait()
            errors.seek(0)
            reason = errors.read().decode(errors="replace")[-1000:]
        self.replies.put({"error": f"The checker has stopped. Run this cell again.\n{reason}"})
