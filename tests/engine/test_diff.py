"""`rlgrade diff`: what it points at, how small the case is, and what each kind of check shows."""

import pickle
import re
import sys
from html.parser import HTMLParser

import numpy as np
import pytest

import support
import tiny
from authoring import write
from diffs import blocks, debugged, diff_of, graded_run, grader_of, inputs, marked, numbers, rows
from rlgrade.common.errors import AuthorError
from rlgrade.diff.answers import side_by_side
from rlgrade.diff.model import Cause, Code, Grids, Listing, Quote, Text
from rlgrade.diff.shrink import shorter
from rlgrade.diff.survey import survey
from rlgrade.diff.terminal import as_text
from rlgrade.spec.check import Case, Check
from rlgrade.view.pages import render
from support import append, edit, prepend

# A second assignment's files, for the options that the tiny one does not use.
LISTS = {
    "assignment.toml": """
title = "Lists"
requires = ["numpy"]
parts = { lists = { points = 10 } }
""",
    "reference/lists.py": """
def spread(values):
    # BEGIN SOLUTION
    return sorted(values)[-1] - sorted(values)[2]
    # END SOLUTION

def factorial(n):
    # BEGIN SOLUTION
    return 1 if n < 2 else n * factorial(n - 1)
    # END SOLUTION

def divisor(n):
    # BEGIN SOLUTION
    return next(d for d in range(2, n) if n % d == 0)
    # END SOLUTION

def squares(values):
    # BEGIN SOLUTION
    return [value**2 for value in values]
    # END SOLUTION

def count(values):
    # BEGIN SOLUTION
    return len(values)
    # END SOLUTION

def area(box):
    # BEGIN SOLUTION
    return box.side**2
    # END SOLUTION

def sums(values):
    # BEGIN SOLUTION
    return [sum(values[: place + 1]) for place in range(len(values))]
    # END SOLUTION
""",
    "probes/lists.py": """
from rlgrade import Label

class Box:
    def __init__(self, side):
        self.side = side

def divides(answer, n):
    return 1 < answer < n and n % answer == 0

def of_ten(function):
    return function([10])

def growing(sums, values):
    for step in range(1, len(values) + 1):
        yield Label(f"the sums of {step}", step=step), sums(values[:step])
""",
    "views.py": """
from .probes.lists import of_ten

def halved(n):
    yield dict(n=n // 2)
    yield dict(n=n - 1)

def totals(mismatch):
    if len(mismatch.got) == len(mismatch.expected):
        yield f"The square of 10 is {mismatch.student(of_ten)}, not {mismatch.reference(of_ten)}."
        yield mismatch.side_by_side("Total", sum(mismatch.got), sum(mismatch.expected))

def step(mismatch):
    yield f"Step {mismatch.label.step} is wrong."
    yield mismatch.usual()
""",
    "checks/lists.py": """
from rlgrade import TRUTH, Part
from ..probes.lists import Box, divides, growing
from ..views import halved, step, totals

part = Part("lists")

@part.value("spread", "takes the third least from the most", shrink=["values"])
@part.value("squares", "squares each", view=totals)
@part.trace("sums", "adds up", probe=growing, view=step, shrink=["values"])
def values(draw):
    yield dict(values=list(range(1, 1001, 125)))

@part.value("count", "counts", shrink=["values"])
def with_truth(draw):
    yield {"values": [1, 2, 3, 4], TRUTH: 4}

@part.value("factorial", "multiplies", shrink=halved)
@part.value("divisor", "finds one", accept=divides)
def twelve(draw):
    yield dict(n=12)

@part.value("area", "squares the side")
def boxes(draw):
    yield dict(box=Box(3))
    yield dict(box=Box(draw.value(sign=1) + 1000 * draw.value(sign=1)))
""",
}


@pytest.fixture(scope="module")
def grader():
    with grader_of(tiny.TINY) as grader:
        yield grader


@pytest.fixture(scope="module")
def lists_grader(tmp_path_factory):
    with grader_of(write(tmp_path_factory.mktemp("lists"), LISTS)) as grader:
        yield grader


