"""Notebooks, and the scripts exported from them, as submissions."""

import csv
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny
from notebooks import LITTER, Text, colab_export, notebook, pasted, saved_in, statement_cells
from rlgrade.submission import notebook_files
from rlgrade.submission.cells import Cell
from rlgrade.submission.kernel import read_kernel
from rlgrade.submission.reading import read_submission
from support import edit, losers, output_of

PARTS = ["sums", "stats", "dice"]
SOURCES = {part: (tiny.REFERENCE / f"{part}.py").read_text("utf-8") for part in PARTS}
RIGHT = list(SOURCES.values())
TOTAL = "def total(values):\n    return sum(values)"
WRONG_TOTAL = "def total(values):\n    return sum(values) + 1"
STUB_TOTAL = 'def total(values):\n    """An older docstring."""\n    raise NotImplementedError'
FORMATS = {"hw.ipynb": notebook, "hw.py": colab_export}


def read(path):
    return read_submission(path, tiny.assignment())


@pytest.fixture(params=FORMATS)
def grade_cells(request, grader, tmp_path):
    """Grade cells, saved as a notebook or as Colab's export."""

    def grade(*cells, only=()):
        content = FORMATS[request.param](*cells)
        return grader.grade(saved_in(tmp_path, content, request.param), *only)

    return grade


@pytest.mark.parametrize("how", ["statements", "files", "writefile"])
def test_right_work_among_litter_gets_full_marks(how, grade_cells):
    results = grade_cells(*pasted(tiny.REFERENCE, PARTS, how), *LITTER)
    assert not losers(results)
    assert results["output"] in ("hw.ipynb was graded.", "hw.py was graded.")


RIGHT_TOTALS = {
    "the last definition": [WRONG_TOTAL, TOTAL],
    "a stub left below": [TOTAL, STUB_TOTAL],
    "a broken later version": [TOTAL, "def total(values):\n    return sum(values"],
    "a timed cell": [WRONG_TOTAL, f"%%time\n\n{TOTAL}\n\nprint(1)"],
    "a title above a magic": [WRONG_TOTAL, f"%%capture out\n{TOTAL}"],
    "a timed line": ["%time START = 0", "def total(values):\n    return sum(values, START)"],
    "a magic inside": ["def total(values):\n    %env A=1\n    return sum(values)"],
    "a remainder on its own line": [
        "%env A=1\ndef total(values):\n    return sum(values) + (4\n        % 2)"
    ],
    "a pasted indent": ["  def total(values):\n      return sum(values)"],
    "a helper below": ["def total(values):\n    return add(values)", "add = lambda v: sum(v)"],
    "an older version in use": [
        WRONG_TOTAL,
        "old = total",
        "def total(values):\n    return old(values) - 1",
    ],
    "a table filled by a loop": [
        "SIGNS = {}",
        "for n in range(3):\n    SIGNS[n] = 1",
        "def total(values):\n    return sum(values) * SIGNS[2]",
    ],
    "a constant set by a call": [
        "def init():\n    global ONE\n    ONE = 1\n\ninit()",
        "def total(values):\n    return sum(values) * ONE",
    ],
    "a table that a graded name fills": [
        "def total(values):\n    return sum(values)",
        "UNITS = {}",
        "for n in range(3):\n    UNITS[n] = total([1])",
        "def mean(values):\n    return total(values) / len(values) * UNITS[2]",
    ],
    "a constant that is put right after a trial": [
        "ONE = 2\ndef total(values):\n    return sum(values) * ONE",
        "print(total([1]))",
        "ONE = abs(-1)",
    ],
    "a main block": [
        "if __name__ == '__main__':\n    ONE = 1\n    while True:\n        pass",
        "def total(values):\n    return sum(values) * ONE",
    ],
    "one line for two statements": [
        "ONE = 1; crash()",
        "def total(values):\n    return sum(values) * ONE",
    ],
    "names taken by scratch work": [TOTAL, "total = total([1, 2])", "sum = 3"],
    "a loop that takes the name": [TOTAL, "while True:\n    total = 0"],
    "a star import": ["from math import *", "def total(values):\n    return fsum(values)"],
    "a deeper recursion": [
        "import sys\nsys.setrecursionlimit(5000)",
        "def total(values, n=2000):\n    return total(values, n - 1) if n else sum(values)",
    ],
    "a written helper": [
        "%%writefile /content/tools.py\ndef add(v):\n\n    return sum(v)",
        "from tools import add\ndef total(values):\n    return add(values)",
    ],
    "a helper that is run": [
        "%%writefile tools.py\nONE = 1",
        "%%writefile -a tools.py\ndef add(v):\n    return sum(v) * ONE",
        "%run tools.py\ndef total(values):\n    return add(values)",
    ],
    "a cell after the written file": [
        f"%%writefile sums.py\n{SOURCES['sums']}\n{WRONG_TOTAL}",
        TOTAL,
    ],
    "a written file after the cell": [WRONG_TOTAL, f"%%writefile sums.py\n{SOURCES['sums']}"],
    "a class in several cells": [
        "class Adder:\n    pass",
        "def add(self, v):\n    return sum(v)\nsetattr(Adder, 'add', add)",
        "def to(cls):\n    return lambda f: setattr(cls, f.__name__, f)",
        "@to(Adder)\ndef go(self, v):\n    return self.add(v)",
        "def total(values):\n    return Adder().go(values)",
    ],
}


