"""`rlgrade build`: what the two zips hold, that they work, and what stops a build."""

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
import tomli
from packaging.requirements import Requirement

import authoring
import tiny
from builds import SEED, build, contents, inside, python_for, refusal, run
from rlgrade.build.contents import checker_files
from rlgrade.build.imports import modules_imported
from rlgrade.build.leaks import find_leaks
from rlgrade.build.readme import course_readme
from rlgrade.build.requirements import FOR_GRADING, FOR_TORCH
from rlgrade.build.template import template_files
from rlgrade.key.opening import open_assignment, open_key
from rlgrade.spec.settings import Settings, load_settings
from rlgrade.submission.imports import module_at
from support import ROOT, append, config, edit, losers, output_of, rlgrade

# `stats` needs the unassigned `sums`.
COURSE = """
parts = ["stats", "dice"]
visibility = "after_due_date"
call_seconds = 7.5
[points]
stats = 20.5
"""
NO_SQUARE = ("stats.py", "(value - centre) ** 2", "abs(value - centre)")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux.")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    (folder / "said").write_text(build(folder, COURSE, "--assignment", tiny.TINY), "utf-8")
    return folder


@pytest.fixture(scope="module")
def home_python(built):
    return python_for(built / "handout.zip")


@pytest.fixture(scope="module")
def gradescope_python(built):
    return python_for(built / "autograder.zip")


@pytest.fixture
def handout(built, tmp_path):
    shutil.unpack_archive(built / "handout.zip", tmp_path / "handout")
    return tmp_path / "handout"


def solve(folder, *parts):
    for part in parts:
        shutil.copy(tiny.REFERENCE / f"{part}.py", folder)


def test_handout_holds_only_assigned_stubs_given_files_and_probes(built):
    files = contents(built / "handout.zip")
    assert {name for name in files if "/" not in name} == {
        *("stats.py", "dice.py", "sums.py", "units.py"),
        *("README.md", "requirements.txt", "pytest.ini", "test_assignment.py"),
    }
    assert files["stats.py"].count(b"raise NotImplementedError") == 5
    for name in ("units.py", "sums.py"):
        whole = (tiny.REFERENCE / name).read_bytes()
        assert files[name] == files[f"rlgrade/bundle/reference/{name}"] == whole
    assert inside(files, "rlgrade/bundle/") == {
        "notebook-ddeef008.json",
        *("assignment.toml", "course.toml", "probes/stats.py", "key/outline.pickle"),
        *("reference/units.py", "reference/sums.py"),
        *(f"key/{part}.{s}.pickle" for part in ("stats", "dice") for s in ("visible", "hints")),
    }
    folders = {name.split("/")[1] for name in files if name.count("/") > 1}
    assert folders == set(
        "bundle cli common judge key notebook probe result search spec submission view".split()
    )
    assert not [name for name in files if "staff" in name or "__pycache__" in name]
    assert "need them: sums.py." in (built / "said").read_text("utf-8")


@pytest.mark.parametrize("name", ["handout.zip", "autograder.zip"])
def test_settings_are_packed_without_the_seed(built, tmp_path, name):
    shutil.unpack_archive(built / name, tmp_path)
    assert load_settings(open_assignment(tmp_path / "rlgrade/bundle")) == Settings(
        {"stats": 20.5, "dice": 30}, call_seconds=7.5, visibility="after_due_date"
    )
    assert not [name for name, data in contents(built / name).items() if SEED.encode() in data]


@pytest.mark.parametrize("name", ["handout.zip", "autograder.zip"])
def test_a_zip_installs_nothing_that_only_another_assignment_requires(built, name):
    files = contents(built / name)
    text = b"".join(content for path, content in files.items() if "/" not in path)
    assert b"numpy>=1.26.4\n" in files["requirements.txt"]
    assert b"torch" not in text and b"matplotlib" not in text
    assert not [path for path in files if "policy_gradients" in path or "/rl/" in path]


def test_the_package_depends_on_all_that_the_zips_install():
    project = tomli.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert {*FOR_GRADING, *FOR_TORCH} <= set(project["dependencies"])


