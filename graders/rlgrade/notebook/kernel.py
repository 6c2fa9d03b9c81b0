"""What a notebook's cells call. This runs in the student's kernel, so it imports little."""

import os
import sys
from typing import Any

from rlgrade.notebook.connection import Connection
from rlgrade.notebook.history import History
from rlgrade.notebook.parts import PartViews


class Session:
    """A kernel's history and its checker."""

    def __init__(self, shell: Any, stubs: dict[str, str]) -> None:
        self.shell = shell
        self.history = History(shell)
        self.checker = Connection()  # It loads the libraries while the student reads.
        views = PartViews(shell.user_ns, stubs)
        sys.meta_path.insert(0, views)
        shell.events.register("post_execute", views.forget)

    def run(self, command: str, words: list[str]) -> None:
        """Have the checker run a command on the code so far, and show its reply."""
        request = {
            "command": command,
            "words": words,
            "folder": os.getcwd(),
            "runs": self.history.so_far(),
            "outdated": self.history.outdated_classes(),
        }
        if not self.checker.is_open:
            self.replace_checker()
        in_place: dict[str, Any] = {}
        try:
            reply = self.checker.ask(request)
            if "draft" in reply:
                display = {"display_id": os.urandom(16).hex()}
                self.shell.display_pub.publish(reply["draft"], transient=display)
                in_place = {"transient": display, "update": True}
                reply = self.checker.next_reply()
        except KeyboardInterrupt:
            self.replace_checker()
            raise KeyboardInterrupt from None  # Where the kernel was waiting is of no interest.
        if "error" in reply:
            print(reply["error"].rstrip(), file=sys.stderr)
        for output in reply.get("outputs", []):
            self.shell.display_pub.publish(output, **in_place)

    def replace_checker(self) -> None:
        self.checker.close()
        self.checker = Connection()


_session: Session | None = None


def start(shell: Any, stubs: dict[str, str]) -> None:
    """Begin to follow a kernel. `stubs` has those of the parts that are written in cells."""
    global _session
    if _session:
        _session.replace_checker()  # A library may have been installed since.
    else:
        _session = Session(shell, stubs)


def check(*names: Any) -> None:
    """Check the code that you have run so far, on the visible cases.

    Give the names of functions, classes or parts, in quotes. With none, everything is checked.
    """
    _started().run("check", [getattr(name, "__name__", str(name)) for name in names])


def experiment(*words: object, **options: object) -> None:
    """Run one of the assignment's experiments on your code. With no arguments, list them.

    An option such as `--sample-size 50` is written `sample_size=50`, and a flag `flag=True`.
    """
    written = [str(word) for word in words]
    for name, value in options.items():
        option = f"--{name.replace('_', '-')}"
        if value is not False and value is not None:
            written.append(option if value is True else f"{option}={value}")
    _started().run("experiment", written)


def _started() -> Session:
    if not _session:
        raise RuntimeError("Run the notebook's first cell, which sets the checker up.")
    return _session