@pytest.fixture
def folder(tmp_path):
    return tiny.right_copy(tmp_path)


@pytest.fixture
def lists_finding(lists_grader, tmp_path):
    """Return a function that puts code at the start of a name of LISTS, and gives its finding."""

    def finding(name, code):
        (tmp_path / "lists.py").write_text(LISTS["reference/lists.py"], "utf-8")
        prepend(tmp_path, f"lists.{name}", code)
        return diff_of(lists_grader, tmp_path, name).findings[0]

    return finding


def only_finding(grader, folder, name):
    (found,) = diff_of(grader, folder, name).findings
    return found


def test_a_right_solution_has_no_differences(grader):
    assert as_text(diff_of(grader, tiny.REFERENCE)).endswith(
        "\x1b[1mCompared 9 names with the reference: no differences.\x1b[0m"
    )


def test_the_stubs_are_not_started(grader, tmp_path):
    found = diff_of(grader, tiny.stubs(tmp_path), "sums", "roll")
    assert (found.findings, found.others) == ([], ["Not started: all of sums.py, dice.roll."])


def test_the_root_cause_is_shown_though_only_its_caller_was_asked_for(grader, folder):
    edit(folder, "sums.py", "result += value", "result = value")
    found = diff_of(grader, folder, "mean")
    (root,) = found.findings
    assert root.name == "sums.total"
    assert "replaces the total" in blocks(root, Cause)[0].text
    assert marked(blocks(root, Listing)[0]) == (["≠→ result = value"], ["≠ result += value"])
    assert found.others == ["Differs only because of sums.total: stats.mean."]


def test_a_second_fault_is_shown_apart_from_the_first(grader, folder):
    edit(folder, "sums.py", "result += value", "result = value")
    edit(folder, "stats.py", "(value - centre) ** 2", "abs(value - centre)")
    root, second = diff_of(grader, folder, "variance").findings
    assert (root.name, second.name) == ("sums.total", "stats.variance")
    assert "not squared" in blocks(second, Cause)[0].text


def test_a_file_that_does_not_import_is_shown_once(grader, folder):
    edit(folder, "sums.py", "def total(", "def total((")
    (folder / "dice.py").unlink()
    found = diff_of(grader, folder, "sums", "mean", "dice")
    assert [each.name for each in found.findings] == ["sums.py", "dice.py"]
    assert found.others == ["Differs only because of sums.py, line 8: stats.mean."]
    assert "SyntaxError" in as_text(found) and len(as_text(found).split("\n")) < 30


def test_a_failure_that_needs_earlier_calls_says_so(grader, folder):
    append(folder, "sums.py", "calls = []")
    prepend(folder, "sums.total", "calls.append(1)\nif len(calls) > 2: return 99.0")
    assert "by itself it passes" in blocks(only_finding(grader, folder, "total"), Text)[-1].text


def test_a_hidden_failure_is_shown_and_marked(grader, folder):
    visible = grader.harness().key.cases(grader.assignment.checks_of("sums.total")[0])
    known = [case.args["values"] for case in visible]
    prepend(folder, "sums.total", f"if values not in {known}: return 99.0")
    found = diff_of(grader, folder, "total")
    assert inputs(found.findings[0])["values"] not in known
    for shown in (as_text(found), render("diff.html", diff=found, title="work")):
        assert "Do not pass this case" in shown


# What each kind shows.


def table_of(got, expected):
    (table,) = side_by_side({"": got}, {"": expected}, 1e-4, failed="")
    return [row.cells for row in table.rows if row.differs]


WORDS = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"] * 5
COUNTS = dict.fromkeys(WORDS, 1)