def test_readme_follows_the_settings_and_says_how_to_check():
    own = (tiny.TINY / "handout/README.md").read_text("utf-8")
    settings = Settings({"stats": 1, "dice": 20.5})
    for source in (own, None):
        text = course_readme(source, tiny.assignment(), settings)
        assert [line for line in text.splitlines() if line.startswith(("# ", "## "))] == [
            "# Sums and dice",
            "## Checking your work",
            "## stats.py (1 point)",
            "## dice.py (20.5 points)",
            "## Given files",
        ]
        assert "check --only stats.mean`" in text and "You get `sums.py` complete" in text
    assert "Write `roll` and `tally`." in text


def test_readme_keeps_its_own_section_on_checking():
    own = "# Sums\n\n## Checking your work\n\nAsk us.\n"
    assert course_readme(own, tiny.assignment(), load_settings(tiny.assignment())) == own


def test_check_and_pytest_work_at_home(handout, home_python):
    check = [home_python, "-m", "rlgrade", "check", "--json", "results.json"]
    # As the `pytest` script does, this leaves the current folder off the path.
    script = "import sys; del sys.path[0]; import pytest; sys.exit(pytest.console_main())"
    for solved, code, score in [("dice", 1, 30), ("stats", 0, 50.5)]:
        solve(handout, solved)
        done = run(*check, cwd=handout)
        assert done.returncode == code, done.stderr
        assert json.loads((handout / "results.json").read_text())["score"] == score
        done = run(home_python, "-c", script, cwd=handout)
        assert done.returncode == code and " passed" in done.stdout, done.stdout
    assert run(home_python, "-m", "rlgrade", "grade", ".", cwd=handout).returncode == 2


def test_known_mistake_is_named_at_home(handout, home_python):
    solve(handout, "stats", "dice")
    edit(handout, *NO_SQUARE)
    done = run(home_python, "-m", "rlgrade", "check", cwd=handout)
    assert "the distances are not squared" in done.stdout


@pytest.mark.timeout(120)
def test_watch_works_at_home(handout, home_python):
    command = [home_python, "-m", "rlgrade", "check", "--watch", "--only", "dice"]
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
            solve(handout, "dice")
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
    solve(handout, "stats", "dice")
    check = [home_python, "-m", "rlgrade", "check", "--json", "results.json"]
    done = run(*check, cwd=handout, env=os.environ | {"PYTHONPATH": str(handout.parent)})
    assert (done.returncode, done.stderr) == (0, "")


def test_every_module_of_a_handout_imports_at_home(built, handout, home_python):
    modules = {
        module_at(name)
        for name in contents(built / "handout.zip")
        if name.startswith("rlgrade/") and "/bundle/" not in name
    }
    script = "; ".join(f"import {module}" for module in sorted(modules - {"rlgrade.__main__"}))
    done = run(home_python, "-c", script, cwd=handout)
    assert done.returncode == 0, done.stderr


def test_handout_imports_only_what_every_student_has(built, home_python):
    """Lazy imports count too, but for the few that only staff, Linux or a tensor reach."""
    files = contents(built / "handout.zip")
    del files["rlgrade/__init__.py"]  # It names the authors' interface, for type checkers.
    found = {(name, module) for name in files for module in modules_imported(name, files[name])}
    withheld = {
        module_at(path.relative_to(ROOT / "graders").as_posix())
        for path in (ROOT / "graders/rlgrade").glob("*/**/*.py")
    } - set(map(module_at, files))
    posix = {"resource", "fcntl", "pwd", "grp", "termios"}
    assert {pair for pair in found if pair[1] in withheld | posix} == {
        ("rlgrade/key/opening.py", "rlgrade.key.cache"),
        ("rlgrade/cli/experiment.py", "rlgrade.result.grader"),
        ("rlgrade/probe/limits.py", "resource"),
    }
    tops = {module.partition(".")[0] for _, module in found} - {"rlgrade", "sums", "units"}
    script = f"from importlib.util import find_spec; print([m for m in {tops} if not find_spec(m)])"
    assert run(home_python, "-c", script, cwd=built).stdout == "['torch']\n"


