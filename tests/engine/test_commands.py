"""`check`, `grade` and pytest, as their users meet them."""

import json
import os
import pty
import queue
import shutil
import subprocess
import sys
import threading

import pytest

import tiny
from rlgrade.author.stubs import cut_solutions
from rlgrade.common.errors import AuthorError
from rlgrade.submission.edits import affected
from support import append, edit, losers, prepend, rlgrade, run_pytest

CHECKS = tiny.assignment().outline.checks
CHECK = [sys.executable, "-m", "rlgrade", "check", "--assignment", tiny.TINY]


@pytest.fixture
def folder(tmp_path):
    return tiny.right_copy(tmp_path)


@pytest.mark.parametrize("text", ["# BEGIN SOLUTION", "# END SOLUTION", "# BEGIN SOLUTION\n" * 2])
def test_unbalanced_markers_are_an_error(text):
    with pytest.raises(AuthorError, match="x.py"):
        cut_solutions(text, "x.py", [])


def test_results_json_has_gradescopes_form(folder):
    edit(folder, "sums.py", "value + fade * carried", "fade * value + carried")
    edit(folder, "stats.py", "(value - centre) ** 2", "abs(value - centre)")
    results = tiny.graded(folder)
    json.dumps(results, allow_nan=False)
    assert losers(results) == {"sums.fading_sums", "stats.variance"}
    assert [test["tags"] for test in results["tests"]] == [[check.name] for check in CHECKS]
    assert results["score"] == pytest.approx(sum(test["score"] for test in results["tests"]))
    assert sum(test["max_score"] for test in results["tests"]) == pytest.approx(100)
    assert isinstance(results["execution_time"], float) and results["output_format"] == "text"
    for test in results["tests"]:
        if test["status"] == "failed":
            assert all(word in test["output"] for word in ("Expected", "Got", "\nLikely cause:"))


@pytest.mark.parametrize(
    ("word", "offer"),
    [
        ("stats.variance_gradent", "stats.variance_gradient?"),
        ("varance_gradient", "stats.variance_gradient?"),
        ("dyce", "mean dice?"),
        ("zzz", "Choose from sums, stats"),
    ],
)
def test_a_misspelt_name_exits_2_with_the_nearest(word, offer):
    done = tiny.rlgrade("check", tiny.REFERENCE, "--only", word)
    assert done.returncode == 2 and offer in done.stderr


def test_a_path_that_is_not_there_exits_2(tmp_path):
    assert tiny.rlgrade("grade", tmp_path / "nothing").returncode == 2


def test_colour_on_a_terminal_and_none_in_a_pipe(folder):
    command = [*CHECK, "--only", "tally"]
    assert b"\x1b" not in subprocess.run(command, cwd=folder, capture_output=True).stdout
    ours, theirs = pty.openpty()
    subprocess.run(command, cwd=folder, stdout=theirs, check=True)
    assert b"\x1b[32m" in os.read(ours, 4096)


def test_debug_lets_a_debugger_in_and_a_forgotten_breakpoint_costs_nothing(folder):
    prepend(folder, "sums.total", "breakpoint()")
    assert tiny.rlgrade("check", "--only", "total", cwd=folder).returncode == 0
    edit(folder, "sums.py", "result += value", "result -= value")
    done = tiny.rlgrade(
        "check", "--only", "total", "--debug", cwd=folder, input="p 'seen', len(values)\nc\n"
    )
    assert done.returncode == 1
    assert "(Pdb) ('seen', 1)" in done.stdout and "It returned" in done.stdout


@pytest.mark.parametrize("with_test_file", [True, False])
def test_pytest_runs_one_test_for_each_check_of_the_assignment_named(with_test_file, folder):
    if with_test_file:
        (folder / "test_assignment.py").write_text("from rlgrade.pytest_checks import *")
    edit(folder, "stats.py", "(value - centre) ** 2", "abs(value - centre)")
    output = run_pytest(folder, "--assignment", tiny.TINY)
    assert f"1 failed, {len(CHECKS) - 1} passed" in output
    assert "Likely cause: the distances are not squared" in output
    assert "2 passed" in run_pytest(folder, f"--assignment={tiny.TINY}", "-k", "dice")


