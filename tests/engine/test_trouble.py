"""The grader's own trouble is never a student's score."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import tiny
from classes import read_csv, zipped
from support import config, losers, output_of, prepend

if sys.platform != "linux":
    pytest.skip("These find the workers through /proc.", allow_module_level=True)

# In its first call, a worker leaves a mark in its folder and then computes for a while.
BUSY = """
import os, time
if not os.path.exists("busy"):
    open("busy", "w").close()
    until = time.process_time() + 0.6
    while time.process_time() < until:
        pass
"""
LIMITS = 'parts = ["dice"]\ncall_seconds = 1\ndeadline_seconds = 2'


def busy_workers(grader):
    """Yield each worker as it gets busy, until the grader ends."""
    seen = set()
    while grader.poll() is None:
        with contextlib.suppress(psutil.Error):
            for process in set(grader.children(recursive=True)) - seen:
                if os.path.exists(f"/proc/{process.pid}/cwd/busy"):
                    seen.add(process)
                    yield process
        time.sleep(0.01)


class Run:
    """`rlgrade grade` under way, on right code that keeps its worker busy for a moment."""

    def __init__(self, tmp_path, *options, limits=LIMITS):
        folder = tiny.right_copy(tmp_path)
        prepend(folder, "dice.tally", BUSY)
        self.path = tmp_path / "results.json"
        command = [sys.executable, "-m", "rlgrade", "grade", folder, "--json", self.path]
        command += ["--assignment", tiny.TINY, *config(tmp_path, limits), *options]
        self.grader = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def busy_workers(self):
        return busy_workers(self.grader)

    def finish(self):
        self.output = self.grader.communicate()[0].decode()
        results = json.loads(self.path.read_text()) if self.path.exists() else None
        return self.grader.returncode, results


def pause(processes, seconds):
    for process in processes:
        process.suspend()
    time.sleep(seconds)
    for process in processes:
        process.resume()


@pytest.mark.parametrize("who", ["grader", "worker", "all"])
def test_a_pause_past_the_deadline_costs_nothing(who, tmp_path):
    run = Run(tmp_path)
    worker = next(run.busy_workers())
    everyone = [run.grader, *run.grader.children(recursive=True)]
    pause({"grader": [run.grader], "worker": [worker], "all": everyone}[who], 2.5)
    code, results = run.finish()
    assert (code, results["score"]) == (0, 30), run.output


def test_a_worker_that_hardly_gets_a_core_costs_nothing(tmp_path):
    run = Run(tmp_path)
    worker = next(run.busy_workers())
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(8):  # For more than three times the limit of a call, and past the deadline.
            pause([worker], 0.45)
            time.sleep(0.01)
    code, results = run.finish()
    assert (code, results["score"]) == (0, 30), run.output


@pytest.mark.parametrize("who", ["worker", "fork server"])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGBUS])
def test_a_process_that_is_killed_once_costs_nothing(who, number, tmp_path):
    run = Run(tmp_path)
    worker = next(run.busy_workers())
    (worker if who == "worker" else worker.parent()).send_signal(number)
    code, results = run.finish()
    assert (code, results["score"]) == (0, 30), run.output


def test_a_worker_that_is_always_killed_gives_no_score(tmp_path):
    run = Run(tmp_path)
    for worker in run.busy_workers():
        worker.kill()
    assert run.finish() == (2, None)
    assert "ended from outside" in run.output and "Score" not in run.output


class BusyClass:
    """A class from Canvas, in which the second student's right code keeps its worker busy."""

    def __init__(self, tmp_path):
        folder = tiny.right_copy(tmp_path)
        files = {"one_101_9001_dice.py": (folder / "dice.py").read_bytes()}
        prepend(folder, "dice.tally", BUSY)
        files["two_102_9002_dice.py"] = (folder / "dice.py").read_bytes()
        (tmp_path / "class.zip").write_bytes(zipped(files))
        self.out = tmp_path / "out"
        self.command = [sys.executable, "-m", "rlgrade", "grade-class", tmp_path / "class.zip"]
        self.command += ["--assignment", tiny.TINY, "--out", self.out, *config(tmp_path, LIMITS)]

    def canvas(self):
        return {row["ID"]: [*row.values()][3] for row in read_csv(self.out / "canvas.csv")[1:]}