def test_autograder_has_gradescope_s_scripts(built):
    with zipfile.ZipFile(built / "autograder.zip") as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o111 == 0o111
            assert subprocess.run(["bash", "-n"], input=archive.read(name)).returncode == 0


@linux_only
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
    edit(tiny.right_copy(home), "stats.py", "total(values) / len(values)", "total(values)")
    path = home / "results/results.json"

    done = run("bash", "-c", script, cwd=home)
    assert done.returncode == 0 and "Making" not in done.stderr, done.stderr
    results = json.loads(path.read_text())
    assert losers(results) == {"stats.mean"}
    assert "stats.mean" in output_of(results, "stats.variance")  # It was lent the right one.
    assert sum(test["max_score"] for test in results["tests"]) == pytest.approx(50.5)
    assert results["visibility"] == "after_due_date"
    assert not any(folder.stat().st_mode & 0o077 for folder in [home, *home.iterdir()])

    (home / "source/rlgrade/bundle/key/dice.hidden.pickle").write_bytes(b"")
    assert run("bash", "-c", script, cwd=home).returncode == 2
    assert not path.exists()


def test_autograder_s_requirements_are_enough_for_staff(built, gradescope_python, tmp_path):
    shutil.unpack_archive(built / "autograder.zip", tmp_path / "source")
    wrong = tiny.right_copy(tmp_path)
    edit(wrong, *NO_SQUARE)
    for command in ("grade", "diff"):
        words = ["-m", "rlgrade", command, wrong, "--no-sandbox"]
        done = run(gradescope_python, *words, cwd=tmp_path / "source")
        assert "the distances are not squared" in done.stdout, done.stderr
    done = run(gradescope_python, "-m", "rlgrade", "build", "--out", ".", cwd=tmp_path / "source")
    assert done.returncode == 2 and "was itself built" in done.stderr


def test_the_autograder_pins_the_versions_that_it_was_built_with(built):
    lines = contents(built / "autograder.zip")["constraints.txt"].decode().splitlines()
    wanted = [Requirement(line) for line in lines]

    def allowed(name, python):
        found = [each for each in wanted if each.name == name]
        here = [
            r for r in found if not r.marker or r.marker.evaluate({"python_full_version": python})
        ]
        return {str(each.specifier) for each in here}

    for name in ("numpy", "click", "pluggy"):  # pluggy comes with pytest.
        version = importlib.metadata.version(name)
        assert allowed(name, platform.python_version()) == {f"=={version}", f"<={version}"}
        assert allowed(name, "3.6.0") == {f"<={version}"}


# Stands in for python3 making an environment, whose pip only keeps a log.
FAKE_PYTHON = """#!/bin/bash
if [[ $2 == venv ]]; then mkdir -p "$3/bin"; cp "$0" "$3/bin/python"
elif [[ $2 == pip ]]; then echo "$@" >> {log}
else exec {python} "$@"
fi
"""


@linux_only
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
    _, install = log.read_text().splitlines()  # The first is of pip itself.
    assert f"{source}/constraints.txt" in install

    edit(source / "rlgrade/bundle/reference", *NO_SQUARE)
    done = run("bash", "-c", script, cwd=tmp_path)
    assert done.returncode == 1 and "does not get full marks" in done.stderr


DOUBLE = """
def double(x):
    return 2 * x
"""
DOUBLES = """
@part.value("double", "doubles")
def numbers(draw):
    yield dict(x=draw.value())
"""


def test_build_names_given_helpers_and_names_with_no_hidden_case(tmp_path):
    reference = DOUBLE + "def shown(x):\n    return [x]\ndef half(x):\n    return x / 2\n"
    checks = DOUBLES + "part.value('half', 'halves')(lambda draw: [dict(x=3.0)])"
    said = build(tmp_path, "", "--assignment", authoring.assignment(tmp_path, reference, checks))
    assert "nor marked as solutions: work.shown.\n" in said
    assert "the hidden cases of work.half are the visible ones" in said
    stub = contents(tmp_path / "handout.zip")["work.py"].decode()
    assert "return [x]" in stub and stub.count("raise NotImplementedError") == 2


