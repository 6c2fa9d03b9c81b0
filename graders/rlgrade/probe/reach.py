"""What a submission may read outside its own folder: Python, its libraries, and the system's."""

import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rlgrade.common.locations import DEFAULT_ASSIGNMENT, PACKAGE
from rlgrade.spec.assignment import Assignment

SYSTEM = """/usr/lib /usr/lib64 /usr/local/lib /usr/bin /lib /lib64 /bin /etc/ld.so.cache
/etc/localtime /etc/mime.types /usr/share/zoneinfo /dev/random /dev/urandom /dev/zero /proc/cpuinfo
/proc/meminfo /sys/devices/system/cpu""".split()


@dataclass(frozen=True)
class Reach:
    readable: tuple[str, ...]  # With all that is in them.
    listable: tuple[str, ...]  # Only their lists of names.


def plan_reach(assignment: Assignment, private: Sequence[Path] = ()) -> Reach:
    """List what may be read. The grader, the assignment and the `private` files never are."""
    roots: list[str | Path] = [
        *SYSTEM,
        *site.getsitepackages(),
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *(_installed_in(file) for file in library_files(assignment)),
        *(Path(sys.base_prefix, "lib"), Path(sys.prefix, "pyvenv.cfg"), sys.executable),
    ]
    # Any other copy of the grader holds the solutions too.
    copies = [Path(root, "rlgrade") for root in roots if Path(root, "rlgrade").exists()]
    hidden = [path.resolve() for path in [*secret_folders(assignment), *copies, *private]]
    hidden += [parent for path in hidden for parent in path.parents if _is_a_project(parent)]
    resolved = {Path(root).resolve() for root in roots if os.path.exists(root)}
    readable = {path for root in resolved for path in _outside(root, hidden)}
    listable = {root for root in resolved - readable if root not in hidden}
    return Reach(tuple(sorted(map(str, readable))), tuple(sorted(map(str, listable))))


def secret_folders(assignment: Assignment) -> list[Path]:
    """List the folders that hold solutions, checks or keys."""
    manifest = assignment.manifest
    folders = [PACKAGE, DEFAULT_ASSIGNMENT, manifest.folder, manifest.reference, manifest.solutions]
    return [folder for folder in folders if folder.exists()]


def _is_a_project(folder: Path) -> bool:
    """The project around a private folder may hold its history, or other years' solutions."""
    return any(os.path.exists(folder / name) for name in (".git", "pyproject.toml"))


def _installed_in(file: str) -> Path:
    """Return the folder in which a module or a package lies."""
    return Path(file).resolve().parents[Path(file).name == "__init__.py"]


def library_files(assignment: Assignment) -> list[str]:
    """Find a file of each library that a submission may import."""
    specs = map(importlib.util.find_spec, sorted({"numpy", *assignment.outline.libraries}))
    return [spec.origin for spec in specs if spec and spec.origin]


def _outside(root: Path, private: list[Path]) -> Iterator[Path]:
    """Cover `root` with files and folders that hold nothing private."""
    if not any(path.is_relative_to(root) for path in private):
        yield root
    elif root not in private:
        for child in root.iterdir():
            if not child.is_symlink():
                yield from _outside(child, private)
