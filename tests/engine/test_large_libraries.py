"""A large library is loaded once, with the user's settings. If it is broken, the rest goes on."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

import support
import tiny
from classes import read_csv
from support import edit, prepend

# A file on PYTHONPATH stands in for this library, which the part `dice` is made to need.
LIBRARY = "matplotlib"
ABORT = "import os; os.write(2, b'OMP: Error #15: already initialized'); os.abort()"
BREAKS = {
    "absent": (f"raise ModuleNotFoundError('No module named {LIBRARY}')", "No module named"),
    "DLL": ("raise OSError('[WinError 126] Error loading fbgemm.dll')", "fbgemm.dll"),
    "abort": (ABORT, "OMP: Error #15"),
    "silent": ("import os; os._exit(7)", "exit code 7"),
}
both_paths = pytest.mark.parametrize("fork", ["0", "1"])


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    folder = tiny.own_assignment(tmp_path_factory.mktemp("large"))
    edit(folder, "assignment.toml", '["numpy"]', f'["numpy", "{LIBRARY}"]')
    edit(folder, "assignment.toml", "dice = { ", f'dice = {{ needs = ["{LIBRARY}"], ')
    assert support.rlgrade("grade", folder / "reference", "--assignment", folder).returncode == 0
    return folder


@pytest.fixture(scope="module")
def handout(assignment):
    out = assignment.parent / "dist"
    done = support.rlgrade("build", "--assignment", assignment, "--out", out)
    assert done.returncode == 0, done.stderr
    zipfile.ZipFile(out / "handout.zip").extractall(out / "handout")
    folder = next((out / "handout").rglob("dice.py")).parent
    for part in tiny.REFERENCE.glob("*.py"):
        shutil.copy(part, folder)
    return folder


@pytest.fixture
def folder(tmp_path):
    return tiny.right_copy(tmp_path)


@pytest.fixture
def stand_in(tmp_path):
    """Give a function that writes the library, and returns an environment that has it."""

    def write(code, fork, **settings):
        (tmp_path / "site").mkdir(exist_ok=True)
        (tmp_path / "site" / f"{LIBRARY}.py").write_text(code)
        return os.environ | {"PYTHONPATH": str(tmp_path / "site"), "RLGRADE_FORK": fork} | settings

    return write


def assert_only_dice_is_left_out(output, words):
    assert output.count(words) == 1 and "Your code is not the cause" in output
    assert "Score: 70 / 100" in output and "FAIL" not in output


@both_paths
@pytest.mark.parametrize("how", BREAKS)
def test_its_error_is_shown_once_and_the_other_parts_are_checked(how, fork, handout, stand_in):
    code, words = BREAKS[how]
    done = support.rlgrade("check", cwd=handout, env=stand_in(code, fork))
    assert_only_dice_is_left_out(done.stdout, words)
    assert done.returncode == 1


def test_the_same_holds_when_the_key_cannot_be_made_without_it(
    folder, assignment, stand_in, tmp_path
):
    own = shutil.copytree(assignment, tmp_path / "own")
    edit(own, "reference/dice.py", "    counts: dict", f"    import {LIBRARY}\n    counts: dict")
    code, words = BREAKS["DLL"]
    done = support.rlgrade("check", folder, "--assignment", own, env=stand_in(code, "0"))
    assert_only_dice_is_left_out(done.stdout, words)


@both_paths
def test_pytest_shows_it_once_too(fork, handout, stand_in):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=handout, env=stand_in(ABORT, fork), capture_output=True)
    output = done.stdout.decode()
    failed = [line for line in output.splitlines() if line.startswith("FAILED")]
    assert failed and all("dice." in line for line in failed)
    assert output.count("OMP: Error #15") == 1 and " passed" in output


@both_paths
def test_watching_goes_on_without_it(fork, folder, assignment, stand_in):
    command = [
        sys.executable,
        "-m",
        "rlgrade",
        "check",
        folder,
        "--watch",
        "--assignment",
        assignment,
    ]
    with subprocess.Popen(command, env=stand_in(ABORT, fork), stdout=subprocess.PIPE) as watcher:

        def screen():
            text = ""
            while "Watching" not in text:
                assert (line := watcher.stdout.readline().decode())
                text += line
            return text

        try:
            assert_only_dice_is_left_out(screen(), "OMP: Error #15")
            prepend(folder, "sums.fading_sums", "return values")
            after = screen()
            assert "FAIL  sums.fading_sums" in after and after.count("OMP: Error #15") == 1
        finally:
            watcher.terminate()


@both_paths
@pytest.mark.parametrize("options", [[], ["--real-clock"]])
def test_for_staff_it_is_an_error(options, fork, folder, assignment, stand_in):
    env = stand_in(ABORT, fork)
    done = support.rlgrade("grade", folder, "--assignment", assignment, *options, env=env)
    assert done.returncode == 2 and "OMP: Error #15" in done.stderr and "Score" not in done.stdout


def test_a_class_gets_no_grades_without_it(assignment, stand_in, tmp_path):
    tiny.right_copy(tmp_path / "class", "ann")
    options = "--assignment", assignment, "--out", tmp_path / "out"
    done = support.rlgrade("grade-class", tmp_path / "class", *options, env=stand_in(ABORT, "1"))
    assert done.returncode == 2 and "OMP: Error #15" in done.stdout + done.stderr
    assert not any(row["score"] for row in read_csv(tmp_path / "out" / "grades.csv"))


@both_paths
def test_only_at_home_does_it_get_the_users_settings(fork, folder, assignment, stand_in):
    code = f"import os\nif 'KMP_DUPLICATE_LIB_OK' not in os.environ: {ABORT}"
    settings = dict(KMP_DUPLICATE_LIB_OK="TRUE", PYTHONOPTIMIZE="1", PYTHONHASHSEED="5")
    env = stand_in(code, fork, **settings)
    prepend(
        folder, "dice.tally", "import sys; 1 / (__debug__ and not sys.flags.hash_randomization)"
    )
    assert support.rlgrade("check", folder, "--assignment", assignment, env=env).returncode == 0
    assert support.rlgrade("grade", folder, "--assignment", assignment, env=env).returncode == 2


def test_it_is_loaded_once_for_all_parts_and_mistakes(folder, assignment, stand_in, tmp_path):
    env = stand_in(f"print(1, file=open({str(tmp_path / 'loads')!r}, 'a'), flush=True)", "0")
    for name in ("sums.total", "dice.tally", "stats.variance_gradient"):
        prepend(folder, name, f"import {LIBRARY}; return 0.0")
    done = support.rlgrade("check", folder, "--assignment", assignment, env=env)
    assert done.returncode == 1 and "ok    dice.roll" in done.stdout
    assert (tmp_path / "loads").read_text() == "1\n"