@pytest.mark.parametrize(
    "got, expected, shown",
    [
        ("1", 1, [["Answer", "'1'", "1"]]),
        ("a  b ", "a b", [["Answer", "'a  b '", "'a b'"]]),
        (None, True, [["Answer", "None", "True"]]),
        ([True, True], [True, False], [["Answer", "[True, True]", "[True, False]"]]),
        ([], [1.5], [["Answer", "[]", "[1.5]"]]),
        (WORDS[:-1], WORDS, [["Answer[29]", "nothing", "'foxtrot'"]]),
        (
            COUNTS | {"echo": 2, "golf": 1},
            COUNTS,
            [["Answer['echo']", "2", "1"], ["Answer['golf']", "1", "nothing"]],
        ),
        (
            {*WORDS, "golf"} - {"echo"},
            set(WORDS),
            [["Answer: not in both", "{'golf'}", "{'echo'}"]],
        ),
        (
            "x" * 500 + "a",
            "x" * 500 + "b",
            [["Answer[480:520]", f"'{'x' * 20}a'", f"'{'x' * 20}b'"]],
        ),
    ],
)
def test_any_plain_answer_is_shown_where_it_differs(got, expected, shown):
    assert table_of(got, expected) == shown


def marks(got, expected, tolerance):
    (shown,) = side_by_side({"": got}, {"": expected}, tolerance, failed="")
    return [cell.text for _, cells in shown.grids[0].rows for cell in cells if cell.differs]


def test_entries_are_marked_as_the_judge_would():
    assert marks([1.01, 0.5, 9.0], [1.0, 0.5, 0.0], tolerance=1e-4) == ["1.01", "9"]
    assert marks([1.01, 0.5, 9.0], [1.0, 0.5, 0.0], tolerance=0.1) == ["9"]
    assert marks([10**9 + 1, 7], [10**9, 7], tolerance=1e-4) == ["1000000001"]
    assert marks([np.inf, np.nan, 2.0], [np.inf, np.nan, 1.0], tolerance=1e-4) == ["2"]


def test_an_answer_that_is_not_accepted_stands_beside_an_example(lists_finding):
    found = lists_finding("divisor", "return 5")
    assert "This answer is not accepted" in blocks(found, Text)[0].text
    assert rows(found)[0].cells == ["Answer", "5", "2"]


def test_a_gradient_stands_beside_finite_differences(grader, folder):
    edit(folder, "stats.py", "return 2 * (values", "return -3 * (values")
    found = only_finding(grader, folder, "variance_gradient")
    ours, theirs, differences = map(numbers, blocks(found, Grids)[0].grids)
    assert ours == pytest.approx(-1.5 * theirs, abs=1e-4)
    assert differences == pytest.approx(theirs, abs=1e-5)
    (said,) = blocks(found, Text)
    assert "Cosine -1.0000; ratio of lengths 1.5 " in said.text


def test_frequencies_stand_beside_chances(grader, folder):
    edit(folder, "dice.py", ", p=chances", "")
    shown = {row.cells[0]: row.cells[1:] for row in rows(only_finding(grader, folder, "roll"))}
    assert {face: float(cells[1]) for face, cells in shown.items()} == {"0": 0, "1": 1, "2": 0}
    assert [float(cells[0]) for cells in shown.values()] == pytest.approx([1 / 3] * 3, abs=0.05)


def test_another_order_of_draws_is_only_a_note(grader, folder):
    prepend(folder, "dice.roll", "rng.random()")
    found = diff_of(grader, folder, "roll")
    assert "no differences" in found.verdict
    assert "another order" in found.notes[0].text
    ours, theirs, exact = map(float, found.notes[1].rows[0].cells[1:4])
    assert ours == pytest.approx(exact, abs=0.1) and theirs == pytest.approx(exact, abs=0.1)
    assert diff_of(grader, tiny.REFERENCE, "roll").notes == []


def test_a_trace_ends_at_the_first_snapshot_that_differs(grader, folder):
    edit(folder, "stats.py", "self.values.append(value)", "self.values[4:] = [value]")
    edit(folder, "stats.py", "mean(self.values)", "mean(self.values[:4])")
    found = only_finding(grader, folder, "RunningMean")
    assert blocks(found, Text)[0].text == "First difference: the mean after value 5."
    assert [row.differs for row in rows(found)] == [False] * 4 + [True]


