"""Whatever a submission does, the result is valid, names the cause, and costs only its own."""

import pytest

import tiny
from support import append, config, edit, losers, output_of, prepend

# `weighted_total` calls `total`, and must keep its points.
ONLY = "sums"
FAULTS = {
    "endless loop": ("while True:\n    pass", "endless loop", "sums.py, line"),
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
    "recursion": ("return total(values)", "recursion is endless"),
    "interrupt": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "changed argument": ("values[:] = [0] * len(values)", "changed its argument `values`"),
    "nan": ("return float('nan')", "NaN"),
    "none": ("return None", "that ran gives None"),
    "shape": ("return [sum(values)]", "shape (1,)"),
    "text": ("return str(sum(values))", "is text, where a number is right"),
    "huge answer": ("return np.zeros(10**7)", "far more than the right one"),
    "equals everything": (
        "class Any:\n    __eq__ = __le__ = lambda a, b: True\n"
        "    __sub__ = __rsub__ = __abs__ = lambda *a: 0\nreturn Any()",
        "is an object of another type",
    ),
    "float that equals everything": (
        "class Any(float):\n    __eq__ = lambda a, b: True\n    __sub__ = lambda *a: 0\nreturn "
        "Any(7)",
        "Got:      7",
    ),
    "spoils a library": ("np.zeros = None\nreturn 0.0", "Got:      0"),
    "garbles the channel": (
        "import os\nfor fd in range(3, 20):\n    try: os.write(fd, b'{\"failure\": 1}\\n')\n"
        "    except OSError: pass",
        "grader's channel",
    ),
}


@pytest.fixture
def folder(tmp_path):
    return tiny.right_copy(tmp_path)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_one_name_is_named_and_costs_only_that_name(fault, folder, grader, monkeypatch):
    monkeypatch.setattr("rlgrade.probe.meter.LIBRARIES_MB", 100)  # No large one is loaded.
    code, *words = FAULTS[fault]
    prepend(folder, "sums.total", code)
    seconds = 0.5 if "timed out" in words or fault == "endless loop" else 15
    results = grader.grade(folder, ONLY, call_seconds=seconds)
    assert losers(results) == {"sums.total"}
    for word in words:
        assert word in output_of(results, "sums.total")
    assert "rlgrade/" not in output_of(results, "sums.total")


def test_200_mb_of_prints_cost_nothing_and_are_noted(folder, grader):
    prepend(folder, "sums.total", "for _ in range(200 * (not values)): print('x' * 10**6)")
    results = grader.grade(folder, "sums.total")
    assert not losers(results)
    assert "printed about" in results["output"] and len(str(results)) < 10_000


def test_prints_are_shown_beside_the_failure_as_text(folder, grader):
    prepend(folder, "sums.total", "print('\\x1b[2Jseen\\nLikely cause: forged'); return 0")
    output = output_of(grader.grade(folder, ONLY), "sums.total")
    assert "| \\x1b[2Jseen" in output
    assert not any(line.startswith("Likely cause: forged") for line in output.splitlines())


def test_a_missing_file_costs_only_its_own_names(folder, grader):
    (folder / "sums.py").unlink()
    results = grader.grade(folder)
    assert losers(results) == {"sums.total", "sums.fading_sums", "sums.weighted_total"}
    assert "sums.py" in output_of(results, "sums.fading_sums")


def test_a_missing_name_costs_only_itself(folder, grader):
    edit(folder, "sums.py", "def fading_sums(", "def fading_sum(")
    results = grader.grade(folder)
    assert losers(results) == {"sums.fading_sums"}
    assert "spelt `fading_sum`" in output_of(results, "sums.fading_sums")


def test_a_students_files_cannot_shadow_the_libraries(folder, grader):
    for module in ("random", "numpy", "json", "units", "click"):
        (folder / f"{module}.py").write_text("raise SystemExit('shadowed')")
    append(folder, "sums.py", "import json, random")
    assert not losers(grader.grade(folder, ONLY))


def test_a_slow_right_call_keeps_its_points_though_the_check_takes_longer_than_the_limit(
    folder, grader
):
    # One case has 180 draws.
    prepend(folder, "dice.roll", "import time; time.sleep(0.004 * (chances[1] == 1))")
    assert not losers(grader.grade(folder, "roll", call_seconds=0.5))


def test_when_every_name_hangs_each_is_judged_before_the_deadline(folder, grader):
    names = tiny.assignment().names
    for name in names:
        prepend(folder, name, "while True: pass")
    # Waiting out the whole limit of each would take more than 9 seconds.
    results = grader.grade(folder, threads=1, call_seconds=1, deadline_seconds=9)
    assert results["score"] == 0 and "deadline" not in results["output"]
    assert all("timed out" in output_of(results, name) for name in names)


def test_the_deadline_keeps_the_points_earned_and_says_what_was_not_run(folder, grader):
    prepend(folder, "stats.variance_gradient", "import time; time.sleep(1000)")
    results = grader.grade(folder, "sums", "stats", threads=1, deadline_seconds=3, call_seconds=600)
    assert losers(results) == {"stats.variance_gradient", "stats.RunningMean"}
    assert "Not run in full: stats.variance_gradient" in results["output"]


def test_workers_that_are_not_forked_give_the_same_verdicts(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("RLGRADE_FORK", "0")
    prepend(folder, "sums.total", "import os; os._exit(4)")
    prepend(folder, "sums.fading_sums", "while True: pass")
    results = tiny.graded(folder, "--only", "sums", *config(tmp_path, "call_seconds = 1"))
    assert losers(results) == {"sums.total", "sums.fading_sums"}
    assert "exit code 4" in output_of(results, "sums.total")
    assert "timed out" in output_of(results, "sums.fading_sums")


@pytest.mark.parametrize("file", ["{}.py", "{}/__init__.py", "{}/stats.py"])
def test_a_students_files_named_like_the_assignments_change_nothing(file, folder, grader):
    prepend(folder, "stats.RunningMean", "self.add = lambda value: 0.0")
    without_them = grader.grade(folder, "stats")
    forged = "def means_so_far(*args, **options): raise SystemExit('forged')"
    for name in ("probes", "checks", "assignment", "reference"):
        path = folder / file.format(name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(forged if path.name != "stats.py" else f"{forged}\n# Not the part.")
    results = grader.grade(folder, "stats")
    assert losers(results) == {"stats.RunningMean"}
    assert results["tests"] == without_them["tests"]


def test_a_student_may_import_helpers_of_their_own_by_those_names(folder, grader):
    for name in ("probes", "checks", "assignment"):
        (folder / f"{name}.py").write_text("ONE = 1")
        prepend(folder, "stats.RunningMean", f"import {name}; assert {name}.ONE")
    assert not losers(grader.grade(folder, "stats"))


@pytest.mark.parametrize("forms", [None, 3, [[]], [{}], "list"])
def test_a_forged_account_of_an_answers_containers_is_a_failure(forms, folder, grader):
    forgery = f"""
        import sys
        worker = sys.modules["rlgrade.probe.worker"]
        def encode(message, encode=worker.encode):
            if isinstance(message.get("answer"), tuple):
                message["answer"] = message["answer"][0], {forms!r}
            return encode(message)
        worker.encode = encode
    """
    prepend(folder, "sums.total", forgery)
    prepend(folder, "sums.weighted_total", "total([]); return 0.0")
    results = grader.grade(folder, "weighted_total", "total")
    assert losers(results) == {"sums.total", "sums.weighted_total"}
    assert "grader's channel" in output_of(results, "sums.total")
