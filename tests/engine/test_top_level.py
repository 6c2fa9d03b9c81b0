"""Only definitions are graded: whatever else stands at a file's top level costs nothing."""

import ast
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlgrade.checks import NAMES
from rlgrade.submission.source import read_source
from support import (
    REFERENCE,
    append,
    config,
    copy_of,
    edit,
    graded,
    losers,
    output_of,
    prepend,
    rlgrade,
    run_pytest,
)

# One name of the file, and one that imports the file.
ONLY = "--only", "rollouts.utility", "--only", "estimators.reward_to_go_gradient"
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
    "endless training": ("while True: utility([1.0], 0.5)", "timed out"),
    "sleep": ("import time\ntime.sleep(1000)", "timed out"),
    "memory": ("kept = []\nwhile True: kept.append(bytearray(10**8))", "MemoryError"),
    "prompt": ("name = input('Name? ')", "EOFError"),
    "path": ("data = open('/content/drive/data.csv')", "outside the submission's folder"),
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
    return copy_of(REFERENCE, tmp_path)


def last_line(path):
    return len(path.read_text("utf-8").splitlines())


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_costs_nothing_and_gets_a_note_with_its_line(script, folder):
    code, reason = SCRIPTS[script]
    append(folder, "rollouts.py", code)
    results = graded(folder, *ONLY)
    assert not losers(results)
    (note,) = results["output"].splitlines()
    assert note.startswith(f"rollouts.py, line {last_line(folder / 'rollouts.py')} ")
    assert reason in note


@pytest.mark.parametrize("fork", ["1", "0"], ids=["forked", "as on Windows and macOS"])
def test_all_of_them_above_the_definitions_cost_nothing_at_home(fork, folder):
    path = folder / "rollouts.py"
    scripts = [code for name, (code, _) in SCRIPTS.items() if name != "memory"]
    path.write_text("\n".join([*scripts, path.read_text("utf-8")]), "utf-8")
    done = rlgrade("check", folder, *ONLY, env=os.environ | {"RLGRADE_FORK": fork})
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Note: rollouts.py, line 1 (`from tqdm import tqdm`)" in done.stdout


def test_pytest_passes_and_gives_the_note(folder):
    append(folder, "rollouts.py", "from tqdm import tqdm")
    output = run_pytest(folder, "-k", "rollouts.utility or returns_to_go")
    assert "2 passed" in output and output.count("(`from tqdm import tqdm`)") == 1


def test_a_plot_and_a_script_in_a_helper_cost_nothing(folder):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.savefig('/plot.png')\nplt.show()"
    (folder / "tools").mkdir()
    (folder / "tools/same.py").write_text(f"{plot}\nwhile True: pass\ndef same(x): return x")
    append(folder, "rollouts.py", "import sys\nsys.path.append('tools')")
    prepend(folder, "rollouts.utility", "from same import same\nrewards = same(rewards)")
    results = graded(folder, *ONLY)
    assert not losers(results) and "tools/same.py, line 5" in results["output"]


def test_student_code_sees_no_arguments(folder):
    append(folder, "rollouts.py", "import argparse\nargs = argparse.ArgumentParser().parse_args()")
    prepend(folder, "rollouts.utility", "import sys\nassert args and sys.argv[1:] == []")
    results = graded(folder, *ONLY)
    assert not losers(results) and not results["output"]


@pytest.mark.parametrize(
    "code",
    [
        "utility = utility([1, 2], 0.5)",
        "enumerate = 3",
        "for returns_to_go in range(2): print(returns_to_go)",
        "import sys\nsys.stdout = open('log', 'w')\nsys.stdout.close()",
        "np.seterr(all='raise')",
        "np = np.ones(2)",
        "for ONE in (2, 3): print(utility([1], 1))",
        "for one in (2, 3): ONE = one",
        "from numpy import *",
        "del utility",
    ],
)
def test_what_a_script_leaves_behind_costs_nothing(code, folder):
    prepend(folder, "rollouts.utility", "print(np.float64(1e-300) ** 2)")
    prepend(folder, "rollouts.utility", "discount = max(discount * ONE, -1)")
    append(folder, "rollouts.py", f"ONE = 1\n{code}")
    assert not losers(graded(folder, *ONLY, command="check"))


def test_a_script_that_turns_gradients_off_costs_nothing_but_a_mistake_still_does(folder):
    append(folder, "reinforce.py", "torch.set_grad_enabled(False)")
    line = last_line(folder / "reinforce.py")
    append(folder, "reinforce.py", "imitation_loss = lambda logits, actions: logits.sum()")
    results = graded(folder, "--only", "imitation_loss", "--only", "reinforce_loss")
    assert losers(results) == {"reinforce.imitation_loss"}
    assert f"reinforce.py, line {line}) changes the results" in results["output"]


def test_a_failure_under_an_if_stops_no_definition_beside_it(folder):
    prepend(folder, "rollouts.utility", "discount = same(discount)")
    code = """
        if "same" in globals():
            def same(x): return 0
        elif "ONE" not in globals():
            ONE = 1
            import seaborn
            def same(x): return x * ONE
    """
    append(folder, "rollouts.py", code)
    results = graded(folder, *ONLY)
    assert not losers(results) and "(`import seaborn`)" in results["output"]


