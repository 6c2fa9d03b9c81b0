"""Follows docs/adding-a-question.md in a copy of the project, and then breaks the grader."""

import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from support import ROOT, append, copy_of, edit, rlgrade

NAME = "rollouts.n_step_return"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    for folder in ("graders", "reference", "student_template"):
        shutil.copytree(ROOT / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__"))
    page = (ROOT / "docs" / "adding-a-question.md").read_text("utf-8")
    additions = re.findall(r"to the end of `(.*?)`.*?```\w+\n(.*?)```", page, re.DOTALL)
    assert len(additions) == 3
    for file, code in additions:
        append(root, file, code)
    subprocess.run(
        [sys.executable, "-m", "rlgrade.build.template"], cwd=root / "graders", check=True
    )
    return root


def run(project, *args):
    return rlgrade(*args, cwd=project / "graders")  # There, `-m rlgrade` finds the copy.


def audit(project):
    return run(project, "audit", "--quick", "--only", NAME, "--solution", project / "reference")


def test_the_template_the_grade_and_the_audit_follow(project):
    assert (
        "not started" in run(project, "check", project / "student_template", "--only", NAME).stdout
    )
    assert (
        "Score: 12 / 12"
        in run(project, "grade", project / "reference", "--only", "rollouts").stdout
    )
    done = audit(project)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "named as themselves: 1 of 1" in done.stdout


def test_the_handout_and_the_diff_follow(project, tmp_path):
    wrong = copy_of(project / "reference", tmp_path)
    edit(wrong, "rollouts.py", "total += discount**n * values[n]", "total = total + values[n]")
    assert "lies n steps ahead" in " ".join(
        run(project, "diff", wrong, "--only", NAME).stdout.split()
    )
    (tmp_path / "course.toml").write_text('parts = ["rollouts"]')
    built = run(project, "build", "--out", tmp_path, "--config", tmp_path / "course.toml")
    assert built.returncode == 0, built.stderr
    zipfile.ZipFile(tmp_path / "handout.zip").extractall(tmp_path / "handout")
    home = next((tmp_path / "handout").rglob("test_assignment.py")).parent
    assert "values[n]" not in (home / "rollouts.py").read_text("utf-8")
    shutil.copy(wrong / "rollouts.py", home)
    assert "lies n steps ahead" in " ".join(
        rlgrade("check", "--only", NAME, cwd=home).stdout.split()
    )


def test_the_audit_exits_1_on_weak_cases_a_stale_entry_and_a_failing_solution(project, tmp_path):
    broken = shutil.copytree(project, tmp_path / "broken")
    edit(broken, "graders/rlgrade/checks/rollouts.py", "draw.discount(discount), n=n", "1.0, n=1")
    append(
        broken,
        "reference/mistakes/rollouts.toml",
        "[n_step_return.old]\nedits = [['gone', '']]\nhint = ''",
    )
    done = run(broken, "audit", "--quick", "--only", NAME, "--solution", ROOT / "reference")
    assert done.returncode == 1
    for words in (
        "value-undiscounted is not caught",
        "survives",
        "'gone' occurs 0",
        "does not define",
    ):
        assert words in done.stdout
