"""The bundled assignment as it is handed out: its template, its two zips, and the wheel."""

import json
import shutil
import sys

import pytest

from builds import contents, inside, python_for, run
from environments import installed
from kernels import hand_out, opened
from rlgrade.build.files import read_tree
from rlgrade.build.readme import course_readme
from rlgrade.build.template import template_files
from rlgrade.common.errors import AuthorError
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.key.opening import open_assignment
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.manifest import read_manifest
from rlgrade.spec.settings import Settings
from rlgrade.submission.imports import module_at
from support import (
    REFERENCE,
    ROOT,
    TEMPLATE,
    config,
    copy_of,
    edit,
    losers,
    output_of,
    prepend,
    rlgrade,
)

EVERY_PART = Settings(read_manifest(DEFAULT_ASSIGNMENT).points)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    done = rlgrade("build", "--out", folder)
    assert done.returncode == 0, done.stderr
    return folder


def test_the_template_is_current():
    assert read_tree(TEMPLATE) == template_files(open_assignment(DEFAULT_ASSIGNMENT), EVERY_PART)


def test_readme_follows_the_settings():
    whole = (TEMPLATE / "README.md").read_text("utf-8")
    settings = Settings({"q_learning": 1, "gradients": 20.5})
    text = course_readme(whole, open_assignment(DEFAULT_ASSIGNMENT), settings)
    headings = [line for line in text.splitlines() if line.startswith("## ") and ".py" in line]
    assert headings == ["## 4. q_learning.py (1 point)", "## 5. gradients.py (20.5 points)"]
    assert "## Rules" in text and "You get `rollouts.py` and `planning.py` complete" in text


def test_no_figure_goes_stale_when_walking_costs_2(tmp_path):
    folder = copy_of(DEFAULT_ASSIGNMENT, tmp_path / "graders", "policy_gradients")
    reference = copy_of(REFERENCE, tmp_path, "reference")
    edit(reference, "envs.py", "Outcome(1.0, -1.0, state + 1)", "Outcome(1.0, -2.0, state + 1)")
    outline = open_assignment(DEFAULT_ASSIGNMENT).outline
    changed = Assignment(read_manifest(folder), outline)
    with pytest.raises(AuthorError, match='envs.py should say "Walk: reward −2, to s'):
        template_files(changed, EVERY_PART)

    outline.stubs["envs"] = outline.stubs["envs"].replace("Walk: reward −1", "Walk: reward −2")
    readme = template_files(changed, EVERY_PART)["README.md"].decode()
    assert '"walk, walk, tram" has utility −6,' in readme
    assert "V* is −56/9, −38/9, −20/9, −4, −2," in readme


def test_the_handout_is_the_template_and_has_no_code_that_makes_the_key(built):
    files = contents(built / "handout.zip")
    assert {name: files[name] for name in read_tree(TEMPLATE)} == read_tree(TEMPLATE)
    assert {name.partition("/")[0] for name in inside(files, "rlgrade/bundle/")} == {
        *("assignment.toml", "course.toml", "key", "reference", "probes", "experiments"),
        "notebook-a9ac94e5.json",
    }
    assert inside(files, "rlgrade/bundle/reference/") == {"core.py"}
    assert not [name for name in inside(files, "rlgrade/rl/") if name.startswith(("cases", "view"))]