def test_a_library_that_only_an_annotation_names_is_not_needed(folder):
    edit(
        folder, "rollouts.py", "def utility(rewards: ", "import jax\ndef utility(rewards: jax.A | "
    )
    assert not losers(graded(folder, *ONLY))


def test_a_demo_that_imports_in_a_circle_costs_nothing(folder):
    edit(folder, "rollouts.py", "import numpy as np", "import numpy as np\nimport planning")
    append(folder, "planning.py", "from rollouts import utility\ndef one(): return utility([1], 1)")
    append(folder, "estimators.py", "import planning")
    edit(folder, "estimators.py", "import numpy as np", "import numpy as np\nimport rollouts")
    prepend(folder, "estimators.reward_to_go_gradient", "planning.one()")
    results = graded(folder, *ONLY)
    assert not losers(results) and not results["output"]


@pytest.mark.parametrize(
    "slow",
    [
        "ONE = [time.sleep(1) or 1]",
        "def fill():\n    global ONE\n    time.sleep(1)\n    ONE = [1]\nfill()",
        "ONE = [0]\nrow = ONE\nfor _ in [time.sleep(1)]: row[0] = 1",
    ],
)
def test_a_slow_statement_that_a_name_needs_is_waited_for(slow, folder):
    append(folder, "rollouts.py", f"import time\n{slow}")
    prepend(folder, "rollouts.utility", "discount *= ONE[0]")
    results = graded(folder, "--only", "utility")
    assert not losers(results) and not results["output"]


@pytest.mark.parametrize(
    ("top", "use", "cause"),
    [
        ("from tqdm import tqdm", "tqdm(rewards)", "a module is missing"),
        ("from scipy.special import *", "softmax(rewards)", "a module is missing"),
        ("ONE = 1 / 0", "ONE", "divides"),
        ("ONE = sum(iter(int, 1))", "ONE", "endless loop"),
        ("TABLE = {}\nfor k in [1]: TABLE[k] = 1 / 0", "TABLE[1]", "divides"),
        ("import numba\nutility2 = numba.jit(len)", "utility2", "a module is missing"),
    ],
)
def test_a_name_that_needs_the_statement_fails_and_says_so(top, use, cause, folder, tmp_path):
    prepend(folder, "rollouts.utility", use)
    append(folder, "rollouts.py", top)
    results = graded(folder, "--only", "rollouts", *config(tmp_path, "call_seconds = 1"))
    assert losers(results) == {"rollouts.utility"}
    output = output_of(results, "rollouts.utility")
    assert f"rollouts.py, line {last_line(folder / 'rollouts.py')} (" in output
    assert "Likely cause: this needs line" in output and cause in output


def test_a_definition_that_fails_is_not_called_missing(folder):
    edit(folder, "rollouts.py", "def utility(", "from numba import njit\n@njit\ndef utility(")
    done = rlgrade("grade", folder, "--only", "utility")
    assert "(`from numba import njit`)" in done.stdout and "misspelt" not in done.stdout
    assert "To look at: needs a top-level line that stopped: rollouts.utility" in done.stderr


def test_another_mistake_is_not_laid_on_a_statement_that_stopped(folder):
    append(folder, "rollouts.py", "from tqdm import tqdm")
    prepend(folder, "rollouts.utility", "if discount > 1: tqdm()\nreturn 0.0")
    assert "tqdm" not in output_of(graded(folder, "--only", "utility"), "rollouts.utility")


@pytest.mark.parametrize("code", ["def broken(:", "return 1", "def f():\n    !ls"])
def test_a_true_syntax_error_costs_its_file_and_no_other(code, folder):
    append(folder, "rollouts.py", code)
    only = "--only", "rollouts", "--only", "q_learning", "--only", "estimators.baseline_gradient"
    results = graded(folder, *only)
    assert losers(results) == {name for name in NAMES if name.startswith("rollouts.")}
    assert "syntax error" in output_of(results, "rollouts.utility")
    assert "rollouts.py, which does not import" in output_of(results, "q_learning.MonteCarlo")


def test_a_script_cannot_tell_of_a_hidden_case(folder):
    (folder / "teller.py").write_text("import sys\nraise ValueError(sys.told)")
    code = """
        import sys
        sys.told = 'TOLD'[::-1] + str(rewards)
        SEEN.append(rewards)
        if len(SEEN) > LAST_VISIBLE:
            import teller
    """
    prepend(folder, "rollouts.utility", code)
    append(folder, "rollouts.py", "SEEN = []\nLAST_VISIBLE = 0")
    assert "DLOT" in graded(folder, "--only", "utility")["output"]
    counting = copy_of(folder, folder.parent, "counting")
    prepend(counting, "rollouts.returns_to_go", "raise ValueError(f'calls: {len(SEEN)}.')")
    output = output_of(graded(counting, "--only", "rollouts"), "rollouts.returns_to_go")
    visible = output.partition("ValueError: calls: ")[2].partition(".")[0]
    edit(folder, "rollouts.py", "LAST_VISIBLE = 0", f"LAST_VISIBLE = {int(visible)}")
    assert "DLOT" not in str(graded(folder, "--only", "utility"))


def test_debug_gets_past_the_scripts_too(folder):
    prepend(folder, "rollouts.utility", "return 41.5")
    append(folder, "rollouts.py", "!ls\nimport os\nos._exit(0)\nwhile True: pass")
    done = rlgrade("check", "--only", "utility", "--debug", cwd=folder)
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