PROBED = DOUBLES.replace('"doubles"', '"doubles", probe=call')
REFUSED = {
    "the reference does not get full marks. It fails work.double[value].": dict(
        reference=f"def double(x):\n    open({__file__!r}).close()\n    return 2 * x"
    ),
    "the untouched stubs pass work.double[value].": dict(
        reference=DOUBLE + "    # BEGIN SOLUTION\n    pass\n    # END SOLUTION\n"
    ),
    "work.py imports tools, which students do not get": {
        "reference": "import tools\n" + DOUBLE,
        "reference/tools.py": "",
    },
    "probes/work.py imports yaml. Add its package to `requires`": dict(probes="import yaml"),
    "experiments/plot.py is handed out, but imports rlgrade.assignment.checks.work": {
        "experiments/plot.py": "from ..checks.work import numbers"
    },
    "the reference fails the handout's own `check`": dict(
        checks=PROBED, probes="from rlgrade import ref\ndef call(f, x):\n    return f(x)"
    ),
    "Rename or remove handout/work.py": {"handout/work.py": ""},
    "notes.txt holds the secret seed": {"handout/notes.txt": SEED},
}


@pytest.mark.parametrize("words", REFUSED)
def test_an_assignment_that_is_not_fit_to_hand_out_is_refused(tmp_path, words):
    files = dict(reference=DOUBLE, checks=DOUBLES) | REFUSED[words]
    folder = authoring.assignment(tmp_path, **files)
    message = refusal(folder, *config(tmp_path, f'seed = "{SEED}"'))
    assert words in message and SEED not in message


def test_figures_come_from_the_reference(tmp_path):
    page = """
        # Work
        Twice a third is {{ figures.third }}, and {{figures.list}} are $\\frac{{a}}{b^{{2}}}$.
        ```python
        >>> double(4)
        8
        ```
        """
    figures = """
        from rlgrade import ref
        def third(): return ref.work.double(1 / 3)
        def list(): return [ref.work.double(x) for x in (1, 1.5)]
        """
    others = {"handout/README.md": page, "checks/figures.py": figures, "handout/data/a.csv": "1"}
    build(tmp_path, "", "--assignment", authoring.assignment(tmp_path, DOUBLE, DOUBLES, **others))
    files = contents(tmp_path / "handout.zip")
    assert b"is 0.666667, and [2, 3] are $\\frac{{a}}{b^{{2}}}$." in files["README.md"]
    assert files["data/a.csv"] == b"1"


def test_every_stale_figure_is_named(tmp_path):
    reference = '''\
        def double(x):
            """Makes 6 of 2.

            >>> double(2)
            6
            """
            return 2 * x
        '''
    others = {
        "handout/README.md": "# Work\n\n    >>> double(4)\n    12\n    >>> triple(1)\n    3\n",
        "checks/figures.py": """
            from rlgrade import ref
            def in_stubs():
                yield "work", f"Makes {ref.work.double(2)} of 2."
            """,
    }
    message = refusal(authoring.assignment(tmp_path, reference, DOUBLES, **others))
    assert "README.md, line 3: >>> double(4)\n  It says:             12\n" in message
    assert "The reference gives: 8\n" in message and "'triple' is not defined" in message
    assert "reference/work.py, line 4: >>> double(2)" in message
    assert 'reference/work.py should say "Makes 4 of 2."' in message


@pytest.mark.parametrize(
    "figures, words",
    [
        ("def twice(): return 2", "has no function twise. Did you mean twice?"),
        ("def twise(): return 1 / 0", "twise could not be worked out: ZeroDivisionError"),
    ],
)
def test_a_figure_that_cannot_be_had_is_named(tmp_path, figures, words):
    others = {"handout/README.md": "{{ figures.twise }}", "checks/figures.py": figures}
    assert words in refusal(authoring.assignment(tmp_path, DOUBLE, DOUBLES, **others))


