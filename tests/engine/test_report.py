"""report.html, as staff see it in a browser."""

from dataclasses import replace

import pytest

from browser import HOSTILE, VIEWS
from classes import METADATA
from courses import BROKEN, KNOWN, RIGHT, UNKNOWN, QuickCourse
from rlgrade.classroom import store
from rlgrade.classroom.entries import Entry, Student
from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.record import Record
from rlgrade.classroom.report.figures import percent, spread_of
from rlgrade.classroom.report.page import report_html
from rlgrade.result.results import Result

PRINTS_HOSTILE = RIGHT.replace(
    b"return sums", f"print({HOSTILE!r}); return np.tanh(np.sin(sums))[:1]".encode()
)
SOURCES = {
    "Ann Lee": RIGHT,
    "José García": KNOWN,
    "Christopher Okonkwo-Williams": KNOWN,
    "Di": UNKNOWN,
    "Ed": UNKNOWN,
    "Flo": UNKNOWN,
    "Gus": BROKEN,
    "Hal": PRINTS_HOSTILE,
}
ADJUSTMENTS = f"""\
id,points,reason
301,1.5,Written question
309,2,Talk
304,-1,"{HOSTILE.replace('"', '""')}"
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The page of a Moodle class, in which Ivy handed nothing in."""
    course = QuickCourse(tmp_path_factory.mktemp("course"))
    ids = {name: id for id, name in enumerate([*SOURCES, "Ivy"], 301)}
    course.download(
        {
            f"{name}_{ids[name]}_assignsubmission_file/sums.py": source
            for name, source in SOURCES.items()
        }
    )
    sheet = course.worksheet(*(f"{id},{name},,," for name, id in ids.items()))
    course.run(*sheet)
    course.run(*sheet, "--adjust", course.save("adjust.csv", ADJUSTMENTS))
    return course.out / "report.html"


def page_of(folder, outcomes):
    (folder / "report.html").write_bytes(report_html("Sums", "class.zip", outcomes, Record(), 6))
    return folder / "report.html"


def outcome(name, *results, **more):
    entry = Entry(name, (Student(name),), read=lambda: None, results=name)
    return Outcome(entry, sum(each.score for each in results), 6, results, **more)


def result(name, status, **more):
    return Result(f"{name}[value]", name, "is right", 3, status, **more)


def large_class(folder):
    """The students s000 to s119, who share one mistake. The first 15 each have another."""
    shared = result("sums.total", "failed", answers="shared")
    own = [result("sums.mean", "failed", answers=str(number)) for number in range(15)]
    own += [result("sums.mean", "passed")] * 105
    return page_of(folder, [outcome(f"s{i:03}", shared, each) for i, each in enumerate(own)])


def shown(tab, selector):
    return [
        " ".join(text.split()) for text in tab.page.locator(f"{selector}:visible").all_inner_texts()
    ]


def listed(tab):
    return shown(tab, "#students td.who > :first-child")


@pytest.mark.parametrize("view", VIEWS)
def test_the_page_fits_and_students_text_stays_text(browser, report, view):
    tab = browser.open(report, view)
    tab.unfold()
    tab.assert_sound()
    assert all(HOSTILE in tab.text(section) for section in ("#students", "#mistakes", "#moved"))


@pytest.mark.parametrize("view", VIEWS)
def test_long_and_hostile_names_fit(browser, tmp_path, view):
    failure = result("mean_estimation.importance_weighted_mean_estimate", "failed")
    outcomes = [outcome(name, failure, remarks=(name,)) for name in (HOSTILE, "_" * 200)]
    tab = browser.open(page_of(tmp_path, outcomes), view)
    tab.assert_sound()
    assert HOSTILE in listed(tab)


@pytest.mark.parametrize("script", [True, False])
def test_everyone_has_a_row(browser, report, script):
    tab = browser.open(report, script=script)
    rows = dict(zip(listed(tab), shown(tab, "#students tbody tr"), strict=True))
    assert list(rows) == sorted([*SOURCES, "Ivy"])
    assert rows["Ann Lee"].startswith("Ann Lee 301 7.5 +1.5 (Written question)")
    assert rows["Ed"] == "Ed 305 4 sums.fading_sums −2"
    assert rows["Gus"] == "Gus 307 0 all of sums −6 syntax error: sums.py"
    assert rows["Ivy"] == "Ivy 309 – +2 (Talk) no submission"
    assert tab.page.locator("#query").is_visible() == script