@pytest.mark.parametrize("idiom", RIGHT_TOTALS)
def test_a_notebooks_idiom_loses_nothing(idiom, grade_cells):
    assert not losers(grade_cells(*RIGHT, *RIGHT_TOTALS[idiom], only=["total", "mean"]))


def test_an_experiment_is_not_run_even_if_it_changes_what_a_function_uses(tmp_path):
    work = ["log, N = [], 1", "def total(values):\n    log.append(1)\n    return sum(values) * N"]
    experiment = [
        "seen = []\nwhile True:\n    seen.append(total([1]))",
        "log = tuple(log)\nprint(log)\nN = len(seen)",
    ]
    alone = read(saved_in(tmp_path, notebook(*work)))
    assert read(saved_in(tmp_path, notebook(*work, *experiment))).files == alone.files


def test_scratch_work_that_only_mentions_a_function_is_not_run(tmp_path):
    cells = [TOTAL, "check(total)", "total = total([1])", "print(total)"]
    code = read(saved_in(tmp_path, notebook(*cells))).files["sums.py"]
    assert b"check" not in code and b"print" not in code


def test_a_notebook_that_is_run_by_another_counts_and_is_sent(grader, tmp_path):
    saved_in(tmp_path, notebook("add = sum"), "my tools.ipynb")
    cells = ['%run "./my tools.ipynb"', "def total(values):\n    return add(values)"]
    folder = saved_in(tmp_path, notebook(*cells))
    assert not losers(grader.check(folder, "total"))
    assert sorted(read(folder).sent) == ["hw.ipynb", "my tools.ipynb"]
    in_kernel = read_kernel([Cell("cell [1]", text) for text in cells], folder, tiny.assignment())
    assert b"add = sum" in in_kernel.files["sums.py"]


def test_parts_share_one_helper_and_may_call_each_other_both_ways(grade_cells):
    results = grade_cells(
        *RIGHT,
        "import stats, sums\nclass Box(list):\n    pass",
        "def _add(box):\n    assert isinstance(box, Box)\n    return sum(box)",
        "def _unused():\n    return variance",
        "def total(values):\n    _unused()\n    return _add(Box(values))",
        "ONE = total([1])",
        "def mean(values):\n    return sums._add(Box(values)) / len(values) * ONE",
    )
    assert not losers(results) and "stopped" not in results["output"]


@pytest.mark.parametrize(
    "cells",
    [
        [WRONG_TOTAL],
        [f"%%writefile sums.py\n{SOURCES['sums']}", WRONG_TOTAL],
        [f"%%writefile sums.py\n{SOURCES['sums']}\n{WRONG_TOTAL}"],
        [WRONG_TOTAL, Text(TOTAL), f"%%timeit\n{TOTAL}"],
    ],
)
def test_a_wrong_last_definition_costs_only_its_own_points(cells, grade_cells):
    assert losers(grade_cells(*RIGHT, *cells)) == {"sums.total"}


@pytest.mark.parametrize("start", ["# Mine\n", "%%time\n", "%%writefile sums.py\n"])
def test_a_place_is_given_by_its_cell(start, grader, tmp_path):
    cell = f"{start}\ndef total(values):\n    return 1 / 0"
    results = grader.check(saved_in(tmp_path, notebook(Text("Sums"), "x = 1", cell)), "total")
    assert "cell 3, line 4, in total" in output_of(results, "sums.total")


def test_a_place_in_an_export_is_its_own_line(grader, tmp_path):
    script = colab_export(*LITTER, "%%writefile sums.py\n\ndef total(values):\n    return 1 / 0")
    results = grader.check(saved_in(tmp_path, script, "hw.py"), "total")
    assert f"hw.py, line {len(script.splitlines())}, in total" in output_of(results, "sums.total")


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ([STUB_TOTAL, "def total(values)\n    return 0"], "cell 3, line 1 has a syntax error"),
        (["def totall(values):\n    return 0"], "the name is spelt `totall` in cell 2"),
        ([], "The notebook does not define total."),
        ([STUB_TOTAL], "Not started."),
    ],
)
def test_a_name_that_no_cell_defines_gets_the_reason(cells, said, grader, tmp_path):
    results = grader.grade(saved_in(tmp_path, notebook(SOURCES["dice"], *cells)), "total")
    assert said in output_of(results, "sums.total")