def leak_finder(folder, points):
    """Return a function that lists the leaks of a handout, once these files are added to it."""
    assignment, settings = open_assignment(folder), Settings(points)
    key = open_key(assignment, SEED)
    handout = template_files(assignment, settings) | checker_files(assignment, settings, key)
    return lambda added: find_leaks(handout | added, assignment, settings, key, SEED)


@pytest.fixture(scope="module")
def leaks_with():
    return leak_finder(tiny.TINY, {"sums": 30, "dice": 30})


def hidden_key():
    return open_key(tiny.assignment(), SEED).locate("dice", "hidden").read_bytes()


def one_hidden_case():
    key = open_key(tiny.assignment(), SEED)
    visible, hidden = (
        {case.blob for cases in key.section("sums", section).values() for case in cases}
        for section in ("visible", "hidden")
    )
    return pickle.dumps({"example": min(hidden - visible)})


SECRETS = {
    "solution code from sums.py": (tiny.REFERENCE / "sums.py").read_bytes,
    "solution code from stats.py": (tiny.REFERENCE / "stats.py").read_bytes,  # Not assigned.
    "code from checks/sums.py": (tiny.TINY / "checks/sums.py").read_bytes,
    "a hidden case of dice": hidden_key,
    "a hidden case of sums": one_hidden_case,
}


@pytest.mark.parametrize("secret", SECRETS)
def test_a_stray_secret_is_found(leaks_with, secret):
    leaks = leaks_with({"stray.bak": SECRETS[secret]()})
    assert any(leak.startswith(f"stray.bak holds {secret}") for leak in leaks)


ONE_LINER = "return int(rng.choice(len(chances), p=chances))"


@pytest.mark.parametrize(
    "added, leaks",
    [
        # Part of a solution, spaced and commented in another way.
        ({"a.md": "\t# for place,value in enumerate(values):  # Each\r\n"
                  "# carried=value + fade*carried\r\nsums[place]=carried"}, True),
        ({"a.md": ONE_LINER}, True),
        ({"a.md": "result = 0.0\nreturn result\nfor value in values:"}, False),
        ({"a.md": ONE_LINER, "rlgrade/common/dice.py": ONE_LINER}, False),
        ({}, False),
    ],
    ids=["respaced", "one-liner", "generic lines", "a line of the engine's", "nothing"],
)  # fmt: skip
def test_leak_search_tells_solutions_from_common_lines(leaks_with, added, leaks):
    assert bool(leaks_with({name: text.encode() for name, text in added.items()})) == leaks


def test_leak_search_knows_edits_truths_and_long_solutions_but_spares_a_stub_s_line(tmp_path):
    folder = tiny.own_assignment(tmp_path)
    wrong = "sum(reading.value + reading.weight for reading in readings)"
    append(folder, "mistakes/sums.toml", f"""
        [weighted_total.adds]
        edits = [['return total(', 'return {wrong} or total(']]
        hint = "the weights are added."
        """)  # fmt: skip
    truth = "{face: chance / sum(chances) for face, chance in enumerate(chances)}"
    edit(folder, "checks/dice.py", "lambda chances: chances", f"lambda chances: {truth}")
    append(folder, "reference/dice.py", f"def any_face(chances, rng):\n    {ONE_LINER}")
    padding = "".join(f"    unused_number_{n} = {n} * len(values)\n" for n in range(6))
    edit(folder, "reference/sums.py", "    result = 0.0\n", f"{padding}    result = 0.0\n")
    leaks_with = leak_finder(folder, {"sums": 30, "dice": 30})

    assert leaks_with({}) == []
    for name, text, secret in [
        ("a.md", f"return {wrong} or total(", "catalogue code from sums.weighted_total/adds"),
        ("a.md", truth, "code from checks/dice.py"),
        ("rlgrade/common/stray.py", padding, "solution code from sums.py"),
    ]:
        assert leaks_with({name: text.encode()})[0].startswith(f"{name} holds {secret}")


def test_the_zips_cannot_be_written_among_the_students_files(tmp_path):
    folder = tiny.own_assignment(tmp_path)
    done = rlgrade("build", "--out", "handout/dist", cwd=folder)
    assert done.returncode == 2 and not (folder / "handout/dist").exists()