# An author's own view.


def test_an_authors_view_replaces_the_usual_one_and_may_run_both_solutions(lists_finding):
    found = lists_finding("squares", "return [2 * value for value in values]")
    assert blocks(found, Text)[0].text == "The square of 10 is [20], not [100]."
    assert [row.cells[:2] for row in rows(found)] == [["Total", "7016"]]
    assert not blocks(found, Grids)


def test_a_view_that_gives_nothing_leaves_the_usual_one(lists_finding):
    found = lists_finding("squares", "return [1]")
    assert not blocks(found, Text) and not blocks(found, Quote)
    assert blocks(found, Grids)[0].title == "Answer"


def test_a_view_that_fails_on_an_odd_answer_is_reported_before_the_usual_one(lists_finding):
    found = lists_finding("squares", "return None")
    assert "totals raised TypeError" in blocks(found, Quote)[0].text
    assert rows(found)[0].cells[:2] == ["Answer", "None"]


def test_a_cut_case_keeps_its_labels_facts_and_the_grader_imports_no_checks(lists_finding):
    found = lists_finding("sums", "if len(values) > 2: return values")
    assert blocks(found, Code)[0].title.endswith("length 3, cut down from 8")
    assert blocks(found, Text)[0].text == "Step 3 is wrong."
    assert [each.title for each in blocks(found, Grids)] == ["the sums of 2", "the sums of 3"]
    assert "rlgrade.assignment.checks" not in sys.modules


@pytest.mark.parametrize(
    "old, new, said",
    [
        ("from ..views import halved,", "def halved(n): ...\nfrom ..views import", "in views.py"),
        ('most", shrink=["values"]', 'most", shrink=["value"]', "Did you mean values?"),
    ],
)
def test_a_slip_in_the_options_names_its_check(tmp_path, old, new, said):
    edit(write(tmp_path, LISTS), "checks/lists.py", old, new)
    done = support.rlgrade("diff", tmp_path / "reference", "--assignment", tmp_path)
    assert done.returncode == 2
    assert re.search(r"lists\.(factorial|spread)", done.stderr) and said in done.stderr


# Shrinking.


def test_a_case_is_cut_as_far_as_it_fails(grader, folder):
    prepend(folder, "sums.total", "values = values[:3]")
    found = only_finding(grader, folder, "total")
    assert len(inputs(found)["values"]) == 4
    assert blocks(found, Code)[0].title == "Smallest failing case: length 4, cut down from 6"


def test_without_shrink_the_keys_smallest_failing_case_is_shown(grader, folder):
    prepend(folder, "sums.fading_sums", "if len(values) > 3: return values + 1")
    assert len(inputs(only_finding(grader, folder, "fading_sums"))["values"]) == 7


def test_a_cut_that_the_reference_refuses_is_not_used(lists_finding):
    assert len(inputs(lists_finding("spread", "return -1"))["values"]) == 3


def test_a_case_that_brought_its_own_truth_is_not_cut(lists_finding):
    assert inputs(lists_finding("count", "return 0")) == dict(values=[1, 2, 3, 4])


def test_a_shrink_function_is_followed_while_the_case_fails(lists_finding):
    assert inputs(lists_finding("factorial", "if n > 4: return 0")) == dict(n=5)


