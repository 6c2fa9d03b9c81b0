"""Starting another Python, in an environment in which grades repeat."""

import os
import subprocess
import sys
from typing import Any

from rlgrade.common.locations import PACKAGE

# What Python needs in order to find its libraries. Other people's code gets nothing else.
KEPT = """PATH HOME TMPDIR TEMP TMP SYSTEMROOT APPDATA USERPROFILE LD_LIBRARY_PATH PYTHONPATH
PYTHONHOME PYTHONUSERBASE PYTHONPYCACHEPREFIX OPENBLAS_CORETYPE""".split()
# At home the rest is passed on too, since a library may need it in order to load. These are not:
# Python's own switches, and what would lead a library to files outside the worker's folder.
DROPPED_AT_HOME = ("PYTHON", "XDG_", "MPL", "MATPLOTLIB")
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
FIXED = {
    **ONE_THREAD,
    "PYTHONHASHSEED": "0",  # So that grades repeat, whatever order a set is walked in.
    "PYTHONBREAKPOINT": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    "CUDA_VISIBLE_DEVICES": "",
    "USER": "student",
}


def environment(at_home: bool) -> dict[str, str]:
    return {
        key: value
        for key, value in os.environ.items()
        if key in KEPT or (at_home and not key.startswith(DROPPED_AT_HOME))
    } | FIXED


def start_python(
    module: str, *args: object, at_home: bool = False, **options: Any
) -> "subprocess.Popen[bytes]":
    """Run a module's `main` in a new interpreter, where no student's file can shadow an import."""
    boot = f"import sys; sys.path[0] = {str(PACKAGE.parent)!r}; import rlgrade; del sys.path[0]"
    command = [sys.executable, "-c", f"{boot}; from {module} import main; main()"]
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, **options}
    return subprocess.Popen([*command, *map(str, args)], env=environment(at_home), **options)
