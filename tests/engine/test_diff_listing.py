"""The code that `rlgrade diff` lists, the lines that it marks, and what it says only once."""

import textwrap

import click
import pytest

import tiny
from authoring import write
from diffs import blocks, diff_of, grader_of, marked
from notebooks import notebook, saved_in
from rlgrade.diff.arrays import grids
from rlgrade.diff.listing import listing_of
from rlgrade.diff.model import Cause, Code, Diff, Finding, Listing, Mark, Quote, Text
from rlgrade.diff.terminal import as_text
from rlgrade.submission.uses import Uses
from support import edit, prepend

FADING = """
import numpy as np

def fading_sums(xs: list, k):
    '''My own words.

    On two lines.'''
    out: np.ndarray = np.zeros(len(xs))
    acc = 0.0  # So far.
    for i, x in enumerate(xs):
        print(i)
        acc = (
            x
            + k * acc
        )
        out[i] = acc
    return out
"""
SHAPES = {
    "assignment.toml": """
title = "Shapes"
requires = ["numpy"]
parts = { shapes = { points = 8 } }
""",
    "reference/shapes.py": """
class Shape:
    def __init__(self, size):
        self.size = size

    def doubled(self):
        return 2 * self.size

class Square(Shape):
    def area(self):
        # BEGIN SOLUTION
        return self.doubled() ** 2
        # END SOLUTION

class Strip(Shape):
    def area(self):
        # BEGIN SOLUTION
        return self.doubled() + 1
        # END SOLUTION

def sign(n):
    # BEGIN SOLUTION
    return (n > 0) - (n < 0)
    # END SOLUTION
""",
    "probes/shapes.py": "def area(shape, n):\n    return shape(n).area()",
    "checks/shapes.py": """
from rlgrade import Part
from ..probes.shapes import area

part = Part("shapes")

@part.value("Square", "has an area", probe=area)
@part.value("Strip", "has an area", probe=area)
@part.value("sign", "is 1 above zero", topic="above")
def positive(draw):
    yield dict(n=3)

@part.value("sign", "is -1 below zero", topic="below")
def negative(draw):
    yield dict(n=-3)

@part.value("sign", "is 1 for three", topic="three")
def three(draw):
    yield dict(n=3)
""",
}


@pytest.fixture(scope="module")
def grader():
    with grader_of(tiny.TINY, call_seconds=0.5) as grader:
        yield grader


@pytest.fixture(scope="module")
def shapes_grader(tmp_path_factory):
    with grader_of(write(tmp_path_factory.mktemp("shapes"), SHAPES)) as grader:
        yield grader


@pytest.fixture
def shapes(tmp_path):
    (tmp_path / "shapes.py").write_text(SHAPES["reference/shapes.py"], "utf-8")
    return tmp_path


def listed(source, name="sums.fading_sums", marks=None, **others):
    files = {f"{name.partition('.')[0]}.py": source} | {f"{k}.py": v for k, v in others.items()}
    files = {path: textwrap.dedent(text).encode() for path, text in files.items()}
    return listing_of(name, tiny.assignment(), files, Uses(files), marks or {})


def changed(*edits):
    source = FADING
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert source.count(old) == 1
        source = source.replace(old, new)
    return listed(source)


def listing(finding):
    (found,) = blocks(finding, Listing)
    return found


def test_the_students_code_is_whole_with_its_own_numbers():
    ((ours, theirs),) = listed(FADING).pairs
    assert [(line.number, line.text) for line in ours.lines] == list(
        enumerate(FADING.splitlines(), 1)
    )[3:]
    assert (ours.source, theirs.lines[-1].text) == ("sums.py", "    return sums")


def test_names_hints_docstrings_comments_and_prints_are_no_difference():
    assert marked(listed(FADING)) == ([], [])


@pytest.mark.parametrize(
    "edits, ours, theirs",
    [
        (["        out[i]", "    out[i]"], ["↕ out[i] = acc"], ["↕ sums[place] = carried"]),
        (["    return", "        return"], ["↕ return out"], ["↕ return sums"]),
        (
            ["    acc = 0.0  # So far.\n", "", "print(i)", "acc = 0.0"],
            ["↕ acc = 0.0"],
            ["↕ carried = 0.0"],
        ),
        (["k * acc", "k * x"], ["≠ + k * x"], ["≠ carried = value + fade * carried"]),
        (["out[i] = acc", "out[i] = x"], ["≠ out[i] = x"], ["≠ sums[place] = carried"]),
        (["0.0  # So far.", "1.0"], ["≠ acc = 1.0"], ["≠ carried = 0.0"]),
        (["print(i)", "k *= k"], ["≠ k *= k"], []),
        (["out[i] = acc", "pass"], [], ["≠ sums[place] = carried"]),
        (["out[i] = acc", "if i:\n            out[i] = acc"], ["≠ if i:"], []),
    ],
)
def test_the_only_difference_is_marked(edits, ours, theirs):
    assert marked(changed(*edits)) == (ours, theirs)


@pytest.mark.parametrize(
    "edits",
    [
        ["np.zeros(len(xs))", "np.empty(len(xs))", "out[i] = acc", "out[i] = x"],
        ["np.zeros(len(xs))", "np.empty(len(xs))", "0.0  # So far.", "1.0"],
        ["enumerate(xs)", "enumerate(list(xs))", "        out[i]", "    out[i]"],
    ],
)
def test_of_two_differences_either_may_be_harmless_so_neither_is_marked(edits):
    assert marked(changed(*edits)) == ([], [])


