"""A class's lines and repairs: staff see both, and students at most the line."""

import io
import json
import zipfile
from dataclasses import replace

import pytest

from browser import HOSTILE, VIEWS
from classes import METADATA
from courses import KNOWN, UNKNOWN, QuickCourse, moodle_export
from rlgrade.classroom import store
from rlgrade.classroom.entries import Entry, Student
from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.record import Record
from rlgrade.classroom.report.page import report_html
from rlgrade.result.grader import Grader
from rlgrade.result.results import Report, Result
from rlgrade.spec.repair import Repair
from rlgrade.view.edits import edit_text
from rlgrade.view.results_file import write_json
from support import ROOT

NAME, LINE = "sums.fading_sums", "sums.py, line 26"
SECRET = "for_staff"
REPAIR = Repair("sums.py", 26, f"old_{SECRET}", f"new_{SECRET}", f"how_{SECRET}", f"all_{SECRET}")


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course in which every failure has a line, and a repair that is easy to search for."""
    grade = Grader.grade

    def with_repair(grader, submission, **options):
        report = grade(grader, submission, **options)
        results = [each if each.passed else replace(each, line=LINE) for each in report.results]
        return replace(report, results=results, repairs={NAME: REPAIR})

    monkeypatch.setattr(Grader, "grade", with_repair)
    monkeypatch.setattr(QuickCourse, "reports", {})
    return QuickCourse(tmp_path)


def unzipped(data):
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data.decode()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return "".join(unzipped(archive.read(name)) for name in archive.namelist())


def files_with(course, text):
    files = course.files().items()
    return {path.relative_to(course.out).parts[0] for path, data in files if text in unzipped(data)}


def on_canvas(course, source):
    course.download({"ann_101_9001_sums.py": source})
    return (), {"feedback", "canvas-feedback.zip"}


def on_moodle(course, source):
    course.download(moodle_export(Ann_301=source))
    sheet = "Identifier,Full name,Grade,Maximum grade,Feedback comments\nParticipant 301,Ann,,6,\n"
    options = "--worksheet", course.save("sheet.csv", sheet)
    return options, {"feedback", "moodle-feedback.zip", "moodle.csv"}


def on_gradescope(course, source):
    files = {f"submission_{number}/sums.py": source for number in (201, 202)}
    course.download(files | {"submission_metadata.yml": METADATA.encode()})
    return (), {"feedback"}


@pytest.mark.parametrize("site", [on_canvas, on_moodle, on_gradescope])
def test_students_get_the_line_and_only_staff_the_repair(course, site):
    options, handed_back = site(course, UNKNOWN)
    for _ in ("graded", "read from the results"):
        assert SECRET not in course.run(*options)
        assert files_with(course, SECRET) == {"results", "report.html"}
        assert files_with(course, LINE) == {"results", "report.html", *handed_back}
        assert not files_with(course, REPAIR.source)


@pytest.mark.parametrize("site", [on_canvas, on_moodle])
def test_hints_limit_what_students_get_of_a_graded_class(course, site):
    options, handed_back = site(course, KNOWN)
    settings = course.config.read_text()
    for hints, gives_line, gives_cause in [("line", 1, 1), ("cause", 0, 1), ("none", 0, 0)]:
        course.config.write_text(f'hints = "{hints}"\n{settings}')
        course.run(*options)
        for text, is_given in [("Look at", gives_line), ("Likely cause", gives_cause)]:
            assert files_with(course, text) & handed_back == (handed_back if is_given else set())
        assert "not catalogued" not in course.report()


def test_gradescopes_results_have_no_repair(tmp_path):
    write_json(tmp_path / "results.json", Report([failure(line=LINE)], repairs={NAME: REPAIR}))
    text = (tmp_path / "results.json").read_text()
    assert f"Look at: {LINE}" in text and SECRET not in text


def test_lines_and_repairs_are_stored_in_format_1_and_outlast_new_points(course):
    course.hand_in(ann=UNKNOWN)
    course.run()
    course.set_points(12)
    assert "1 rescored" in course.run()
    path = store.results_path(course.out, "ann")
    assert json.loads(path.read_bytes())["extra_data"]["format"] == 1
    report = store.load(path).report
    assert report.repairs == {NAME: replace(REPAIR, source="")}
    (failed,) = [each for each in report.results if not each.passed]
    assert failed.line == LINE and "Look at" not in failed.detail


def test_a_stored_result_with_a_repair_opens_whole():
    report = store.load(ROOT / "tests" / "stored" / "result-with-repair.json").report
    before, after = "carried = value - fade * carried", "carried = value + fade * carried"
    assert report.repairs == {NAME: Repair("sums.py", 24, before, after, "`+` for `-`")}
    assert [each.line for each in report.results] == ["", "sums.py, line 24", ""]


def failure(name=NAME, **more):
    return Result(f"{name}[value]", name, "is right", 3, "failed", "It differs.", **more)


def outcome(student, result, change="", after="new"):
    entry = Entry(student, (Student(student),), read=lambda: None, results=student)
    repairs = {result.name: Repair("sums.py", 3, f"of_{student}", after, change)} if change else {}
    return Outcome(entry, 0, 6, (result,), repairs=repairs)


def page_of(folder, *outcomes):
    page = folder / "report.html"
    page.write_bytes(report_html("Sums", "class.zip", list(outcomes), Record(), 6))
    return page


def test_report_groups_by_catalogue_then_by_repair_then_by_answers(browser, tmp_path):
    page = page_of(
        tmp_path,
        outcome("Al", failure(answers="2")),
        outcome("Bo", failure(answers="1", cause="only Bo's."), "multiply by `fade`"),
        outcome("Cy", failure(answers="2"), "multiply by `fade`"),
        outcome("Di", failure(answers="3", mistake="known", cause="known."), "multiply by `fade`"),
        outcome("Ed", failure("sums.total", answers="1"), "multiply by `fade`"),
        outcome("Flo", failure(answers="4"), "`<` for `<=`"),
        outcome("Gus", failure(answers="5", cause="negated.")),
        outcome("Hal", failure(answers="5", cause="negated.")),
    )
    cards = browser.open(page).page.locator("#mistakes .card")
    students = [card.locator(".students a").all_inner_texts() for card in cards.all()]
    assert students == [["Bo", "Cy", "Al"], ["Gus", "Hal"], ["Flo"], ["Di"], ["Ed"]]
    assert " ".join(cards.first.inner_text().split()) == (
        "3 students sums.fading_sums: passes the visible cases after one edit: multiply by fade."
        " not catalogued Bo · Cy Same wrong answers, but no edit was found: Al"
        " The edit for Bo - of_Bo + new Example from Bo"
    )
    assert [card.locator(".edit").count() for card in cards.all()] == [1, 0, 1, 0, 1]


@pytest.mark.parametrize("view", VIEWS)
def test_an_edit_fits_the_report_and_stays_text(browser, tmp_path, view):
    after = f"{HOSTILE}\n" + "x = 1 + " * 100
    tab = browser.open(page_of(tmp_path, outcome("Al", failure(), f"`{HOSTILE}`", after)), view)
    tab.unfold()
    tab.assert_sound()
    assert tab.text("#mistakes").count(HOSTILE) == 2


@pytest.mark.parametrize(
    "before, after, text",
    [
        ("        a += 1", "    a += 1", "-     a += 1\n+ a += 1"),
        ("    a = 0", "", "- a = 0"),
        ("a", "if b:\n    a", "- a\n+ if b:\n+     a"),
        ("a" * 201, "b\n" * 13, f"- {'a' * 200}…" + "\n+ b" * 12 + " …"),
    ],
)
def test_an_edit_is_written_with_signs(before, after, text):
    assert edit_text(Repair("sums.py", 1, before, after, "")) == text
