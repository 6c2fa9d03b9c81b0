"""Installed outside the checkout, the grader works, and hides the reference inside itself."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from environments import LIBRARIES, empty_venv
from support import REFERENCE, ROOT, config, copy_of, losers, output_of, prepend

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr


def wheel(project):
    run(*PIP, "wheel", *OFFLINE, ".", cwd=project)
    return next(project.glob("*.whl"))


def git_url(project):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *words, cwd=project)
    return f"git+{project.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def installed(request, tmp_path_factory):
    """Return the `rlgrade` script of a new environment, and the package's folder there."""
    top = tmp_path_factory.mktemp("installed")
    for folder in ("graders", "reference", "student_template"):
        shutil.copytree(ROOT / folder, top / "project" / folder)
    for file in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, top / "project")
    python, site = empty_venv(top / "venv")
    (site / "borrowed.pth").write_text(str(LIBRARIES))
    target = request.param(top / "project")
    run(python, *PIP[1:], "install", *OFFLINE, "--ignore-installed", target, cwd=top)
    shutil.rmtree(top / "project")
    return python.with_name("rlgrade"), site / "rlgrade"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux confines.")
def test_grade_works_and_hides_the_installed_reference(installed, tmp_path):
    script, package = installed
    folder = copy_of(REFERENCE, tmp_path)
    prepend(folder, "envs.FlakyTramMDP", f"open({str(package / 'reference/envs.py')!r}).close()")

    def graded(*args):
        run(script, "grade", folder, "--only", "envs", "--json", "out.json", *args, cwd=tmp_path)
        return json.loads((tmp_path / "out.json").read_text())

    results = graded()
    assert losers(results) == {"envs.FlakyTramMDP"} and results["score"] > 0
    assert "PermissionError" in output_of(results, "envs.FlakyTramMDP")
    assert graded("--no-sandbox")["score"] == 8


def test_build_leaves_the_installed_solutions_out_of_the_handout(installed, tmp_path):
    run(installed[0], "build", "--out", ".", *config(tmp_path, 'parts = ["envs"]'), cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "handout.zip") as handout:
        assert [name for name in handout.namelist() if "reference" in name] == [
            "rlgrade/reference/core.py"
        ]
        required = handout.read("requirements.txt").decode()
    assert "numpy" in required and "jinja2" not in required and "ruff" not in required
