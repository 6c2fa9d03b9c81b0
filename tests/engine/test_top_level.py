"""Only definitions are graded: whatever else stands at a file's top level costs nothing."""

import ast
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny
from rlgrade.submission.source import read_source
from support import append, copy_of, edit, losers, output_of, prepend, run_pytest

# One name of the file, and one that imports the file.
ONLY = "sums.total", "stats.mean"
# Each stops at its last line, with a reason that the note must give.
SCRIPTS = {
    "unused import": ("from tqdm import tqdm", "No module named 'tqdm'"),
    "installed library": ("import yaml", "No module named 'yaml'"),
    "one import of several": ("import math, gymnasium, os", "'gymnasium'"),
    "colab": ("from google.colab import drive", "'google'"),
    "required argument": (
        "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('n')\n"
        "args = parser.parse_args()",
        "SystemExit: 2",
    ),
    "exit": ("import sys\ndef main(): return 0\nsys.exit(main())", "SystemExit"),
    "hard exit": ("import os\nos._exit(3)", "exit code 3"),
    "restart": ("import os\nos.kill(os.getpid(), 9)", "exit code 137"),
    "crash": ("print(1 / 0)", "ZeroDivisionError"),
    "segfault": ("import ctypes\nctypes.string_at(0)", "Python crashed"),
    "endless training": ("while True: total([1.0])", "timed out"),
    "sleep": ("import time\ntime.sleep(1000)", "timed out"),
    "memory": ("kept = []\nwhile True: kept.append(bytearray(10**8))", "MemoryError"),
    "prompt": ("name = input('Name? ')", "EOFError"),
    "path": ("data = open('../data.csv')", "outside the submission's folder"),
    "exported magic": ("get_ipython().system('ls')", "NameError"),
    "shell": ("!pip install numpy", "notebook"),
    "shell with a quote": ("!echo it's (fine", "notebook"),
    "magic": ("%matplotlib inline", "notebook"),
    "captured": ("files = !ls", "notebook"),
    "bare pip": ("pip install torch", "notebook"),
    "help": ("np.sum?", "notebook"),
    "await": ("await main()", "notebook"),
    "in a block": ("if True:\n    %cd /content", "notebook"),
}


@pytest.fixture
def folder(tmp_path):
    return tiny.right_copy(tmp_path)


def last_line(path):
    return len(path.read_text("utf-8").splitlines())


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_costs_nothing_and_gets_a_note_with_its_line(script, folder, grader):
    code, reason = SCRIPTS[script]
    append(folder, "sums.py", code)
    results = grader.grade(folder, *ONLY)
    assert not losers(results)
    (note,) = results["output"].splitlines()
    assert note.startswith(f"sums.py, line {last_line(folder / 'sums.py')} ")
    assert reason in note


