"""A student's feedback page, in a browser."""

import pytest

from browser import HOSTILE, VIEWS
from courses import KNOWN, QuickCourse

LONG = "x" * 300
# It also fails a second name, and shows text that is hostile or will not wrap.
WORK = KNOWN + f"\ndef total(values):\n    raise ValueError({HOSTILE + LONG!r})\n".encode()


def quoted(text):
    return '"{}"'.format(text.replace('"', '""'))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    course = QuickCourse(tmp_path_factory.mktemp("course"))
    course.download({"Participant_301_assignsubmission_file/<b>hw/sums (1).py": WORK})
    adjustments = course.save("adjust.csv", f"id,points,reason\n301,-0.5,{quoted(HOSTILE)}\n")
    course.run(*course.worksheet(f"301,{quoted(HOSTILE)},,,"), "--adjust", adjustments)
    return course.out / "feedback/301.html"


@pytest.mark.parametrize("view", VIEWS)
def test_page_fits_and_students_text_stays_text(browser, path, view):
    tab = browser.open(path, view)
    tab.assert_sound(may_scroll="pre")
    for text in (f"For {HOSTILE}", f"Adjusted by -0.5: {HOSTILE}", "<b>hw/sums (1).py was read"):
        assert text in tab.text("header")
    assert HOSTILE in tab.text("section:has([id='sums.total'])")
    assert "Likely cause" in tab.text("section:has([id='sums.fading_sums'])")


def test_failing_name_in_the_table_leads_to_its_failure(browser, path):
    tab = browser.open(path, "phone")
    assert tab.page.locator("table a").all_inner_texts() == ["sums.total", "sums.fading_sums"]
    tab.page.get_by_role("link", name="sums.fading_sums").click()
    assert tab.text(":target") == "sums.fading_sums"
