"""Installed outside the checkout, rlgrade takes a new assignment through every command."""

import json
import shutil
import sys

import pytest

from builds import contents, run
from classes import read_csv
from environments import installed
from support import copy_of, edit, losers, output_of, prepend, rlgrade

FROM_ONE = ("polynomials.py", "enumerate(coefficients)", "enumerate(coefficients, 1)")
HINT = "every power is one too high"


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    return installed(tmp_path_factory.mktemp("installed"), source="git")[0].parent


def test_new_overwrites_nothing(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    done = rlgrade("new", tmp_path)
    assert done.returncode == 2 and "already has .gitignore" in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {".gitignore": "mine"}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux confines.")
def test_the_starter_goes_through_every_command(scripts, tmp_path):
    def said(*words, cwd=tmp_path, code=0, program="rlgrade"):
        done = run(scripts / program, *words, cwd=cwd)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def graded(*words, **options):
        said(*words, "--json", tmp_path / "results.json", **options)
        return json.loads((tmp_path / "results.json").read_text())

    assert "rlgrade build" in said("new", "hw")
    hw, chosen = tmp_path / "hw", ("--assignment", "hw")
    assert "course.toml" in (hw / ".gitignore").read_text()
    assert "Score: 10 / 10" in said("grade", "reference", cwd=hw)
    assert "No misses" in said("audit", "--quick", cwd=hw)

    right, wrong, nosy = (copy_of(hw / "reference", tmp_path / "class", name) for name in "abc")
    edit(wrong, *FROM_ONE)
    prepend(nosy, "averages.MovingAverage", f"open({str(hw / 'reference/averages.py')!r}).close()")
    assert "PermissionError" in output_of(graded("grade", nosy, *chosen), "averages.MovingAverage")
    assert HINT in said("diff", wrong, *chosen)
    said("grade-class", "class", "--out", "out", *chosen)
    assert [float(row["score"]) for row in read_csv(tmp_path / "out/grades.csv")] == [10, 7, 6]

    said("build", "--out", "dist", *chosen)
    assert b"it is\n6.5." in contents(tmp_path / "dist/handout.zip")["README.md"]
    for name in ("handout", "autograder"):
        shutil.unpack_archive(tmp_path / f"dist/{name}.zip", tmp_path / name)
    shutil.rmtree(hw)
    own = dict(cwd=tmp_path / "autograder", program="python")
    assert losers(graded("-m", "rlgrade", "grade", wrong, **own)) == {"polynomials.evaluate"}

    # The installed rlgrade comes with another assignment, and must not check that one.
    handout = tmp_path / "handout"
    shutil.copytree(wrong, handout, dirs_exist_ok=True)
    assert HINT in said("-m", "rlgrade", "check", cwd=handout, code=1, program="python")
    assert HINT in said("check", cwd=handout, code=1)
    script = "import sys; del sys.path[0]; import pytest; sys.exit(pytest.console_main())"
    for folder, words in [(handout, []), (tmp_path, ["handout"])]:
        tested = said("-c", script, *words, cwd=folder, code=1, program="python")
        assert "1 failed, 2 passed" in tested