@pytest.mark.parametrize("fork", ["1", "0"], ids=["forked", "as on Windows and macOS"])
def test_all_of_them_above_the_definitions_cost_nothing_at_home(fork, folder):
    path = folder / "sums.py"
    scripts = [code for name, (code, _) in SCRIPTS.items() if name != "memory"]
    path.write_text("\n".join([*scripts, path.read_text("utf-8")]), "utf-8")
    done = tiny.rlgrade(
        "check", folder, "--only=total", "--only=mean", env=os.environ | {"RLGRADE_FORK": fork}
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Note: sums.py, line 1 (`from tqdm import tqdm`)" in done.stdout


def test_pytest_passes_and_gives_the_note(folder):
    append(folder, "sums.py", "from tqdm import tqdm")
    output = run_pytest(folder, "--assignment", tiny.TINY, "-k", "sums.total or fading_sums")
    assert "2 passed" in output and output.count("(`from tqdm import tqdm`)") == 1


def test_a_script_in_a_helper_costs_nothing(folder, grader):
    (folder / "tools").mkdir()
    (folder / "tools/same.py").write_text("print(1 / 0)\nwhile True: pass\ndef same(x): return x")
    append(folder, "sums.py", "import sys\nsys.path.append('tools')")
    prepend(folder, "sums.total", "from same import same\nvalues = same(values)")
    results = grader.grade(folder, *ONLY)
    assert not losers(results) and "tools/same.py, line 2" in results["output"]


def test_student_code_sees_no_arguments(folder, grader):
    append(folder, "sums.py", "import argparse\nargs = argparse.ArgumentParser().parse_args()")
    prepend(folder, "sums.total", "import sys\nassert args and sys.argv[1:] == []")
    results = grader.grade(folder, *ONLY)
    assert not losers(results) and not results["output"]


@pytest.mark.parametrize(
    "code",
    [
        "total = total([1, 2])",
        "max = 3",
        "for fading_sums in range(2): print(fading_sums)",
        "import sys\nsys.stdout = open('log', 'w')\nsys.stdout.close()",
        "np.seterr(all='raise')",
        "np = np.ones(2)",
        "for ONE in (2, 3): print(total([1]))",
        "for one in (2, 3): ONE = one",
        "from numpy import *",
        "del total",
    ],
)
def test_what_a_script_leaves_behind_costs_nothing(code, folder, grader):
    prepend(folder, "sums.total", "print(np.float64(1e-300) ** 2)")
    prepend(folder, "sums.total", "values = [max(value * ONE, -99) for value in values]")
    append(folder, "sums.py", f"ONE = 1\n{code}")
    assert not losers(grader.check(folder, *ONLY))


def test_a_script_that_changes_a_library_costs_nothing_but_a_mistake_still_does(folder, grader):
    prepend(folder, "sums.fading_sums", "np.float64(1e-300) ** 2")
    append(folder, "sums.py", "np.seterr(all='raise')")
    line = last_line(folder / "sums.py")
    append(folder, "sums.py", "weighted_total = lambda readings: 0.0")
    results = grader.grade(folder, "sums")
    assert losers(results) == {"sums.weighted_total"}
    assert f"sums.py, line {line}) changes the results" in results["output"]


def test_a_failure_under_an_if_stops_no_definition_beside_it(folder, grader):
    prepend(folder, "sums.total", "values = same(values)")
    code = """
        if "same" in globals():
            def same(x): return 0
        elif "ONE" not in globals():
            ONE = 1
            import seaborn
            def same(x): return x * ONE
    """
    append(folder, "sums.py", code)
    results = grader.grade(folder, *ONLY)
    assert not losers(results) and "(`import seaborn`)" in results["output"]


def test_a_library_that_only_an_annotation_names_is_not_needed(folder, grader):
    edit(folder, "sums.py", "def total(values: ", "import jax\ndef total(values: jax.A | ")
    assert not losers(grader.grade(folder, *ONLY))


def test_a_demo_that_imports_in_a_circle_costs_nothing(folder, grader):
    edit(folder, "sums.py", "import numpy as np", "import numpy as np\nimport dice")
    append(folder, "dice.py", "from sums import total\ndef one(): return total([1])")
    append(folder, "stats.py", "import dice")
    prepend(folder, "stats.mean", "dice.one()")
    results = grader.grade(folder, *ONLY)
    assert not losers(results) and not results["output"]


@pytest.mark.parametrize(
    "slow",
    [
        "ONE = [time.sleep(0.8) or 1]",
        "def fill():\n    global ONE\n    time.sleep(0.8)\n    ONE = [1]\nfill()",
        "ONE = [0]\nrow = ONE\nfor _ in [time.sleep(0.8)]: row[0] = 1",
    ],
)
def test_a_slow_statement_that_a_name_needs_is_waited_for(slow, folder, grader):
    append(folder, "sums.py", f"import time\n{slow}")
    prepend(folder, "sums.total", "values = values * ONE[0]")
    results = grader.grade(folder, "total")
    assert not losers(results) and not results["output"]


@pytest.mark.parametrize(
    ("top", "use", "cause"),
    [
        ("from tqdm import tqdm", "tqdm(values)", "a module is missing"),
        ("from scipy.special import *", "softmax(values)", "a module is missing"),
        ("ONE = 1 / 0", "ONE", "divides"),
        ("ONE = sum(iter(int, 1))", "ONE", "endless loop"),
        ("TABLE = {}\nfor k in [1]: TABLE[k] = 1 / 0", "TABLE[1]", "divides"),
        ("import numba\ntotal2 = numba.jit(len)", "total2", "a module is missing"),
    ],
)
def test_a_name_that_needs_the_statement_fails_and_says_so(top, use, cause, folder, grader):
    prepend(folder, "sums.total", use)
    append(folder, "sums.py", top)
    results = grader.grade(folder, "sums", call_seconds=0.5 if "endless" in cause else 15)
    assert losers(results) == {"sums.total"}
    output = output_of(results, "sums.total")
    assert f"sums.py, line {last_line(folder / 'sums.py')} (" in output
    assert "Likely cause: this needs line" in output and cause in output


def test_a_definition_that_fails_is_not_called_missing(folder, grader):
    edit(folder, "sums.py", "def total(", "from numba import njit\n@njit\ndef total(")
    results = grader.grade(folder, "total")
    output = output_of(results, "sums.total")
    assert "(`from numba import njit`)" in output and "misspelt" not in output
    assert results["flags"] == ["needs a top-level line that stopped: sums.total"]


def test_another_mistake_is_not_laid_on_a_statement_that_stopped(folder, grader):
    append(folder, "sums.py", "from tqdm import tqdm")
    prepend(folder, "sums.total", "if len(values) > 99: tqdm()\nreturn 0.0")
    assert "tqdm" not in output_of(grader.grade(folder, "total"), "sums.total")


@pytest.mark.parametrize("code", ["def broken(:", "return 1", "def f():\n    !ls"])
def test_a_true_syntax_error_costs_its_file_and_no_other(code, folder, grader):
    append(folder, "sums.py", code)
    results = grader.grade(folder)
    assert losers(results) == {"sums.total", "sums.fading_sums", "sums.weighted_total"}
    assert "syntax error" in output_of(results, "sums.total")
    assert "sums.py, which does not import" in output_of(results, "stats.mean")


def test_a_script_cannot_tell_of_a_hidden_case(folder, grader):
    (folder / "teller.py").write_text("import sys\nraise ValueError(sys.told)")
    code = """
        import sys
        sys.told = 'TOLD'[::-1] + str(values)
        SEEN.append(values)
        if len(SEEN) > LAST_VISIBLE:
            import teller
    """
    prepend(folder, "sums.total", code)
    append(folder, "sums.py", "SEEN = []\nLAST_VISIBLE = 0")
    assert "DLOT" in grader.grade(folder, "total")["output"]
    counting = copy_of(folder, folder.parent, "counting")
    prepend(counting, "sums.fading_sums", "raise ValueError(f'calls: {len(SEEN)}.')")
    output = output_of(grader.grade(counting, "sums"), "sums.fading_sums")
    visible = output.partition("ValueError: calls: ")[2].partition(".")[0]
    edit(folder, "sums.py", "LAST_VISIBLE = 0", f"LAST_VISIBLE = {int(visible)}")
    assert "DLOT" not in str(grader.grade(folder, "total"))


def test_debug_gets_past_the_scripts_too(folder):
    prepend(folder, "sums.total", "return 41.5")
    append(folder, "sums.py", "!ls\nimport os\nos._exit(0)\nwhile True: pass")
    done = tiny.rlgrade("check", "--only=total", "--debug", cwd=folder)
    assert done.returncode == 1 and "It returned: 41.5" in done.stdout


PYTHON = ["x = (7\n% 2)", "y = '''\n!ls\n'''", "def f(a):\n    return a != 1", "pip = 3", "# !ls"]
NOTEBOOK = ["!ls", "%%time", "a = !pwd", "!pip install a \\\n  b", "?len", "!echo 'a"]


@given(st.lists(st.sampled_from(PYTHON + NOTEBOOK)), st.sampled_from(["\n", "\r\n"]))
def test_notebook_lines_go_and_all_python_stays_on_its_line(pieces, line_end):
    def as_python(piece):
        return piece if piece in PYTHON else "pass" + "\n" * piece.count("\n")

    source = read_source("\n".join(pieces).replace("\n", line_end).encode(), "")
    expected = ast.parse("\n".join(map(as_python, pieces))).body
    assert [(s.lineno, ast.dump(s)) for s in source.statements] == [
        (s.lineno, ast.dump(s)) for s in expected
    ]
    assert len(source.notebook_lines) == sum(piece in NOTEBOOK for piece in pieces)
