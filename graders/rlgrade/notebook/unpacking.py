"""What a notebook's first cell does, once it has found the handout.

That cell runs this file's text, since nothing of rlgrade can be imported yet.
"""

import hashlib
import importlib
import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement  # Every IPython kernel has this library.

# A zip's checker goes in a folder of its own in here, so that it takes the place of nothing.
CHECKERS = ".rlgrade"
CPU_TORCH = "https://download.pytorch.org/whl/cpu"  # On Linux, PyPI's torch is gigabytes larger.


def set_up(handout: Path | zipfile.Path, plan_file: str, shell: Any) -> None:
    """Make `rlgrade.notebook` ready to import. `plan_file` is what build/notebook.py wrote."""
    folder = handout.resolve() if isinstance(handout, Path) else _unpacked(handout)
    plan = json.loads((folder / plan_file).read_bytes())
    _copy_files(folder, plan["files"])
    _install(plan["requires"], plan["needs_torch"])
    _import_package(folder)
    from rlgrade.notebook.kernel import start

    start(shell, plan["stubs"])
    print("Ready.")


def _unpacked(handout: zipfile.Path) -> Path:
    archive = handout.root
    with archive:
        listed = [(entry.filename, entry.CRC) for entry in archive.infolist()]
        folder = Path(CHECKERS, hashlib.sha256(repr(listed).encode()).hexdigest()[:8]).resolve()
        if not folder.exists():
            folder.parent.mkdir(exist_ok=True)
            # An interruption must not leave half a checker under the name of a whole one.
            with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
                archive.extractall(Path(draft, "whole"))
                Path(draft, "whole").rename(folder)
    return folder


def _copy_files(folder: Path, names: list[str]) -> None:
    """Put the given files beside the notebook, where there are none of those names."""
    for name in names:
        source, target = folder / name, Path(name)
        if not source.exists():  # It was deleted from an unpacked handout.
            continue
        if not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        elif name.endswith(".py") and _lines(target) != _lines(source):
            print(f"Your {name} differs from the handout's. Delete it to get the handout's.")
    if os.getcwd() not in sys.path:  # So that they can still be imported after a %cd.
        sys.path.append(os.getcwd())


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines()


def _install(lines: list[str], needs_torch: bool) -> None:
    """Install what is missing. Upgrading a library could break the user's other work."""
    missing = []
    for wanted in map(Requirement, lines):
        if wanted.marker and not wanted.marker.evaluate():
            continue
        version = _version(wanted.name)
        if version is None:
            missing.append(wanted)
        elif not wanted.specifier.contains(version, prereleases=True):
            print(
                f"You have {wanted.name} {version}. If checks go wrong, run"
                f' `%pip install "{wanted.name}{wanted.specifier}"` and restart the kernel.'
            )
    if not missing:
        return
    print(f"Installing {', '.join(sorted({wanted.name for wanted in missing}))}…", flush=True)
    if needs_torch and sys.platform == "linux" and not _version("torch"):
        _pip_install("torch", "--index-url", CPU_TORCH)
    done = _pip_install(*map(str, missing))
    if done.returncode:
        print(f"pip failed. Install them yourself, and run this cell again.\n{done.stderr}")
    importlib.invalidate_caches()


def _version(name: str) -> str | None:
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return None


def _pip_install(*words: str) -> "subprocess.CompletedProcess[str]":
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-input", *words]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def _import_package(folder: Path) -> None:
    sys.path.insert(0, str(folder))
    try:
        package = importlib.import_module("rlgrade")
    finally:
        sys.path.remove(str(folder))
    if Path(package.__path__[0]) != folder / "rlgrade":
        raise RuntimeError(
            "Another checker is loaded. Restart the kernel, and run this cell again."
        )