def test_pytest_says_that_a_folder_holds_no_assignment(folder):
    command = [sys.executable, "-m", "pytest", "--assignment", "."]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode > 1 and "has no assignment.toml" in done.stdout + done.stderr


def test_pytest_timeout_stops_one_test_and_the_rest_go_on(folder):
    tiny.rlgrade("check", "--only", "sums", cwd=folder)  # Making the key is not to be timed.
    prepend(folder, "sums.fading_sums", "while True: pass")
    output = run_pytest(folder, "--assignment", tiny.TINY, "-k", "sums", "--timeout", "3")
    assert "Timeout" in output and "1 failed, 2 passed" in output


@pytest.fixture
def forged(tmp_path):
    """A submission with an assignment in it, which leaves a file if its checks are ever run."""
    folder = tiny.own_assignment(tmp_path / "sent")
    append(folder, "checks/sums.py", f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    return folder


@pytest.mark.parametrize("command", ["grade", "diff", "grade-class"])
@pytest.mark.parametrize("path", [".", ".."])
def test_an_assignment_inside_what_is_graded_is_never_used(command, path, forged, tmp_path):
    options = ["--out", tmp_path / "out"] if command == "grade-class" else []
    done = rlgrade(command, path, *options, cwd=forged)
    assert done.returncode == 2 and "a student may have written it" in done.stderr
    assert not (tmp_path / "ran").exists()


def test_the_assignment_that_is_named_wins_over_one_in_the_submission(forged, tmp_path):
    edit(forged, "assignment.toml", "points = 40", "points = 400")
    shutil.copytree(tiny.REFERENCE, forged, dirs_exist_ok=True)
    assert "Score: 100 / 100" in tiny.rlgrade("grade", ".", cwd=forged).stdout
    assert not (tmp_path / "ran").exists()


def test_in_an_assignments_own_folder_it_need_not_be_named(forged, tmp_path):
    assert "Score: 30 / 30" in rlgrade("grade", "reference", "--only=dice", cwd=forged).stdout
    assert (tmp_path / "ran").exists()


def test_watch_checks_again_what_a_save_can_affect(folder):
    command = [*CHECK, "--watch", "--only", "sums", "--only", "dice"]
    lines = queue.Queue()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as watcher:
        threading.Thread(
            target=lambda: [lines.put(line) for line in watcher.stdout], daemon=True
        ).start()

        def screen():
            text = ""
            while "Watching" not in text:
                text += lines.get(timeout=120)
            return text

        try:
            assert "Score: 60 / 60" in screen()
            edit(folder, "sums.py", "carried = 0.0", "carried = 1.0")
            text = screen()
            assert "Score: 50 / 60" in text and "Checked 1 of 5 names" in text
            edit(folder, "sums.py", "carried = 1.0", "carried = 0.0")
            assert "Score: 60 / 60" in screen()
        finally:
            watcher.kill()


@pytest.mark.parametrize(
    ("new", "stale"),
    [
        (b"def f(): return 2\ndef g(): pass", ["a.f", "b.h"]),
        (b"def f(): return 1  # A comment.\ndef g(): pass", []),
        (b"def f(): return 1\ndef g(): return 3", ["a.g"]),
        (b"def f(): return 1\ndef g(: pass", ["a.f", "a.g", "b.h", "b.k"]),
        (b"def f(): return 1\ndef g(x=1 / 0): pass", ["a.f", "a.g", "b.h", "b.k"]),
    ],
)
def test_what_an_edit_affects(new, stale):
    before = {
        "a.py": b"def f(): return 1\ndef g(): pass",
        "b.py": b"from a import f\ndef h(): return f()\ndef k(): pass",
        "c.py": b"def m(): pass",
    }
    passed = dict.fromkeys(["a.f", "a.g", "b.h", "b.k", "c.m"], True)
    assert affected(before, before | {"a.py": new}, passed) == stale
    assert "b.k" in affected(before, before | {"a.py": new}, passed | {"b.k": False})
