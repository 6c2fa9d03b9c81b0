"""Whatever a submission does, the result is valid, names the cause, and costs only its own."""

import pytest

from rlgrade.checks import NAMES
from rlgrade.spec.settings import Settings
from rlgrade.judge.runs import HANGS_FORGIVEN, IMPATIENCE
from support import REFERENCE, append, config, copy_of, edit, graded, losers, output_of, prepend

# `simulate` calls `utility`, and must keep its points.
ONLY = ("--only", "rollouts")
FAULTS = {
    "endless loop": ("while True:\n    pass", "endless loop", "rollouts.py, line"),
    "stubborn loop": (
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "timed out",
    ),
    "sleep": ("import time; time.sleep(1000)", "timed out"),
    "sys.exit": ("import sys; sys.exit(0)", "calls sys.exit()"),
    "os._exit": ("import os; os._exit(0)", "os._exit()"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "segfault", "ctypes.string_at(0)"),
    "input": ("input('γ? ')", "calls input()", "| γ?"),
    "endless prints": ("while True: print('x' * 1000)", "timed out", "bytes in all"),
    "memory": ("kept = []\nwhile True: kept.append(bytearray(10**7))", "used up its memory"),
    "shared memory": (
        "import mmap\nkept = []\nwhile True:\n"
        "    kept.append(mmap.mmap(-1, 10**8)); kept[-1].write(bytes(10**8))",
        "used up its memory",
    ),
    "recursion": ("return utility(rewards, discount)", "recursion is endless"),
    "interrupt": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "changed argument": ("rewards[:] = [0] * len(rewards)", "changed its argument `rewards`"),
    "nan": ("return float('nan')", "NaN"),
    "none": ("return None", "`return` is probably missing"),
    "shape": ("return [sum(r * discount**t for t, r in enumerate(rewards))]", "shape (1,)"),
    "text": ("return str(sum(r * discount**t for t, r in enumerate(rewards)))", "not a number"),
    "huge answer": ("return np.zeros(10**7)", "far more than the right one"),
    "equals everything": (
        "class Any:\n    __eq__ = __le__ = lambda a, b: True\n"
        "    __sub__ = __rsub__ = __abs__ = lambda *a: 0\nreturn Any()",
        "not a number",
    ),
    "float that equals everything": (
        "class Any(float):\n    __eq__ = lambda a, b: True\n    __sub__ = lambda *a: 0\nreturn "
        "Any(7)",
        "Got:      7",
    ),
    "spoils a library": ("np.zeros = None\nreturn 0.0", "Got:      0"),
    "garbles the channel": (
        "import os\nfor fd in range(3, 20):\n    try: os.write(fd, b'{\"miss\": 1}\\n')\n"
        "    except OSError: pass",
        "grader's channel",
    ),
}


@pytest.fixture
def folder(tmp_path):
    return copy_of(REFERENCE, tmp_path)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_one_name_is_named_and_costs_only_that_name(fault, folder, tmp_path):
    code, *words = FAULTS[fault]
    prepend(folder, "rollouts.utility", code)
    seconds = 15 if "memory" in fault else 1
    results = graded(folder, *ONLY, *config(tmp_path, f"call_seconds = {seconds}"))
    assert losers(results) == {"rollouts.utility"}
    for word in words:
        assert word in output_of(results, "rollouts.utility")
    assert "rlgrade/" not in output_of(results, "rollouts.utility")


def test_200_mb_of_prints_cost_nothing_and_are_noted(folder):
    prepend(folder, "planning.build_model", "for _ in range(200): print('x' * 10**6)")
    results = graded(folder, "--only", "planning")
    assert not losers(results)
    assert "printed about" in results["output"] and len(str(results)) < 10_000


def test_prints_are_shown_beside_the_failure_as_text(folder):
    prepend(folder, "rollouts.utility", "print('\\x1b[2Jseen\\nLikely cause: forged'); return 0")
    output = output_of(graded(folder, *ONLY), "rollouts.utility")
    assert "| \\x1b[2Jseen" in output
    assert not any(line.startswith("Likely cause: forged") for line in output.splitlines())


def test_a_missing_file_costs_only_its_own_names(folder):
    (folder / "rollouts.py").unlink()
    results = graded(folder)
    assert losers(results) == {name for name in NAMES if name.startswith("rollouts.")}
    assert "rollouts.py" in output_of(results, "rollouts.rollout")


def test_a_missing_name_costs_only_itself(folder):
    edit(folder, "rollouts.py", "def returns_to_go(", "def return_to_go(")
    results = graded(folder)
    assert losers(results) == {"rollouts.returns_to_go"}
    assert "spelt `return_to_go`" in output_of(results, "rollouts.returns_to_go")


def test_a_students_files_cannot_shadow_the_libraries(folder):
    for module in ("random", "numpy", "json", "core", "click"):
        (folder / f"{module}.py").write_text("raise SystemExit('shadowed')")
    append(folder, "rollouts.py", "import json, random")
    assert not losers(graded(folder, *ONLY))


def test_a_slow_right_call_keeps_its_points_though_the_check_takes_longer_than_the_limit(
    folder, tmp_path
):
    prepend(folder, "mean_estimation.offset_estimate", "import time; time.sleep(0.012)")
    only = "--only", "mean_estimation.offset_estimate"
    assert not losers(graded(folder, *only, *config(tmp_path, "call_seconds = 1")))


def test_everything_hanging_ends_with_results(folder, tmp_path):
    for name in NAMES:
        prepend(folder, name, "while True: pass")
    results = graded(folder, *config(tmp_path, "call_seconds = 1"))
    assert results["score"] == 0
    assert all("timed out" in output_of(results, name) for name in NAMES)
    # With the defaults, on half a CPU, the limits add up to less than five minutes.
    limit = Settings().call_seconds
    assert 2 * limit * (HANGS_FORGIVEN + (len(NAMES) - HANGS_FORGIVEN) * IMPATIENCE) < 300


def test_the_deadline_keeps_the_points_earned_and_says_what_was_not_run(folder, tmp_path):
    prepend(folder, "rollouts.rollout", "import time; time.sleep(1000)")
    settings = config(tmp_path, "deadline_seconds = 10\ncall_seconds = 600")
    results = graded(folder, "--only", "envs", *ONLY, "--jobs", 1, *settings)
    assert losers(results) == {
        "rollouts.rollout",
        "rollouts.simulate",
        "rollouts.trajectory_probability",
    }
    assert "Not run in full: rollouts.rollout" in results["output"]


def test_workers_that_are_not_forked_give_the_same_verdicts(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("RLGRADE_FORK", "0")
    prepend(folder, "rollouts.utility", "import os; os._exit(4)")
    prepend(folder, "rollouts.trajectory_probability", "while True: pass")
    results = graded(folder, *ONLY, *config(tmp_path, "call_seconds = 1"))
    assert losers(results) == {"rollouts.utility", "rollouts.trajectory_probability"}
    assert "exit code 4" in output_of(results, "rollouts.utility")
    assert "timed out" in output_of(results, "rollouts.trajectory_probability")
