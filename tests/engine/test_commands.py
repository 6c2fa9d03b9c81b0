"""`check`, `grade` and pytest, as their users meet them."""

import json
import os
import pty
import queue
import subprocess
import sys
import threading

import pytest

from make_sample import sample_files
from rlgrade.checks import CHECKS
from rlgrade.common.errors import CommandError
from rlgrade.build.template import split, template_files
from rlgrade.cli.watch import affected
from support import (
    REFERENCE,
    ROOT,
    SAMPLE,
    TEMPLATE,
    copy_of,
    edit,
    graded,
    losers,
    prepend,
    rlgrade,
    run_pytest,
)


@pytest.fixture
def folder(tmp_path):
    return copy_of(REFERENCE, tmp_path)


def test_the_template_and_the_sample_are_current():
    for path, files in [(TEMPLATE, template_files()), (SAMPLE, dict(sample_files()))]:
        found = {file.name: file.read_text("utf-8") for file in path.iterdir() if file.is_file()}
        assert found == files, "Run `make template`."


@pytest.mark.parametrize("text", ["# BEGIN SOLUTION", "# END SOLUTION", "# BEGIN SOLUTION\n" * 2])
def test_unbalanced_markers_are_an_error(text):
    with pytest.raises(CommandError, match="x.py"):
        split(text, "x.py")


def test_the_samples_report_is_the_golden_one():
    done = rlgrade(
        "check", "tests/sample", "--only", "estimators", "--only", "q_learning", cwd=ROOT
    )
    assert done.returncode == 1
    # The numbers follow NumPy's random stream. If that changes, write the file afresh.
    assert done.stdout == (ROOT / "tests" / "golden" / "check.txt").read_text("utf-8")


def test_results_json_has_gradescopes_form(tmp_path):
    results = graded(copy_of(SAMPLE, tmp_path))
    json.dumps(results, allow_nan=False)
    assert len(losers(results)) == 4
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
        ("estimators.baseline_gradent", "estimators.baseline_gradient?"),
        ("basline_gradient", "estimators.baseline_gradient?"),
        ("rolouts", "mean rollouts?"),
        ("zzz", "Choose from envs, rollouts"),
    ],
)
def test_a_misspelt_name_exits_2_with_the_nearest(word, offer):
    done = rlgrade("check", REFERENCE, "--only", word)
    assert done.returncode == 2 and offer in done.stderr


def test_a_path_that_is_not_there_exits_2(tmp_path):
    assert rlgrade("grade", tmp_path / "nothing").returncode == 2


def test_colour_on_a_terminal_and_none_in_a_pipe(folder):
    command = [sys.executable, "-m", "rlgrade", "check", "--only", "envs"]
    assert b"\x1b" not in subprocess.run(command, cwd=folder, capture_output=True).stdout
    ours, theirs = pty.openpty()
    subprocess.run(command, cwd=folder, stdout=theirs, check=True)
    assert b"\x1b[32m" in os.read(ours, 4096)


def test_debug_lets_a_debugger_in_and_a_forgotten_breakpoint_costs_nothing(folder):
    prepend(folder, "rollouts.utility", "breakpoint()")
    assert rlgrade("check", "--only", "utility", cwd=folder).returncode == 0
    edit(folder, "rollouts.py", "total += discount**t", "total -= discount**t")
    done = rlgrade(
        "check", "--only", "utility", "--debug", cwd=folder, input="p 'seen', len(rewards)\nc\n"
    )
    assert done.returncode == 1
    assert "(Pdb) ('seen', 1)" in done.stdout and "It returned" in done.stdout


@pytest.mark.parametrize("with_test_file", [True, False])
def test_pytest_runs_one_test_a_check(with_test_file, folder):
    for name in ("test_assignment.py", "pytest.ini") if with_test_file else ():
        (folder / name).write_bytes((TEMPLATE / name).read_bytes())
    edit(folder, "mean_estimation.py", " / weights.sum())\n    # END", ")\n    # END")
    output = run_pytest(folder)
    assert f"1 failed, {len(CHECKS) - 1} passed" in output and "Likely cause:" in output
    assert "2 passed" in run_pytest(folder, "-k", "policy_probs")


def test_pytest_timeout_stops_one_test_and_the_rest_go_on(folder):
    rlgrade("check", "--only", "mean_estimation", cwd=folder)
    prepend(folder, "mean_estimation.true_mean", "while True: pass")
    output = run_pytest(folder, "-k", "mean_estimation", "--timeout", "5")
    assert "Timeout" in output and "1 failed, 4 passed" in output


def test_watch_checks_again_what_a_save_can_affect(folder):
    command = [
        sys.executable,
        "-m",
        "rlgrade",
        "check",
        "--watch",
        "--only",
        "envs",
        "--only",
        "planning",
    ]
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
            assert "Score: 18 / 18" in screen()
            edit(folder, "envs.py", "-100.0", "-10.0")
            text = screen()
            assert "Score: 15 / 18" in text and "Checked 1 of 6 names" in text
            edit(folder, "envs.py", "-10.0", "-100.0")
            assert "Score: 18 / 18" in screen()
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