def test_a_one_line_function_is_marked_only_if_it_is_like_the_references():
    other = "def mean(xs):\n    return float(np.median(np.array(sorted(xs)), axis=0))"
    alike = "from sums import total\ndef mean(xs):\n    return total(xs) // len(xs)"
    assert marked(listed(other, "stats.mean")) == ([], [])
    assert marked(listed(alike, "stats.mean"))[0] == ["≠ return total(xs) // len(xs)"]


def test_attributes_may_be_renamed_and_methods_reordered():
    source = """
    class RunningMean:
        def add(self, x):
            self.seen.append(x)
            return mean(self.seen[1:])

        def __init__(self):
            self.seen = []
    """
    assert marked(listed(source, "stats.RunningMean"))[0] == ["≠ return mean(self.seen[1:])"]


def test_helpers_are_listed_from_any_file_but_not_other_graded_names():
    source = """
    from tools import step
    def total(values): return 0
    def unused(): pass
    def fading_sums(values, fade): return step(total(values))
    """
    tools = "START = 1\n@staticmethod\ndef step(x): return START + x"
    found = listed(source, tools=tools)
    assert [(ours.name, ours.source, ours.lines[0].number) for ours, _ in found.pairs] == [
        ("fading_sums", "sums.py", 5),
        ("step", "tools.py", 2),
        ("START", "tools.py", 1),
    ]


def test_a_definition_inside_a_block_is_listed():
    found = listed("try:\n    def mean(xs): return 0\nfinally:\n    pass", "stats.mean")
    assert found.pairs[0][0].lines[1].text == "    def mean(xs): return 0"
    assert marked(found) == ([], [])


def test_a_name_from_a_library_has_nothing_to_mark():
    assert marked(listed("from numpy import median as mean", "stats.mean")) == ([], [])


def test_a_caller_can_mark_lines():
    mark = Mark("*", "An edit here repairs it.")
    found = listed(FADING, marks={mark: {("sums.py", 17)}})
    assert (marked(found), found.legend) == ((["* return out"], []), [mark])


def test_the_line_of_a_traceback_is_marked_by_its_place_in_the_cell(grader, tmp_path):
    cells = ["def first(xs):\n    xs = list(xs)\n    return xs[99]", "x = 1"]
    folder = saved_in(tmp_path, notebook(*cells, "\ndef total(values):\n    return first(values)"))
    found = listing(diff_of(grader, folder, "total").findings[0])
    assert [(ours.source, ours.lines[-1].number) for ours, _ in found.pairs] == [
        ("cell 3", 3),
        ("cell 1", 3),
    ]
    assert marked(found) == (["! return xs[99]"], [])


def test_the_line_of_a_hang_is_marked(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    prepend(folder, "sums.total", "while True: pass")
    (line,), _ = marked(listing(diff_of(grader, folder, "total").findings[0]))
    assert line.startswith("!") and line.endswith("while True: pass")


def test_a_loan_does_not_move_the_mark(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    edit(folder, "stats.py", "total(values) / len(values)", "total(values)")
    edit(folder, "stats.py", "centre = mean(values)", "centre = mean(values)[0]")
    _, second = diff_of(grader, folder, "variance").findings
    assert marked(listing(second))[0] == ["!≠→ centre = mean(values)[0]"]


def test_every_failing_check_is_shown_and_nothing_twice(shapes_grader, shapes):
    prepend(shapes, "shapes.sign", "return n if n > 0 else [][0]")
    found = diff_of(shapes_grader, shapes, "sign")
    (first,) = found.findings
    below, three = first.also
    assert (below.claim, three.claim) == ("is -1 below zero", "is 1 for three")
    assert "IndexError" in blocks(below, Quote)[0].text and blocks(below, Cause)
    assert "-3" in blocks(below, Code)[-1].text
    assert [type(block) for block in three.blocks] == [Text, Text]
    assert not blocks(below, Listing)
    assert marked(listing(first))[0] == ["!≠→ return n if n > 0 else [][0]"]
    assert "ALSO  shapes.sign: is -1 below zero" in click.unstyle(as_text(found))


def test_a_shared_base_class_is_listed_once_and_later_only_where_it_is_marked(
    shapes_grader, shapes
):
    edit(shapes, "shapes.py", "** 2", "** 3")
    edit(shapes, "shapes.py", "return self.doubled() + 1", "self.size = None; self.doubled()")
    shown = as_text(diff_of(shapes_grader, shapes, "Square", "Strip"))
    assert shown.count("class Shape:") == 2  # The student's, and the reference's beside it.
    assert "For the code of Shape, see shapes.Square above." in shown
    assert "!    7         return 2 * self.size" in shown


@pytest.mark.parametrize("columns, is_beside", [(80, False), (160, True)])
def test_code_and_arrays_fit_the_terminal(monkeypatch, columns, is_beside):
    monkeypatch.setenv("COLUMNS", str(columns))
    found = changed("return out", f"return out[::-1]  # {'and so on, ' * 30}")
    wide = grids("Answer", [[0.123456] * 4], [[0.654321] * 4], tolerance=0.1)
    lines = as_text(Diff("", [Finding("name", "claim", [wide, found])])).splitlines()
    assert max(map(len, lines)) <= columns
    assert any("Student" in line and "Reference" in line for line in lines) == is_beside
    assert any(line.startswith("      16         out[i] = acc") for line in lines)
