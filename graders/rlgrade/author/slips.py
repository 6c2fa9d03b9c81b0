"""Turning whatever goes wrong in an author's code into a message that says where and why."""

import contextlib
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from typing import NoReturn

from rlgrade.common.errors import AuthorError
from rlgrade.spec.manifest import Manifest

STUCK_SECONDS = 180  # For all the cases of one check, which a student's run takes seconds over.
MAX_FRAMES = 4
OWN_FOLDERS = ("probes", "checks")


@contextlib.contextmanager
def reporting(what: str, manifest: Manifest) -> Iterator[None]:
    """Raise AuthorError for any exception, with `what` in front and the author's own lines."""
    try:
        yield
    except AuthorError:
        raise
    except (Exception, SystemExit) as error:
        raise AuthorError(f"{what}: {describe(error, manifest)}") from None


def describe(error: BaseException, manifest: Manifest) -> str:
    folders = tuple(os.path.join(path, "") for path in (manifest.folder, manifest.reference))
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith(folders)][-MAX_FRAMES:]
    text = "".join(traceback.format_exception_only(error)).strip()
    if isinstance(error, ModuleNotFoundError) and error.name in OWN_FOLDERS:
        text += f". Write `from ..{error.name}.FILE import NAME`."
    return "\n".join([text, *(line.rstrip() for line in traceback.format_list(own))])


@contextlib.contextmanager
def within_time(what: str) -> Iterator[None]:
    """End this process, with a message, if the work never finishes."""

    message = f"{what} had not finished after {STUCK_SECONDS} s."
    timer = threading.Timer(STUCK_SECONDS, exit_with, [message])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def exit_with(message: str) -> NoReturn:
    """End the process that makes a key. The command that started it shows the message."""
    print(message, file=sys.__stderr__, flush=True)
    os._exit(AuthorError.exit_code)
