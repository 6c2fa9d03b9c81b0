"""What a submission may read outside its own folder: Python, its libraries, and the system's."""

import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rlgrade.common.locations import PACKAGE, REFERENCE, ROOT

SYSTEM = """/usr/lib /usr/lib64 /usr/local/lib /usr/bin /lib /lib64 /bin /etc/ld.so.cache
/etc/localtime /etc/mime.types /usr/share/zoneinfo /dev/random /dev/urandom /dev/zero /proc/cpuinfo
/proc/meminfo /sys/devices/system/cpu""".split()


@dataclass(frozen=True)
class Reach:
    readable: tuple[str, ...]  # With all that is in them.
    listable: tuple[str, ...]  # Only their lists of names.


def plan_reach(private: Sequence[Path] = ()) -> Reach:
    """List what may be read. The grader's files and the `private` ones never are."""
    roots: list[str | Path] = [
        *SYSTEM,
        *site.getsitepackages(),
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *(Path(file).resolve().parents[1] for file in library_files()),
        *(Path(sys.base_prefix, "lib"), Path(sys.prefix, "pyvenv.cfg"), sys.executable),
    ]
    # Any other copy of the grader holds the solutions too.
    copies = [Path(root, "rlgrade") for root in roots if Path(root, "rlgrade").exists()]
    hidden = [path.resolve() for path in [ROOT, PACKAGE, REFERENCE, *copies, *private]]
    resolved = {Path(root).resolve() for root in roots if os.path.exists(root)}
    readable = {path for root in resolved for path in _outside(root, hidden)}
    listable = {root for root in resolved - readable if root not in hidden}
    return Reach(tuple(sorted(map(str, readable))), tuple(sorted(map(str, listable))))


def library_files() -> list[str]:
    """Find the `__init__.py` of NumPy and of torch."""
    specs = map(importlib.util.find_spec, ["numpy", "torch"])
    return [spec.origin for spec in specs if spec and spec.origin]


def _outside(root: Path, private: list[Path]) -> Iterator[Path]:
    """Cover `root` with files and folders that hold nothing private."""
    if not any(path.is_relative_to(root) for path in private):
        yield root
    elif root not in private:
        for child in root.iterdir():
            if not child.is_symlink():
                yield from _outside(child, private)