def test_a_forbidden_call_is_found_in_its_cell(grader, tmp_path):
    cell = "from collections import Counter\ndef tally(faces):\n    return Counter(faces)"
    results = grader.check(saved_in(tmp_path, notebook(cell)), "tally")
    assert "cell 1, line 3 calls it" in output_of(results, "dice.tally")


def test_a_file_wins_a_tie_and_the_result_says_so(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    edit(folder, "sums.py", "result += value", "result -= value")
    results = grader.grade(saved_in(tmp_path, notebook(SOURCES["sums"])))
    assert losers(results) == {"sums.total"}
    assert "Graded: sums.py, and not the work in hw.ipynb." in results["output"]
    assert results["flags"] == ["passed over: hw.ipynb"]


def test_a_notebook_with_more_names_wins_over_an_abandoned_file(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    (folder / "sums.py").write_text(tiny.assignment().outline.stubs["sums"] + WRONG_TOTAL)
    results = grader.grade(saved_in(tmp_path, notebook(SOURCES["sums"])))
    assert not losers(results)
    assert "Graded: hw.ipynb, and not the work in sums.py." in results["output"]


def test_stubs_never_win_over_work(tmp_path):
    stubs = tiny.assignment().outline.stubs.values()
    files = tiny.right_copy(tmp_path, "files")
    alone = read(files)
    (files / "handout.ipynb").write_bytes(notebook(*stubs))
    assert read(files) == alone
    tiny.stubs(tmp_path)
    assert read(saved_in(tmp_path, notebook(*RIGHT))).notes == ["hw.ipynb was graded."]


def test_each_part_may_have_a_notebook_of_its_own(grader, tmp_path):
    for part in PARTS:
        folder = saved_in(tmp_path, notebook(SOURCES[part]), f"{part}.ipynb")
    assert not losers(grader.grade(folder))


def test_two_notebooks_that_differ_fail_only_that_part_and_are_named(tmp_path):
    saved_in(tmp_path, notebook(*RIGHT))
    problems = read(saved_in(tmp_path, notebook(*RIGHT, TOTAL), "hw (1).ipynb")).problems
    assert list(problems) == ["sums"] and "hw (1).ipynb and hw.ipynb differ" in problems["sums"]


SAVED = notebook(*RIGHT, "# γ")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("hw.ipynb", b"\xef\xbb\xbf" + SAVED),
        ("hw.ipynb", SAVED.replace(b"\n", b"\r\n").replace(rb"\n", rb"\r\n")),
        ("hw.ipynb", SAVED.decode().encode("utf-16")),
        ("Copy of HW 1.IPYNB", SAVED),
        ("hw.ipynb.json", SAVED),
        ("hw.py", colab_export(*RIGHT).replace(b"\n", b"\r\n")),
        ("sums.py", SAVED),
        ("all.py", "\n\n".join(RIGHT).encode()),
    ],
    ids=[
        "BOM",
        "CRLF",
        "UTF-16",
        "capitals",
        "added extension",
        "CRLF export",
        "renamed",
        "one script",
    ],
)
def test_a_notebook_as_people_save_it_grades_as_a_clean_one(name, content, grader, tmp_path):
    assert not losers(grader.check(saved_in(tmp_path, content, name) / name))


def test_jupyters_export_is_read_too(grader, tmp_path):
    timed = f"get_ipython().run_cell_magic('time', '', {TOTAL!r})"
    script = "".join(f"# In[1]:\n\n\n{cell}\n\n\n" for cell in [*RIGHT, WRONG_TOTAL, timed])
    tiny.stubs(tmp_path)
    assert not losers(grader.check(saved_in(tmp_path, script.encode(), "hw.py")))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SAVED[:-40], "its JSON goes wrong at line"),
        (b"", "it is empty"),
        (b"<!DOCTYPE html>", "it is a web page"),
        (SAVED.replace(b"\n", b"\n<<<<<<< HEAD\n", 1), "a merge conflict"),
        (b"\xff\x00\xfe" * 9, "is damaged"),
        (b'{"worksheets": []}', "no cells in Jupyter's format 4"),
        (b'{"cells": [{"cell_type": "code", "source": [1]}]}', "is damaged"),
        (b"[" * 100_000, "is damaged"),
        (notebook("x = 1"), "defines none of the assignment's"),
        (notebook(TOTAL, "#" * 2_000_001), "more than 2 MB of code"),
        (notebook(TOTAL, "x = 1\n" * 10_000), "10,000 statements"),
    ],
    ids=range(11),
)
def test_a_notebook_that_cannot_be_read_gets_the_cause(content, cause, tmp_path):
    submission = read(saved_in(tmp_path, content))
    assert not submission.files and all(cause in submission.problems[part] for part in PARTS)


