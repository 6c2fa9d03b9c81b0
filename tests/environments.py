"""Virtual environments that borrow this one's libraries, so that nothing is downloaded."""

import importlib.metadata
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from packaging.requirements import Requirement

from support import ROOT

PIP = ["-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
LIBRARIES = Path(sysconfig.get_path("purelib"))


def empty_venv(folder):
    """Return a new environment's python and its site-packages."""
    venv.create(folder, symlinks=True)
    return folder / "bin" / "python", next(folder.glob("lib/python*/site-packages"))


def venv_with(folder, requirements):
    """Return the python of an environment that has these requirements, and theirs, and no more."""
    python, site = empty_venv(folder)
    waiting, seen = list(requirements), set()
    while waiting:
        wanted = Requirement(waiting.pop())
        if wanted.name in seen or (wanted.marker and not wanted.marker.evaluate({"extra": ""})):
            continue
        seen.add(wanted.name)
        found = importlib.metadata.distribution(wanted.name)
        waiting += found.requires or []
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(found.locate_file(top))
    return python


def installed(folder, source):
    """Install this project from a "wheel" or from "git". Return its script and its package."""
    project = folder / "project"
    for name in ("graders", "reference", "student_template"):
        shutil.copytree(ROOT / name, project / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, project)

    def run(*command):
        done = subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr

    if source == "wheel":
        run(sys.executable, *PIP, "wheel", *OFFLINE, ".")
        target = next(project.glob("*.whl"))
    else:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for words in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
            run("git", *words)
        target = f"git+{project.as_uri()}"
    python, site = empty_venv(folder / "venv")
    (site / "borrowed.pth").write_text(str(LIBRARIES))
    run(python, *PIP, "install", *OFFLINE, "--ignore-installed", target)
    shutil.rmtree(project)
    return python.with_name("rlgrade"), site / "rlgrade"


def is_public(path):
    """Say whether any user can reach a folder."""
    return all(folder.stat().st_mode & 0o001 for folder in [path, *path.parents])


def public_python(folder):
    """Return a python that any user can run, and its variables. This one may be in /root."""
    base = Path(sys.base_prefix)
    if is_public(base):
        return sys.executable, {}
    stdlib = Path(sysconfig.get_path("stdlib"))
    skipped = shutil.ignore_patterns("site-packages", "test", "idlelib", "config-*", "*.opt-?.pyc")
    shutil.copytree(stdlib, folder / stdlib.relative_to(base), ignore=skipped)
    for library in base.glob("lib/libpython*.so*"):
        shutil.copy(library, folder / "lib")
    (folder / "bin").mkdir()
    python = shutil.copy(sys.executable, folder / "bin" / "python")
    return python, {"LD_LIBRARY_PATH": str(folder / "lib"), "PYTHONPATH": str(LIBRARIES)}