def test_the_kit_and_an_experiment_work_at_home(built, tmp_path):
    python = python_for(built / "handout.zip")
    shutil.unpack_archive(built / "handout.zip", tmp_path)
    kit = [module_at(name) for name in contents(built / "handout.zip") if "rlgrade/rl/" in name]
    done = run(python, "-c", "; ".join(f"import {module}" for module in kit), cwd=tmp_path)
    assert kit and done.returncode == 0, done.stderr
    shutil.copytree(REFERENCE, tmp_path, dirs_exist_ok=True)
    command = "experiment", "gradient-check", "--out", "plots"
    done = run(python, "-m", "rlgrade", *command, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert list((tmp_path / "plots").glob("*.png"))


def test_the_autograder_pins_torch_and_takes_it_from_the_cpu_index(built):
    files = contents(built / "autograder.zip")
    assert b"download.pytorch.org/whl/cpu" in files["setup.sh"]
    pinned = {line.partition("<=")[0] for line in files["constraints.txt"].decode().splitlines()}
    assert {"torch", "sympy", "matplotlib"} <= pinned  # sympy comes with torch.


def test_the_autograder_mends_a_shared_base_class(built, tmp_path):
    shutil.unpack_archive(built / "autograder.zip", tmp_path / "source")
    folder = copy_of(REFERENCE, tmp_path)
    prepend(folder, "q_learning.TabularAgent", "epsilon = 0.0")
    words = ["grade", folder, "--only", "q_learning", "--json"]
    assert rlgrade(*words, tmp_path / "here.json").returncode == 0
    assert rlgrade(*words, tmp_path / "zip.json", cwd=tmp_path / "source").returncode == 0
    here, zipped = (json.loads((tmp_path / name).read_text()) for name in ("here.json", "zip.json"))
    statuses = [[test["extra_data"]["status"] for test in each["tests"]] for each in (here, zipped)]
    assert statuses[0] == statuses[1] and "lent" in statuses[1]


@pytest.mark.parametrize(
    "kind, old, new", [("svg", b"#ffffff", b"#eeeeee"), ("png", b"tEXt", b"iTXt")]
)
def test_a_plot_replaces_an_empty_file_and_its_own_but_no_other(tmp_path, kind, old, new):
    command = ["experiment", "gradient-check", "--out", tmp_path, "--format", kind]
    path = tmp_path / f"gradient-check.{kind}"
    path.touch()
    for _ in range(2):
        done = rlgrade(*command)
        assert done.returncode == 0 and path.stat().st_size, done.stderr
    for users in (path.read_bytes().replace(old, new), b"mine"):
        path.write_bytes(users)
        done = rlgrade(*command)
        assert (done.returncode, done.stdout) == (2, "") and "left as it is" in done.stderr
        assert path.read_bytes() == users


def test_a_plot_of_the_first_release_is_replaced(tmp_path):
    path = tmp_path / "gradient-check.png"
    shutil.copy(ROOT / "tests/stored/0.1.0/gradient-check.png", path)
    before = path.stat().st_ino
    assert rlgrade("experiment", "gradient-check", "--out", tmp_path).returncode == 0
    assert path.stat().st_ino != before


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux confines.")
def test_a_wheel_grades_and_builds_but_hides_its_solutions(tmp_path):
    script, package = installed(tmp_path, source="wheel")
    folder, solution = copy_of(REFERENCE, tmp_path), package / "bundled/reference/envs.py"
    prepend(folder, "envs.FlakyTramMDP", f"open({str(solution)!r}).close()")

    def graded(*args):
        run(script, "grade", folder, "--only", "envs", "--json", "out.json", *args, cwd=tmp_path)
        return json.loads((tmp_path / "out.json").read_text())

    results = graded()
    assert losers(results) == {"envs.FlakyTramMDP"} and results["score"] > 0
    assert "PermissionError" in output_of(results, "envs.FlakyTramMDP")
    assert graded("--no-sandbox")["score"] == 8

    done = run(script, "build", "--out", ".", *config(tmp_path, 'parts = ["envs"]'), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    handout = contents(tmp_path / "handout.zip")
    assert [name for name in handout if "reference" in name] == ["rlgrade/bundle/reference/core.py"]
    assert b"torch" in handout["requirements.txt"] and b"jinja2" not in handout["requirements.txt"]
    assert not [name for name in contents(tmp_path / "autograder.zip") if "bundled" in name]


def test_the_notebook_runs_untouched_and_then_checks_and_plots_a_solution(built, tmp_path):
    with opened(hand_out(built, tmp_path)) as student:
        assert student.run_all() == []
        assert student.run("check()").count("todo  ") == 38
        assert "gradient [[1.0, 2.0]]" in student.run_cell("torch_demo()")
        for part in EVERY_PART.points:
            student.run((ROOT / "tests/solutions/plain" / f"{part}.py").read_text("utf-8"))
        assert "Score: 100 / 100" in student.run("check()")
        assert "total variance" in student.run("experiment('variance', episodes=200)")
        assert student.outputs[1].data["image/png"].startswith("iVBOR")