def test_a_notebook_past_the_limit_is_refused_even_beside_the_stubs(tmp_path):
    with (tiny.stubs(tmp_path) / "hw.ipynb").open("wb") as stream:
        stream.truncate(notebook_files.MAX_NOTEBOOK_BYTES + 1)
    (note,) = read(tmp_path / "submission").notes
    assert "hw.ipynb is larger than the limit of 100 MB. Clear its outputs" in note


def test_outputs_change_nothing_and_are_not_what_is_sent(tmp_path):
    submission = read(saved_in(tmp_path, notebook(Text("A"), *RIGHT, output="loss 0.5\n" * 10**5)))
    assert list(submission.sent) == ["hw.ipynb"] and b"loss" not in submission.sent["hw.ipynb"]
    assert read(saved_in(tmp_path, submission.sent["hw.ipynb"])) == submission


@settings(max_examples=60)
@given(st.lists(st.sampled_from(LITTER) | st.text('%!#"\\()=: \n\tdef', max_size=12), max_size=6))
def test_scratch_cells_after_the_work_never_change_what_runs(scratch):
    def files(cells):
        numbered = [Cell(f"cell {n}", text) for n, text in enumerate(cells)]
        return read_kernel(numbered, tiny.TINY / "handout", tiny.assignment()).files

    cells = [cell for source in RIGHT for cell in statement_cells(source)]
    assert files([*cells, *scratch]) == files(cells)


@pytest.mark.parametrize(
    ("cells", "on_disk", "wanted"),
    [
        ([TOTAL, STUB_TOTAL], None, b"raise NotImplementedError"),
        ([TOTAL, "del total"], None, b"by rlgrade."),
        ([], TOTAL, b"sum(values)"),
        ([WRONG_TOTAL], TOTAL, b"+ 1"),
        ([WRONG_TOTAL, "from sums import total"], TOTAL, b"sum(values)"),
        ([WRONG_TOTAL, "from sums import total"], STUB_TOTAL, b"+ 1"),
        ([f"%%writefile sums.py\n{WRONG_TOTAL}"], TOTAL, b"sum(values)"),
    ],
)
def test_a_kernel_is_judged_on_what_it_has_now(cells, on_disk, wanted, tmp_path):
    if on_disk:
        (tmp_path / "sums.py").write_text(on_disk)
    numbered = [Cell(f"cell [{n}]", text) for n, text in enumerate(cells)]
    assert (
        read_kernel(numbered, tmp_path, tiny.assignment()).files["sums.py"].strip().endswith(wanted)
    )


@pytest.mark.parametrize(
    ("between", "kept"),
    [("x = 1", 1), ("math = None", 2), ("import cmath as math", 2), ("from os import *", 2)],
)
def test_an_import_is_repeated_only_where_it_may_change_something(between, kept, tmp_path):
    cells = [
        "import math",
        between,
        "import math",
        "def total(values):\n    return math.fsum(values)",
    ]
    files = read(saved_in(tmp_path, notebook(*cells))).files
    assert files["sums.py"].count(b"\nimport math\n") == kept


def test_diff_lists_a_notebooks_code_by_cell(tmp_path):
    folder = saved_in(tmp_path, notebook(*RIGHT, WRONG_TOTAL))
    shown = tiny.rlgrade("diff", folder / "hw.ipynb").stdout
    assert "cell 4" in shown and "return sum(values) + 1" in shown
    assert "a last cell of the notebook" in shown and "from sums import" not in shown


@pytest.mark.parametrize(
    "names",
    [
        ["ann.ipynb", "bob.py"],
        ["ann/hw.ipynb", "bob/work/hw.py"],
        ["ann_101_9001_hw.ipynb", "bob_102_9002_hw-1.py"],
        ["Ann_1_assignsubmission_file/hw.ipynb", "Bob_2_assignsubmission_file_hw.py"],
    ],
    ids=["files", "folders", "canvas", "moodle"],
)
def test_a_class_of_notebooks_is_graded(names, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as export:
        export.writestr(f"class/{names[0]}", notebook(*RIGHT))
        export.writestr(f"class/{names[1]}", colab_export(*RIGHT, WRONG_TOTAL))
    done = tiny.rlgrade("grade-class", tmp_path / "export.zip", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    with (tmp_path / "out" / "grades.csv").open(encoding="utf-8-sig") as stream:
        assert [row["name"].lower() for row in csv.DictReader(stream)] == ["ann", "bob"]
    results = sorted((tmp_path / "out" / "results").glob("*.json"))
    assert [losers(json.loads(path.read_bytes())) for path in results] == [set(), {"sums.total"}]
