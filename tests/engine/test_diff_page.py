"""The page of `rlgrade diff --html`, in a browser."""

import pytest

import tiny
from browser import HOSTILE, VIEWS
from classes import METADATA, write
from support import edit, prepend

SCROLLING = ".scrolls, pre"
LONG_LINE = "    result = 0.0  # " + "so_far_" * 30


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """A page with long lines, a long block, a wide heat map and a wide table."""
    export = tmp_path_factory.mktemp("export")
    folder = tiny.right_copy(export, "submission_201")
    edit(folder, "sums.py", "    result = 0.0", f"{LONG_LINE}\n    # {HOSTILE}")
    edit(folder, "sums.py", "        result += value", "        pass\n    result += value")
    wide = "return np.full((3, 12), -1.234567e-100)"
    prepend(folder, "sums.fading_sums", f"print('line\\n' * 60)\n{wide}")
    prepend(folder, "dice.tally", f"return {'word' * 60!r}")
    metadata = METADATA.replace("Student One", "x" * 60 + HOSTILE)
    write(export, {"submission_metadata.yml": metadata.encode()})
    page = tmp_path_factory.mktemp("page") / "diff.html"
    done = tiny.rlgrade("diff", export, "--student", "0012", "--html", page)
    assert done.returncode == 0, done.stderr
    return page


@pytest.mark.parametrize("view", VIEWS)
def test_the_page_is_sound(browser, path, view):
    tab = browser.open(path, view)
    tab.assert_sound(may_scroll=SCROLLING)
    assert HOSTILE in tab.text("h1") and HOSTILE in tab.text(".student >> nth=0")
    assert tab.text(".student .marked .text >> nth=0") == "    result += value"


@pytest.mark.parametrize("view", VIEWS)
def test_the_reference_is_beside_the_student_only_on_a_laptop(browser, path, view):
    page = browser.open(path, view).page
    ours, theirs = (page.locator(side).first.bounding_box() for side in (".student", ".reference"))
    assert (ours["y"] == theirs["y"]) == (view == "laptop")


def test_on_a_phone_no_line_of_code_wraps(browser, path):
    rows = browser.open(path, "phone").page.locator(".code tr").all()
    heights = [row.bounding_box()["height"] for row in rows]
    assert max(heights) < 1.5 * min(heights)