@pytest.fixture
def busy_class(tmp_path):
    return BusyClass(tmp_path)


def test_a_class_that_is_paused_gets_its_points(busy_class):
    grader = psutil.Popen(busy_class.command, stdout=subprocess.DEVNULL, start_new_session=True)
    next(busy_workers(grader))
    os.killpg(grader.pid, signal.SIGSTOP)  # As Ctrl-Z does.
    time.sleep(2.5)
    os.killpg(grader.pid, signal.SIGCONT)
    assert grader.wait() == 0 and busy_class.canvas() == {"101": "30", "102": "30"}


def test_in_a_class_a_killed_workers_grade_is_blank_until_the_next_run(busy_class):
    grader = psutil.Popen(busy_class.command, stdout=subprocess.DEVNULL)
    for worker in busy_workers(grader):
        worker.kill()
    assert grader.wait() == 2 and busy_class.canvas() == {"101": "30"}
    scores = {row["name"]: row["score"] for row in read_csv(busy_class.out / "grades.csv")}
    assert scores["two"] == ""
    again = subprocess.check_output(busy_class.command, stderr=subprocess.STDOUT)
    assert b"1 already graded, 1 to grade" in again
    assert busy_class.canvas() == {"101": "30", "102": "30"}


def test_on_a_real_clock_what_was_earned_is_kept_and_that_is_said(tmp_path):
    run = Run(tmp_path, "--real-clock", limits='parts = ["dice"]')
    for worker in run.busy_workers():
        worker.kill()
    code, results = run.finish()
    assert code == 0 and losers(results) == {"dice.tally"}
    assert "The machine kept stopping" in results["output"]
    assert "Not run" in output_of(results, "dice.tally")


def test_on_a_real_clock_a_pause_counts_and_that_is_said(tmp_path):
    run = Run(tmp_path, "--real-clock", limits='parts = ["dice"]\ndeadline_seconds = 4')
    next(run.busy_workers()).suspend()
    code, results = run.finish()
    assert code == 0 and "dice.tally" in losers(results)
    assert "reached its deadline" in results["output"]


@pytest.mark.parametrize(
    "code",
    [
        "import os; os.kill(os.getpid(), 9)",
        "import signal; signal.raise_signal(signal.SIGTERM)",
        "import os, time; os.closerange(3, 100); time.sleep(100)",
    ],
)
def test_code_that_ends_its_own_worker_pays_for_it(code, tmp_path, grader, monkeypatch):
    monkeypatch.setattr("rlgrade.probe.client.DYING_POLLS", 50)  # The last one never dies.
    folder = tiny.right_copy(tmp_path)
    prepend(folder, "dice.tally", code)
    assert losers(grader.grade(folder, "dice")) == {"dice.tally"}


@pytest.fixture
def seed_file(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (tmp_path / "rlgrade").mkdir()
    return tmp_path / "rlgrade/seed"


@pytest.mark.parametrize("content", [b"", b" \n", bytes(32)])
def test_an_empty_seed_is_drawn_again(content, seed_file):
    seed_file.write_bytes(content)
    assert tiny.rlgrade("grade", tiny.REFERENCE, "--only", "tally").returncode == 0
    assert len(bytes.fromhex(seed_file.read_text())) == 16


def test_a_short_seed_is_refused_and_left_as_it_is(seed_file):
    seed_file.write_text("1234")
    done = tiny.rlgrade("grade", tiny.REFERENCE, "--only", "tally")
    assert done.returncode == 2 and str(seed_file) in done.stderr
    assert seed_file.read_text() == "1234"
