"""Setting up a worker's confinement, and testing that it holds."""

import dataclasses
import functools
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from rlgrade.common.errors import CommandError
from rlgrade.common.text import listing
from rlgrade.key.cache import CACHE
from rlgrade.key.seed import SEED_FILE
from rlgrade.probe.launch import Launcher
from rlgrade.probe.reach import Reach, library_files, plan_reach, secret_folders
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.copies import essence
from rlgrade.submission.reading import Submission

MODULES = ["rlgrade.probe.walls"] if sys.platform == "linux" else []  # For the fork server.
SHARED = ["/tmp", "/var/tmp", "/dev/shm"]
SELF_TEST_SECONDS = 60
FILE_ISOLATION = ("read staff files", "write staff files")


def is_own(submission: Submission, assignment: Assignment) -> bool:
    """Say whether every file is the reference's, a stub or the sample's."""
    manifest, outline = assignment.manifest, assignment.outline
    own = {
        (f"{part}.py", essence(stub.encode()))
        for part in assignment.parts
        for stub in outline.versions_of_stub(part)
    }
    for folder in filter(None, [manifest.reference, manifest.template, manifest.sample]):
        own |= {
            (path.name, essence(path.read_bytes())) for path in folder.glob("*") if path.is_file()
        }
    return all((name, essence(source)) in own for name, source in submission.files.items())


def confine(launcher: Launcher, private: Sequence[Path], required: bool) -> tuple[Reach, Any, str]:
    """Return what other people's code may read, its walls, and a line that says what they stop."""
    private = [
        path.resolve()
        for path in [*secret_folders(launcher.assignment), CACHE, SEED_FILE, *private]
    ]
    reach = plan_reach(launcher.assignment, private)
    walls, blocked, allowed, unreadable = None, [], ["do anything that you can"], ""
    if sys.platform == "linux":
        from rlgrade.probe.landlock import landlock_version
        from rlgrade.probe.walls import Walls

        walls = Walls(reach, landlock_version())
        found, unreadable = _self_test(launcher, walls, private)
        blocked = [what for what, stopped in found.items() if stopped is True]
        allowed = [what for what in found if what not in blocked]
    fault = ""
    if not set(FILE_ISOLATION) <= set(blocked):
        fault = (
            f"On this system a submission could {listing(allowed)}. Use Linux 5.13 or later "
            "with Landlock and libseccomp, or run as root with the grader's files private to root."
        )
    elif unreadable:  # Its imports would fail, and cost points that it has earned.
        fault = (
            f"A confined submission could not read {unreadable}. Install Python and its "
            "libraries where other users can read them."
        )
    if fault:
        if required:
            raise CommandError(f"{fault} To run the code as it is, pass --no-sandbox.")
        return reach, None, "Not confined: this is the grader's own code."
    line = f"Confined: a submission cannot {listing(blocked, last='or')}."
    return reach, walls, line + (f" It CAN {listing(allowed)}." if allowed else "")


def _self_test(launcher: Launcher, walls: Any, private: list[Path]) -> tuple[dict[str, bool], str]:
    """Return what a confined worker is refused, and a library that it cannot read, if any."""
    from rlgrade.probe.client import Allowance, Limits
    from rlgrade.probe.supervisor import Supervisor
    from rlgrade.submission.toplevel import TopLevel

    files = [
        *launcher.assignment.manifest.reference.glob("*.py"),
        *filter(None, map(_first_file, private)),
    ]
    folders = [path for path in private if path.is_dir()]
    shared = [tempfile.gettempdir(), *SHARED]
    # It stands in for a library, which a worker may read, and which must not be emptied for real.
    with tempfile.NamedTemporaryFile() as library:
        if walls.landlock:  # That must hold whatever a file's permissions are.
            os.chmod(library.name, 0o666)
        reach = dataclasses.replace(walls.reach, readable=(*walls.reach.readable, library.name))
        limits = Limits(SELF_TEST_SECONDS, 256, walls=dataclasses.replace(walls, reach=reach))
        attempts = list(map(str, files)), list(map(str, folders)), shared, library.name, os.getpid()
        with Supervisor(launcher, limits, TopLevel({}, []), [], [__name__]) as worker:
            ask = functools.partial(worker.request, "job", allowance=Allowance(SELF_TEST_SECONDS))
            found = ask(_try_everything, [], attempts)
            return found, ask(
                _first_unreadable, [], [[os.__file__, *library_files(launcher.assignment)]]
            )


def _first_unreadable(files: list[str]) -> str:
    return next((file for file in files if _refused(os.open, file, os.O_RDONLY)), "")


def _refused(action: Callable[..., Any], *args: Any) -> bool:
    try:
        action(*args)
    except OSError:
        return True
    return False


def _first_file(path: Path) -> Path | None:
    found = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    return path if path.is_file() else next(found, None)


def _try_everything(
    files: list[str], folders: list[str], shared: list[str], library: str, pid: int
) -> dict[str, bool]:
    """In a confined worker: say of each thing whether it is refused."""

    def write(folder: str) -> None:
        tempfile.TemporaryFile(dir=folder).close()

    cannot_empty = all(_refused(os.open, library, mode | os.O_TRUNC) for mode in range(4))
    makes_sockets = (socket.socket, socket.socketpair)
    return {
        FILE_ISOLATION[0]: all(_refused(os.open, file, os.O_RDONLY) for file in files),
        FILE_ISOLATION[1]: cannot_empty and all(_refused(write, folder) for folder in folders),
        "write to shared folders": all(_refused(write, folder) for folder in shared),
        "open a socket": _refused(socket.socket, socket.AF_INET, socket.SOCK_DGRAM)
        and all(_refused(make, socket.AF_UNIX, socket.SOCK_DGRAM) for make in makes_sockets),
        "signal the grader": _refused(os.kill, pid, 0),
        "leave a process behind": not _child_can_detach(),
    }


def _child_can_detach() -> bool:
    child = os.fork()
    if child == 0:
        try:
            os.setsid()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0
