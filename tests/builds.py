"""Looking into the zips that `rlgrade build` writes, and running what is in them."""

import subprocess
import zipfile

from environments import venv_with
from support import config, rlgrade

SEED = "a secret of this course"


def build(folder, course, *args):
    """Build into a folder, with these settings and a known seed. Return what the command said."""
    settings = config(folder, f'seed = "{SEED}"\n{course}')
    done = rlgrade("build", "--out", folder, *settings, *args)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(assignment, *args):
    """Build, see that an earlier zip is all that there is afterwards, and return the message."""
    out = assignment.parent / "out"
    out.mkdir()
    (out / "handout.zip").touch()
    done = rlgrade("build", "--out", out, "--assignment", assignment, *args)
    assert done.returncode == 2 and "fault of the grader" not in done.stderr, done.stderr
    assert {path.name: path.read_text() for path in out.iterdir()} == {"handout.zip": ""}
    return done.stderr


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def inside(files, folder):
    return {name.removeprefix(folder) for name in files if name.startswith(folder)}


def python_for(path):
    """Return a Python that has only what a zip's requirements.txt asks for."""
    lines = contents(path)["requirements.txt"].decode().splitlines()
    return venv_with(path.with_suffix(".venv"), lines)


def run(*command, cwd, **options):
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)
