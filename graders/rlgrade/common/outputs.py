"""Writes files whole, and only in the place of what rlgrade itself wrote.

A file tells that it is rlgrade's by a seal: a digest of its own bytes, which any edit breaks.
To seal a file, put BLANK_SEAL near its end, in a comment or the like, and call `sealed`.
"""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rlgrade.common.errors import CommandError

IsOwn = Callable[[bytes], bool]  # Tells whether these contents are as rlgrade wrote them.

SEAL = re.compile(rb"written by rlgrade ([0-9a-f]{16})")
BLANK_SEAL = "written by rlgrade 0000000000000000"
DRAFT = ".rlgrade-{}.part"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def sealed(data: bytes) -> bytes:
    """Fill in the last seal. An earlier one may be text that the file quotes."""
    start, end = list(SEAL.finditer(data))[-1].span(1)
    return data[:start] + digest(data[:start] + data[end:]).encode() + data[end:]


def sealed_markup(data: bytes) -> bytes:
    """Seal HTML or SVG, in a comment at its end."""
    return sealed(data + f"\n<!-- {BLANK_SEAL} -->\n".encode())


def has_seal(data: bytes) -> bool:
    return SEAL.search(data) is not None


def is_intact(data: bytes) -> bool:
    """Tell whether a file was sealed and has not changed since."""
    return has_seal(data) and sealed(data) == data


def check_output(path: Path, is_own: IsOwn) -> None:
    """Raise CommandError unless `path` can be written with no loss. Call it before slow work."""
    if _is_stream(path):
        return
    target = _target(path)
    if target.is_dir():
        raise CommandError(f"Cannot write {path}: it is a folder.")
    if target.exists():
        data = target.read_bytes()
        if data and not is_own(data):
            raise CommandError(
                f"{path} is left as it is: rlgrade did not write it, or it has been changed since."
                " Move or rename it, or send the output elsewhere."
            )
        if not os.access(target, os.W_OK):
            raise CommandError(f"Cannot write {path}: it is read-only.")
    folder = next(parent for parent in target.parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise CommandError(f"Cannot write {path}: {folder} is not a folder that you may write in.")


def write_outputs(files: Mapping[Path, bytes], is_own: IsOwn) -> None:
    """Write files for the user. None is replaced until all the new ones are whole."""
    for path in files:
        check_output(path, is_own)
    try:
        with ExitStack() as stack:
            for path, data in files.items():
                file = stack.enter_context(
                    _open_stream(path) if _is_stream(path) else replacing(path)
                )
                file.write(data)
                file.flush()
    except OSError as error:
        raise CommandError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Write a file, whoever wrote the old one, so that a kill leaves one of the two whole.

    A link is followed, and missing folders are made. A new file gets `mode`, less the umask, and
    an old one keeps its own.
    """
    target = _target(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(DRAFT.format(os.urandom(6).hex()))
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def remove_output(path: Path, is_own: IsOwn) -> None:
    """Remove an output that is no longer made, unless the file is the user's."""
    try:
        if path.is_file() and is_own(path.read_bytes()):
            path.unlink()
    except OSError as error:
        raise CommandError(f"Cannot remove {path}: {error.strerror}.") from None


def remove_drafts(folder: Path) -> None:
    """Remove what a kill has left half written, in a folder that no other run is using."""
    for draft in folder.glob(DRAFT.format("*")):
        draft.unlink()


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_stream(path: Path) -> bool:
    """Tell whether this is a pipe, a device or our own output, none of which can be replaced."""
    is_special = path.exists() and not path.is_file() and not path.is_dir()
    return is_special or _own_descriptor(path) is not None


def _open_stream(path: Path) -> BinaryIO:
    descriptor = _own_descriptor(path)
    if descriptor is None:
        return path.open("wb")
    # Opening /dev/stdout anew would empty the file that the shell has sent it to.
    sys.stdout.flush()
    return open(descriptor, "wb", closefd=False)


def _own_descriptor(path: Path) -> int | None:
    """Return 1 or 2 if the path leads to this process's standard output or error."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None
