"""`rlgrade build`: what the two zips hold, that they work, and that secrets stay out."""

import ast
import importlib.metadata
import json
import os
import pickle
import platform
import shutil
import signal
import subprocess
import sys
import zipfile

import pytest
from packaging.requirements import Requirement

from environments import venv_with
from rlgrade.key.key import open_key
from rlgrade.common.locations import PARTS
from rlgrade.spec.settings import Settings, load_settings
from rlgrade.build.contents import course_readme, handout_files
from rlgrade.build.leaks import find_leaks
from rlgrade.build.template import template_files
from support import REFERENCE, ROOT, TEMPLATE, config, copy_of, edit, losers, rlgrade

SEED = "a secret of this course"
COURSE = f"""
parts = ["envs", "gradients"]
seed = "{SEED}"
visibility = "after_due_date"
call_seconds = 7.5
[points]
gradients = 20.5
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Build a course in which `gradients` needs the unassigned `planning`."""
    folder = tmp_path_factory.mktemp("built")
    done = rlgrade("build", "--out", folder, *config(folder, COURSE))
    assert done.returncode == 0, done.stderr
    (folder / "said").write_text(done.stdout, "utf-8")
    return folder


@pytest.fixture(scope="module")
def home_python(built):
    """A student's Python, which has only what requirements.txt asks for."""
    lines = contents(built / "handout.zip")["requirements.txt"].decode().splitlines()
    return venv_with(built / "venv", lines)


@pytest.fixture
def handout(built, tmp_path):
    shutil.unpack_archive(built / "handout.zip", tmp_path / "handout")
    return tmp_path / "handout"


@pytest.fixture
def clone(tmp_path):
    """A copy of the project, to plant secrets in."""
    for folder in ("graders", "reference"):
        shutil.copytree(ROOT / folder, tmp_path / "clone" / folder)
    return tmp_path / "clone"


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def inside(files, folder):
    return {name.removeprefix(folder) for name in files if name.startswith(folder)}


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")


def solve(folder, *parts):
    for part in parts:
        shutil.copy(REFERENCE / f"{part}.py", folder)


def test_handout_holds_only_assigned_and_given_parts(built):
    files = contents(built / "handout.zip")
    parts = {name for name in files if name[:-3] in PARTS}
    assert parts == {"envs.py", "gradients.py", "planning.py"}
    assert files["gradients.py"] == (TEMPLATE / "gradients.py").read_bytes()
    assert inside(files, "rlgrade/reference/") == {"core.py", "planning.py"}
    for name in ("core.py", "planning.py"):
        assert files[name] == files[f"rlgrade/reference/{name}"] == (REFERENCE / name).read_bytes()
    assert inside(files, "rlgrade/bundle/") == {"course.toml"} | {
        f"{part}.{section}.pickle"
        for part in ("envs", "gradients")
        for section in ("visible", "hints")
    }
    assert not [name for name in files if "staff" in name or "__pycache__" in name]
    assert "need them: planning.py." in (built / "said").read_text("utf-8")


@pytest.mark.parametrize("name", ["handout.zip", "autograder.zip"])
def test_settings_are_packed_without_the_seed(built, tmp_path, name):
    files = contents(built / name)
    (tmp_path / "packed.toml").write_bytes(files["rlgrade/bundle/course.toml"])
    assert load_settings(tmp_path / "packed.toml") == Settings(
        {"envs": 8, "gradients": 20.5}, call_seconds=7.5, visibility="after_due_date"
    )
    assert not [name for name, content in files.items() if SEED.encode() in content]


def test_readme_follows_the_settings():
    whole = template_files()["README.md"]
    assert course_readme(whole, Settings()) == whole
    text = course_readme(whole, Settings({"q_learning": 1, "gradients": 20.5}))
    headings = [line for line in text.splitlines() if line.startswith("## ") and ".py" in line]
    assert headings == ["## 4. q_learning.py (1 point)", "## 5. gradients.py (20.5 points)"]
    assert "## Rules" in text and "You get `rollouts.py` and `planning.py` complete" in text


