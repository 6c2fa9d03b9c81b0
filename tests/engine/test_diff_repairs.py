"""The line and the edit that `rlgrade diff` shows."""

import click
import pytest

import tiny
from browser import HOSTILE, VIEWS
from diffs import blocks, diff_of, grader_of, marked
from notebooks import notebook, saved_in
from rlgrade.diff.model import Diff, Finding, Listing, Pointer
from rlgrade.diff.terminal import as_text
from rlgrade.view.pages import render
from support import edit

RIGHT, WRONG = "carried = value + fade * carried", "carried = value - fade * carried"


@pytest.fixture(scope="module")
def grader():
    with grader_of(tiny.TINY) as grader:
        yield grader


def line_of(folder, path, code):
    lines = [line.strip() for line in (folder / path).read_text("utf-8").splitlines()]
    return f"{path}, line {lines.index(code) + 1}"


def pointed(finding):
    """Return the student's lines that are marked as the ones to look at."""
    (listing,) = blocks(finding, Listing)
    ours, theirs = marked(listing)
    assert not any("→" in line for line in theirs)
    return [line.partition(" ")[2] for line in ours if "→" in line]


def test_the_edit_is_shown_and_its_line_marked_in_code_unlike_the_references(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    edit(folder, "sums.py", RIGHT, WRONG)
    edit(folder, "sums.py", "np.zeros(len(values))", "np.empty(len(values))")
    (finding,) = diff_of(grader, folder, "sums").findings
    (pointer,) = blocks(finding, Pointer)
    assert pointer.place == line_of(folder, "sums.py", WRONG)
    assert pointer.edit == f"- {WRONG}\n+ {RIGHT}"
    assert marked(*blocks(finding, Listing)) == ([f"→ {WRONG}"], [])


def test_code_that_no_edit_repairs_has_no_line(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    edit(folder, "sums.py", RIGHT, "carried = 73.25")
    (finding,) = diff_of(grader, folder, "sums").findings
    assert blocks(finding, Pointer) == pointed(finding) == []


def test_a_notebooks_line_is_named_by_its_cell(grader, tmp_path):
    code = "def total(values):\n    result = 1.0\n    return result + sum(values)"
    (finding,) = diff_of(grader, saved_in(tmp_path, notebook("x = 1", code)), "sums.total").findings
    assert blocks(finding, Pointer)[0].place in ("cell 2, line 2", "cell 2, line 3")
    assert len(pointed(finding)) == 1


def test_a_fault_behind_a_loan_is_placed_in_the_file_as_it_was_written(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    edit(folder, "sums.py", "result += value", "result -= 2 * value + 1")
    edit(folder, "sums.py", "reading.value * reading.weight", "reading.value + reading.weight")
    _, finding = diff_of(grader, folder, "sums").findings
    (code,) = pointed(finding)
    assert "reading.value + reading.weight" in code
    assert [each.place for each in blocks(finding, Pointer)] == [line_of(folder, "sums.py", code)]


def test_a_misspelt_method_is_pointed_at(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    edit(folder, "stats.py", "def __init__(", "def _init_(")
    (finding,) = diff_of(grader, folder, "stats").findings
    (code,) = pointed(finding)
    assert code.startswith("def _init_(")
    assert [each.place for each in blocks(finding, Pointer)] == [line_of(folder, "stats.py", code)]


def test_a_student_of_a_class_gets_line_and_edit_whatever_the_hints(tmp_path):
    for student in ("ann", "bob"):
        folder = tiny.right_copy(tmp_path / "class", student)
    edit(folder, "sums.py", RIGHT, WRONG)
    config, page = tmp_path / "course.toml", tmp_path / "diff.html"
    config.write_text('parts = ["sums"]\nhints = "none"')
    options = "--student", "bob", "--config", config, "--html", page
    done = tiny.rlgrade("diff", tmp_path / "class", *options)
    assert f"Look at: {line_of(folder, 'sums.py', WRONG)}" in done.stdout, done.stderr
    for text in (done.stdout, page.read_text("utf-8")):
        assert f"- {WRONG}\n" in text and f"+ {RIGHT}" in text and "→" in text


def diff_with(text):
    return Diff("", [Finding("sums.total", "", [Pointer(text, f"`{text}`", f"- {text}")])])


def test_an_edit_stays_text_on_the_terminal():
    assert click.unstyle(as_text(diff_with("\x1b[2J"))).count(r"\x1b[2J") == 3


@pytest.mark.parametrize("view", VIEWS)
def test_an_edit_fits_the_page_and_stays_text(browser, tmp_path, view):
    (tmp_path / "diff.html").write_text(
        render("diff.html", diff=diff_with(HOSTILE), title=""), "utf-8"
    )
    tab = browser.open(tmp_path / "diff.html", view)
    tab.assert_sound(may_scroll="pre")
    assert tab.text(".pointer").count(HOSTILE) == 3