def test_every_name_leads_to_that_students_feedback(browser, report):
    tab = browser.open(report)
    for section in ("#flagged", "#students", "#mistakes", "#moved"):
        names = tab.page.locator(f"{section} bdi").all_inner_texts()
        links = tab.page.locator(f"{section} a").all()
        assert links and [link.inner_text() for link in links] == [n for n in names if n != "Ivy"]
        for link in links:
            assert link.inner_text() in (report.parent / link.get_attribute("href")).read_text(
                "utf-8"
            )


def test_a_link_opens_whatever_the_name_and_going_back_keeps_the_search(browser, tmp_path):
    course = QuickCourse(tmp_path)
    course.hand_in(**{"Zoë #1 100%": KNOWN, "Ann": RIGHT})
    course.run()
    tab = browser.open(course.out / "report.html")
    tab.page.fill("#query", "zoe")
    tab.page.click("#students a")
    assert "Zoë #1 100%" in tab.text() and "Class report" not in tab.text()
    tab.page.go_back()
    tab.page.wait_for_selector("#found:has-text('1 of 2')")


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("garcia, JOSE", ["José García"]),
        ("305", ["Ed"]),
        ("weighted_total", ["Gus"]),
        ("fading fl", ["Flo"]),
        ("no submission", ["Ivy"]),
        ("written", ["Ann Lee"]),
        ("di", ["Di"]),  # It is also in the middle of fading_sums.
        ("(", []),
    ],
)
def test_search(browser, report, words, found):
    tab = browser.open(report)
    tab.page.fill("#query", words)
    assert listed(tab) == found and f"matches {len(found)} of 9" in tab.text("#found")
    tab.assert_inert()


def test_order_by_score_puts_those_without_one_last(browser, report):
    tab = browser.open(report)
    tab.page.select_option("#order", label="Lowest score first")
    assert shown(tab, "#students td.score") == ["0", "3", *"44444", "7.5", "–"]
    tab.page.select_option("#order", label="Highest score first")
    assert shown(tab, "#students td.score") == ["7.5", *"44444", "3", "0", "–"]


def test_a_large_class_is_searched_whole_and_shown_on_request(browser, tmp_path):
    tab = browser.open(large_class(tmp_path))
    assert len(listed(tab)) == 50
    tab.page.fill("#query", "s119")
    assert listed(tab) == ["s119"]
    tab.page.fill("#query", "")
    tab.page.click("text=Show all 120")
    assert len(listed(tab)) == 120


def test_print_has_every_student_and_mistake_and_keeps_the_bars(browser, tmp_path):
    tab = browser.open(large_class(tmp_path), "print", dark=True)
    assert len(listed(tab)) == 120
    names = tab.page.locator("#mistakes a")
    assert names.evaluate_all("all => all.filter(a => a.checkVisibility()).length") == 120 + 15
    bar = tab.page.locator("#rates .failed").first
    assert bar.evaluate("bar => getComputedStyle(bar).printColorAdjust") == "exact"
    assert bar.bounding_box()["width"] > 50


def test_mistakes_are_ranked_together_and_say_whose_the_example_is(browser, report):
    tab = browser.open(report)
    tab.unfold()
    unknown, known, alone = shown(tab, "#mistakes .card")
    assert unknown.startswith("3 students sums.fading_sums") and "not catalogued" in unknown
    assert "Di · Ed · Flo" in unknown and "Example from Di" in unknown and "73.25" in unknown
    assert known.startswith("2 students") and "not catalogued" not in known
    assert "Example from Hal" in alone


def test_the_hardest_name_comes_first(browser, report):
    assert shown(browser.open(report), "#rates tbody tr") == [
        "sums.fading_sums 13% 1 7 0",
        "sums.total 88% 7 1 0",
        "sums.weighted_total 88% 7 1 0",
    ]