def test_check_and_pytest_work_at_home(handout, home_python):
    check = [home_python, "-m", "rlgrade", "check", "--json", "results.json"]
    # As the `pytest` script does, this leaves the current folder off the path.
    script = "import sys; del sys.path[0]; import pytest; sys.exit(pytest.console_main())"
    for solved, code, score in [(["envs"], 1, 8), (["gradients"], 0, 28.5)]:
        solve(handout, *solved)
        done = run(*check, cwd=handout)
        assert done.returncode == code, done.stderr
        assert json.loads((handout / "results.json").read_text())["score"] == score
        done = run(home_python, "-c", script, cwd=handout)
        assert done.returncode == code and " passed" in done.stdout, done.stdout
    assert run(home_python, "-m", "rlgrade", "grade", ".", cwd=handout).returncode == 2


def test_known_mistake_is_named_at_home(handout, home_python):
    solve(handout, "envs", "gradients")
    edit(handout, "envs.py", "2 * state > self", "2 * state >= self")
    done = run(home_python, "-m", "rlgrade", "check", "--json", "results.json", cwd=handout)
    tests = json.loads((handout / "results.json").read_text())["tests"]
    assert any(test["extra_data"]["mistake"] for test in tests), done.stdout


def test_experiment_works_at_home(handout, home_python):
    solve(handout, "envs", "gradients")
    command = "experiment", "gradient-check", "--out", "plots"
    done = run(home_python, "-m", "rlgrade", *command, cwd=handout)
    assert done.returncode == 0, done.stderr
    assert list((handout / "plots").glob("*.png"))


@pytest.mark.timeout(120)
def test_watch_works_at_home(handout, home_python):
    command = [home_python, "-m", "rlgrade", "check", "--watch", "--only", "envs"]
    with subprocess.Popen(command, cwd=handout, stdout=subprocess.PIPE, encoding="utf-8") as child:

        def report():
            lines = []
            for line in child.stdout:
                if "Watching for saves" in line:
                    break
                lines.append(line)
            return "".join(lines).lower()

        try:
            assert "not started" in report()
            solve(handout, "envs")
            after = report()
            assert after and "not started" not in after
        finally:
            child.send_signal(signal.SIGTERM)