def test_a_shrink_function_that_fails_is_the_authors_error(lists_finding, monkeypatch):
    lists_finding("factorial", "if n > 4: return 0")
    monkeypatch.setattr(sys.modules["rlgrade.assignment.views"], "halved", lambda n: [n // 2])
    with pytest.raises(AuthorError, match=r"lists.factorial\[value\]: .* must yield dicts"):
        lists_finding("factorial", "if n > 4: return 0")


def test_named_lists_lose_the_same_entries():
    args = dict(a=[1, 2], b=np.array([10, 20, 30]), c="xy", other=[5, 6])
    check = Check("part.name", "value", "", shrink=("a", "b", "c", "absent"))
    case = Case(pickle.dumps(args), {})
    cuts = [(cut["a"], cut["b"].tolist(), cut["c"], cut["other"]) for cut in shorter(check, case)]
    assert cuts == [([1], [10, 30], "x", [5, 6]), ([2], [20, 30], "y", [5, 6])]


@pytest.fixture(scope="module")
def impatient():
    with grader_of(tiny.TINY, call_seconds=0.5) as grader:
        yield grader


def counting_workers(grader, folder, monkeypatch):
    """Return the diff of `total`, and how many workers it started once grading was over."""
    monkeypatch.setattr("rlgrade.diff.finding.repair_of", lambda *_: None)  # It has a worker too.
    graded = graded_run(grader, folder, "total")
    started, start = [], grader.launcher.start
    monkeypatch.setattr(grader.launcher, "start", lambda a: started.append(a) or start(a))
    return survey(*graded), len(started)


@pytest.mark.parametrize(
    "code, said", [("while True: pass", "timed out"), ("import os; os._exit(3)", "exit code 3")]
)
def test_code_that_hangs_or_crashes_is_not_run_again(impatient, folder, monkeypatch, code, said):
    prepend(folder, "sums.total", f"if len(values) > 3:\n    {code}")
    found, workers = counting_workers(impatient, folder, monkeypatch)
    assert said in as_text(found)
    assert workers == 0


def test_shrinking_stops_at_the_first_hang(impatient, folder, monkeypatch):
    visible = impatient.harness().key.cases(impatient.assignment.checks_of("sums.total")[0])
    known = [case.args["values"] for case in visible]
    prepend(folder, "sums.total", f"while values not in {known}: pass\nvalues = values[:3]")
    found, workers = counting_workers(impatient, folder, monkeypatch)
    assert found.findings[0].blocks[0].title.endswith("length 6")
    assert workers == 2  # The reference's, and the one that hung.


# The script, and the page.


def test_the_script_runs_where_the_given_file_is_missing(grader, folder):
    (folder / "units.py").unlink()
    edit(folder, "sums.py", "reading.value * reading.weight", "1234.5")
    assert "1234.5\n" in debugged(only_finding(grader, folder, "weighted_total"), folder)


def test_the_script_runs_a_probe(grader, folder):
    edit(folder, "stats.py", "return mean(self.values)", "return 1234.5")
    printed = debugged(only_finding(grader, folder, "RunningMean"), folder, method="add")
    assert "[('the mean after value 1', 1234.5)]" in printed


@pytest.mark.parametrize("is_hidden", [False, True])
def test_the_script_has_an_argument_that_cannot_be_written(
    lists_grader, lists_finding, tmp_path, is_hidden
):
    lists_finding("area", "return 0")
    visible = lists_grader.harness().key.cases(lists_grader.assignment.checks_of("lists.area")[0])
    right_for = [case.args["box"].side for case in visible] if is_hidden else []
    found = lists_finding("area", f"if box.side not in {right_for}: return 1234.5")
    assert found.hidden == is_hidden
    assert "1234.5\n" in debugged(found, tmp_path)


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.seen = set()
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.seen.add(tag)


def test_a_students_text_stays_text(folder, tmp_path):
    hostile = "</pre><script>alert(1)</script><img src=x>\x1b[2J"
    prepend(folder, "sums.total", f"print({hostile!r})  # {hostile}\nreturn {hostile!r}")
    prepend(folder, "sums.fading_sums", f"raise ValueError({hostile!r})")
    page = tmp_path / "pages" / "diff.html"
    done = tiny.rlgrade("diff", folder, "--only", "total", "--only", "fading_sums", "--html", page)
    html = page.read_text("utf-8")
    assert done.returncode == 0
    assert re.search(r"^ *Likely cause: ", done.stdout, re.MULTILINE)
    assert "\x1b" not in html and "\\x1b[2J" in done.stdout
    assert html.count("&lt;script&gt;") >= 4
    assert not Tags(html).seen & {"script", "img", "link"}