def test_extra_credit_is_no_loss_and_not_the_hardest(browser, tmp_path):
    results = result("sums.bonus", "not started", is_extra=True), result("sums.total", "passed")
    tab = browser.open(page_of(tmp_path, [outcome("Ann", *results)]))
    assert shown(tab, "#students tbody tr") == ["Ann 3"]
    assert shown(tab, "#rates td.name") == ["sums.total", "sums.bonus extra credit"]


def test_a_syntax_error_is_to_be_looked_at_and_has_its_reason(browser, tmp_path):
    course = QuickCourse(tmp_path)
    course.hand_in(ann=RIGHT, gus=BROKEN)
    course.run()
    tab = browser.open(course.out / "report.html")
    assert "1 to look at" in shown(tab, ".facts div")
    assert all(each in tab.text("#flagged") for each in ("gus", "line 1", "SyntaxError"))


def test_so_is_one_in_a_kept_result_that_was_stored_without_flags(browser, tmp_path):
    course = QuickCourse(tmp_path)
    course.download({"gus/sums.py": BROKEN, "di/sums.py": UNKNOWN})
    course.run()
    path = store.results_path(course.out, "gus")
    grade = store.load(path)
    store.save(path, replace(grade, report=replace(grade.report, flags=[])))
    course.download({"ann/sums.py": RIGHT, "bo/sums.py": RIGHT}, "late.zip")
    assert "gus: file problem: sums.py could not be run" in course.run()
    tab = browser.open(course.out / "report.html")
    assert "1 to look at" in shown(tab, ".facts div")
    assert "SyntaxError" in tab.text("#flagged")


def test_a_note_is_no_trouble(browser, tmp_path):
    noted = outcome("Ann", result("sums.total", "passed"), notes=("hw.ipynb was graded.",))
    tab = browser.open(page_of(tmp_path, [noted]))
    assert "0 to look at" in shown(tab, ".facts div") and "hw.ipynb" not in tab.text()
    tab.page.click("text=1 note")
    assert "hw.ipynb was graded." in tab.text("#students")


def test_members_of_a_group_have_their_own_scores_and_pages(browser, tmp_path):
    course = QuickCourse(tmp_path)
    files = {"submission_201/sums.py": RIGHT, "submission_202/sums.py": KNOWN}
    course.download(files | {"submission_metadata.yml": METADATA.encode()})
    course.run("--adjust", course.save("adjust.csv", "id,points,reason\n1003,4,Talk\n"))
    tab = browser.open(course.out / "report.html")
    assert listed(tab) == ["Student One", "Student Three", "Student Two"]
    assert shown(tab, "#students td.score") == ["6", "8", "4"]
    assert {"6 mean", "2 with full marks"} < set(shown(tab, ".facts div"))
    assert len({link.get_attribute("href") for link in tab.page.locator("#students a").all()}) == 3
    assert shown(tab, "#moved a") == ["Student Three"]


def test_a_class_with_no_grade_has_a_page(browser, tmp_path):
    entry = Entry("ann", (Student("Ann"),), read=lambda: None, fault="the grader failed.")
    tab = browser.open(page_of(tmp_path, [Outcome(entry)]))
    tab.assert_sound()
    assert shown(tab, "#students tbody tr") == ["Ann – not graded: the grader failed."]
    assert not shown(tab, "#students a")


@pytest.mark.parametrize(
    ("count", "total", "text"),
    [(29, 30, "97%"), (30, 30, "100%"), (0, 30, "0%"), (1999, 2000, ">99%"), (1, 2000, "<1%")],
)
def test_a_rate_is_all_or_nothing_only_if_it_is(count, total, text):
    assert percent(count, total) == text


def test_scores_above_the_total_share_the_bin_of_full_marks():
    bins = spread_of([0, 0.6, 5.99, 6, 9], 6).bins
    assert [each for each in bins if each[1]] == [
        ("0–0.6", 1),
        ("0.6–1.2", 1),
        ("5.4–6", 1),
        ("6+", 2),
    ]