def test_check_needs_nothing_that_windows_lacks(handout, home_python):
    """Take away, in the checker and its workers, what only POSIX has."""
    (handout.parent / "sitecustomize.py").write_text(
        "import os, signal, socket, sys\n"
        # These pick their own system's ways as they load.
        "import click, numpy.random, psutil, subprocess, tempfile, unittest, zipfile\n"
        "import ctypes, multiprocessing, sysconfig; sysconfig.get_paths()\n"
        "sys.platform = 'win32'\n"
        "sys.modules.update(dict.fromkeys(['resource', 'fcntl', 'pwd', 'grp', 'termios']))\n"
        "del os.fork, os.setsid, os.killpg, os.geteuid, os.sched_getaffinity\n"
        "del signal.SIGUSR1, socket.send_fds, socket.recv_fds\n"
    )
    solve(handout, "envs", "gradients")
    done = subprocess.run(
        [home_python, "-m", "rlgrade", "check", "--json", "results.json"],
        cwd=handout,
        env=os.environ | {"PYTHONPATH": str(handout.parent)},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_handout_imports_only_what_every_student_has(built, home_python):
    """Lazy imports count too, but for the few that only staff or Linux reach."""
    guarded = {("key.py", "rlgrade.key.cache"), ("runner.py", "rlgrade.staff")}
    guarded |= {("run/limits.py", "resource")}
    absent = ("rlgrade.staff", "resource", "fcntl", "pwd", "grp", "termios")
    found = set()
    for name, source in contents(built / "handout.zip").items():
        for node in ast.walk(ast.parse(source)) if name.endswith(".py") else []:
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = [getattr(node, "module", alias.name) for alias in node.names]
                found |= {(name.removeprefix("rlgrade/"), module) for module in modules}
    assert {pair for pair in found if pair[1].startswith(absent)} <= guarded
    tops = {module.partition(".")[0] for _, module in found} - {"rlgrade", "core", *PARTS}
    script = f"from importlib.util import find_spec; print([m for m in {tops} if not find_spec(m)])"
    assert run(home_python, "-c", script, cwd=built).stdout == "[]\n"


def test_autograder_has_gradescope_s_scripts(built):
    with zipfile.ZipFile(built / "autograder.zip") as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o111 == 0o111
            assert subprocess.run(["bash", "-n"], input=archive.read(name)).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux.")
def test_run_autograder_writes_results_unless_the_grader_fails(built, tmp_path):
    """The real script, with its paths moved. clean_root.py runs it unchanged, after setup.sh."""
    home = tmp_path / "autograder"
    shutil.unpack_archive(built / "autograder.zip", home / "source")
    script = (home / "source/run_autograder").read_text()
    shared = "/tmp /var/tmp /dev/shm /dev/mqueue /run/lock"
    assert shared in script
    script = script.replace(shared, "/autograder/shared").replace("/autograder", str(home))
    script = script.replace("/opt/rlgrade/bin/python", sys.executable)
    (home / "shared").mkdir()
    (home / "shared").chmod(0o1777)
    edit(copy_of(REFERENCE, home), "envs.py", "2 * state > self", "2 * state >= self")
    path = home / "results/results.json"

    done = run("bash", "-c", script, cwd=home)
    assert done.returncode == 0 and "Making" not in done.stderr, done.stderr
    results = json.loads(path.read_text())
    assert losers(results) == {"envs.FlakyTramMDP"}
    assert sum(test["max_score"] for test in results["tests"]) == pytest.approx(28.5)
    assert results["visibility"] == "after_due_date"
    assert not any(folder.stat().st_mode & 0o077 for folder in [home, *home.iterdir()])

    (home / "source/rlgrade/bundle/envs.hidden.pickle").write_bytes(b"")
    assert run("bash", "-c", script, cwd=home).returncode == 2
    assert not path.exists()


def test_the_autograder_pins_the_versions_that_it_was_built_with(built):
    lines = contents(built / "autograder.zip")["constraints.txt"].decode().splitlines()
    wanted = [Requirement(line) for line in lines]

    def allowed(name, python):
        found = [each for each in wanted if each.name == name]
        here = [
            r for r in found if not r.marker or r.marker.evaluate({"python_full_version": python})
        ]
        return {str(each.specifier) for each in here}

    for name in ("numpy", "torch", "sympy", "click"):  # sympy comes with torch.
        version = importlib.metadata.version(name).partition("+")[0]
        assert allowed(name, platform.python_version()) == {f"=={version}", f"<={version}"}
        assert allowed(name, "3.6.0") == {f"<={version}"}


# Stands in for apt-get, and for python3 making an environment whose pip only keeps a log.
FAKE_PYTHON = """#!/bin/bash
if [[ $2 == venv ]]; then mkdir -p "$3/bin"; cp "$0" "$3/bin/python"
elif [[ $2 == pip ]]; then echo "$@" >> {log}
else exec {python} "$@"
fi
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux.")
def test_setup_fails_unless_the_reference_gets_full_marks(built, tmp_path):
    """The real script, with its paths moved and nothing installed. clean_root.py installs."""
    source, log = tmp_path / "source", tmp_path / "log"
    shutil.unpack_archive(built / "autograder.zip", source)
    script = (source / "setup.sh").read_text().replace("/autograder", str(tmp_path))
    script = script.replace("/opt/rlgrade", str(tmp_path / "venv"))
    for name, text in [("apt-get", "#!/bin/bash"), ("python3", FAKE_PYTHON)]:
        (tmp_path / name).write_text(text.format(log=log, python=sys.executable))
        (tmp_path / name).chmod(0o755)
    script = f"PATH={tmp_path}:$PATH\n{script}"

    done = run("bash", "-c", script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    _, *installs = log.read_text().splitlines()  # The first is of pip itself.
    assert len(installs) == 2 and all(f"{source}/constraints.txt" in line for line in installs)

    edit(source, "rlgrade/reference/envs.py", "2 * state > self", "2 * state >= self")
    done = run("bash", "-c", script, cwd=tmp_path)
    assert done.returncode == 1 and "does not get full marks" in done.stderr


def hidden_key():
    return open_key(SEED).locate("envs", "hidden").read_bytes()


def one_hidden_case():
    key = open_key(SEED)
    visible, hidden = (
        {case.blob for cases in key.section("gradients", section).values() for case in cases}
        for section in ("visible", "hidden")
    )
    return pickle.dumps({"example": min(hidden - visible)})


SECRETS = {
    "solution code from gradients.py": (REFERENCE / "gradients.py").read_bytes,
    "solution code from reinforce.py": (REFERENCE / "reinforce.py").read_bytes,  # Not assigned.
    "catalogue code from rollouts": (REFERENCE / "mistakes/rollouts.toml").read_bytes,
    "the secret seed": COURSE.encode,
    "a hidden case of envs": hidden_key,
    "a hidden case of gradients": one_hidden_case,
}


def refusal(clone, tmp_path, course=COURSE):
    """Build, see that the earlier zip is all that there is, and return the message."""
    out = tmp_path / "out"
    out.mkdir()
    (out / "handout.zip").touch()
    done = rlgrade("build", "--out", out, *config(tmp_path, course), cwd=clone / "graders")
    assert done.returncode == 2, done.stdout
    assert {path.name: path.read_text() for path in out.iterdir()} == {"handout.zip": ""}
    return done.stderr


@pytest.mark.parametrize("secret", SECRETS)
def test_stray_secret_stops_the_build(built, clone, tmp_path, secret):
    (clone / "graders/rlgrade/checks/stray.bak").write_bytes(SECRETS[secret]())
    message = refusal(clone, tmp_path)
    assert f"rlgrade/checks/stray.bak holds {secret}" in message
    assert SEED not in message


def test_solution_that_lost_its_markers_stops_the_build(clone, tmp_path):
    path = clone / "reference/envs.py"
    source = path.read_text("utf-8")
    path.write_text(source.replace("# BEGIN SOLUTION", "", 1).replace("# END SOLUTION", "", 1))
    assert "envs.py holds solution code: __init__" in refusal(clone, tmp_path, 'parts = ["envs"]')


@pytest.mark.parametrize(
    "text, leaks",
    [
        # Part of a solution, spaced and commented in another way.
        ("\t# for t,reward in enumerate(rewards):  # Each\r\n# total+=discount ** t*reward\r\n"
         "return total", True),
        ("return float(np.sum(weights * points) / weights.sum())", True),
        ("total = 0.0\nreturn total\nfor t, reward in enumerate(rewards):", False),
        ("\n".join(template_files().values()), False),
    ],
    ids=["respaced", "one-liner", "generic lines", "docstrings"],
)  # fmt: skip
def test_leak_check_tells_solutions_from_common_lines(text, leaks):
    settings, key = Settings({"envs": 8}), open_key(SEED)
    files = handout_files(settings, key)
    files["README.md"] += text.encode()
    assert bool(find_leaks(files, settings, key, SEED)) == leaks


def test_visible_key_that_is_the_hidden_one_is_a_leak():
    settings, key = Settings({"envs": 8}), open_key(SEED)
    files = handout_files(settings, key)
    key.loaded["envs", "visible"] = key.section("envs", "hidden")
    assert find_leaks(files, settings, key, SEED) == [
        "The visible key of envs holds all of its hidden cases."
    ]
