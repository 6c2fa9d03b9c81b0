"""The pages in feedback/: what they hold, what they are called, and when they go."""

import html
import shutil
import unicodedata

import pytest

import tiny
from classes import METADATA
from courses import BROKEN, KNOWN, RIGHT, QuickCourse
from rlgrade.classroom.entries import Entry, Student
from rlgrade.classroom.handback.pages import page_path
from rlgrade.classroom.outcomes import Outcome
from rlgrade.common import outputs
from rlgrade.key.opening import open_key
from rlgrade.result.results import Report, Result
from rlgrade.view.feedback import as_page, as_text, feedback_on


@pytest.fixture
def course(tmp_path):
    return QuickCourse(tmp_path)


def pages(course):
    paths = sorted((course.out / "feedback").iterdir())
    return {path.name: html.unescape(path.read_text("utf-8")) for path in paths}


def test_page_has_the_score_each_names_points_the_failure_and_the_notes(course):
    course.hand_in(ann=RIGHT, cy=BROKEN)
    course.save("class/bob/sums (1).py", KNOWN.decode())
    course.run()
    first = pages(course)
    assert list(first) == ["ann.html", "bob.html", "cy.html"]
    assert "Score: 6 / 6" in first["ann.html"] and "What went wrong" not in first["ann.html"]
    for text in ["For bob", "Score: 4 / 6", "Smallest failing call", "Likely cause", "was read as"]:
        assert text in first["bob.html"]
    assert first["cy.html"].count("<pre>") == 1  # One syntax error, however many names it costs.
    assert "SyntaxError" in first["cy.html"]

    shutil.rmtree(course.out / "feedback")
    course.run()
    assert pages(course) == first


def test_every_failing_check_that_says_something_new_is_shown():
    results = [
        Result("a.f[value]", "a.f", "is right", 1, "failed", "Got 3", "a cause"),
        Result("a.f[pure]", "a.f", "changes nothing", 1, "failed", "It changed x", "a cause"),
        Result("a.f[again]", "a.f", "is still right", 1, "failed", "Got 3", "a cause"),
    ]
    feedback = feedback_on("Title", Report(results))
    for text in (as_page(feedback).decode(), as_text(feedback)):
        assert (text.count("Got 3"), text.count("It changed x")) == (1, 1)


def test_extra_credit_is_marked_and_not_in_the_total(course):
    course.config.write_text('parts = ["sums"]\nextra = ["sums.total"]\n[points]\nsums = 6\n')
    course.hand_in(ann=RIGHT)
    course.run()
    ((score, out_of),) = course.grades("score", "out_of").values()
    assert float(score) > float(out_of)
    assert f"Score: {score} / {out_of}" in pages(course)["ann.html"]
    assert pages(course)["ann.html"].count("extra credit") == 1


def test_page_has_nothing_of_a_hidden_case_the_reference_or_the_staffs_flags(course):
    visible = open_key(tiny.assignment()).section("sums", "visible")
    (cases,) = [cases for check, cases in visible.items() if ".fading_sums[" in check]
    known = [sorted(case.args["values"].tolist()) for case in cases]
    teller = f"""
right = fading_sums
def fading_sums(values, fade):
    if sorted(values) not in {known}:
        print("TOLD", values)
        raise ValueError(f"TOLD {{values}}")
    return right(values, fade)
"""
    course.hand_in(bob=RIGHT + teller.encode())
    course.run()
    (page,) = pages(course).values()
    assert course.grades("flags") == {"bob": ("failed hidden: sums.fading_sums",)}
    assert "fails a hidden one" in page
    assert not any(text in page for text in ("TOLD", "carried", "failed hidden"))


def test_members_of_a_group_have_pages_of_their_own(course):
    files = {"submission_201/sums.py": RIGHT, "submission_202/sums.py": KNOWN}
    course.download(files | {"submission_metadata.yml": METADATA.encode()})
    course.run("--adjust", course.save("adjust.csv", "id,points,reason\n1003,-1.5,Was ill\n"))
    found = pages(course)
    one, three = found.pop("submission_201.html"), found.pop("submission_202+1003.html")
    (two,) = found.values()
    assert "Score: 2.5 / 6" in three and "Adjusted by -1.5: Was ill" in three
    assert "Score: 4 / 6" in two and "Was ill" not in one + two
    for page, name in [(one, "Student One"), (two, "Student Two"), (three, "Student Three")]:
        assert name in page and page.count("Student ") == 1


def test_names_of_pages_are_safe_and_distinct_on_any_disk():
    korean = [unicodedata.normalize(form, "한") for form in ("NFC", "NFD")]
    names = ["con", "NUL.x", "com1", ".hidden", "a+1", "a", "", *korean]
    outcomes = [Outcome(Entry(name, (Student(name),), results=name)) for name in names]
    group = tuple(Student(*each) for each in [("A", "1"), ("B", "2"), ("C", "2"), ("D", "../x")])
    outcomes.append(Outcome(Entry("a", group, results="a")))
    paths = [page_path(student, each) for each in outcomes for student in each.entry.students]
    assert len({unicodedata.normalize("NFD", path).casefold() for path in paths}) == len(paths)
    for path in paths:
        _, name = path.split("/")
        assert name.split(".")[0].lower() not in ("", "con", "nul", "com1")


def test_page_goes_when_its_student_is_dropped_or_has_no_grade(course):
    course.hand_in(ann=RIGHT, bob=KNOWN, cy=KNOWN)
    course.run()
    shutil.rmtree(course.export / "bob")
    shutil.rmtree(course.export / "cy")
    course.run()
    assert list(pages(course)) == ["ann.html", "bob.html", "cy.html"]
    (course.out / "results/cy.json").unlink()
    course.run("--drop", "bob", code=2)
    assert list(pages(course)) == ["ann.html"]


def test_page_of_a_replaced_submission_goes(course):
    for number in (201, 205):
        metadata = METADATA.split("submission_202")[0].replace("201", str(number)).encode()
        course.download(
            {f"submission_{number}/sums.py": RIGHT, "submission_metadata.yml": metadata}
        )
        course.run()
    assert list(pages(course)) == ["submission_205.html"]


def test_users_files_among_the_pages_stay(course):
    course.hand_in(ann=RIGHT, bob=KNOWN)
    course.run()
    folder = course.out / "feedback"
    shutil.copy(folder / "ann.html", folder / "ann-first.html")
    (folder / "index.html").write_text("Mine")
    (folder / "bob.html").write_bytes((folder / "bob.html").read_bytes() + b"Mine")
    before = pages(course)
    shutil.rmtree(course.export / "bob")
    course.run("--drop", "bob")
    assert pages(course) == before


@pytest.mark.parametrize("name", ["feedback/101.html", "canvas-feedback.zip", "feedback"])
def test_users_file_in_the_way_stops_the_run_before_any_grading(course, name):
    course.download({"ann_101_9001_sums.py": RIGHT})
    mine = course.save(f"out/{name}", "Mine")
    assert str(mine) in course.run(code=2)
    assert mine.read_text() == "Mine" and not course.written()


def test_run_that_dies_at_any_write_goes_on_to_the_same_files(course, monkeypatch):
    class Killed(BaseException):
        pass

    def outputs_now():
        kept = ("grades.csv", "canvas.csv", "canvas-feedback.zip")
        return pages(course), [(course.out / name).read_bytes() for name in kept]

    course.download({"ann_101_9001_sums.py": RIGHT, "bob_102_9002_sums.py": KNOWN})
    course.run()
    start = shutil.copytree(course.out, course.out.with_name("start"))
    adjust = "--adjust", course.save("adjust.csv", "id,points,reason\n101,-1,a\n102,-1,b\n")
    written, replacing, fatal = [], outputs.replacing, None

    def dying(path):
        written.append(path)
        if len(written) == fatal:
            (course.out / "feedback" / outputs.DRAFT.format("killed")).write_text("Half a page")
            raise Killed
        return replacing(path)

    monkeypatch.setattr(outputs, "replacing", dying)
    monkeypatch.setattr("rlgrade.classroom.handback.pages.THREADS", 1)  # A real kill ends them all.
    course.run(*adjust)
    whole = outputs_now()
    assert course.out / "feedback/102.html" in written
    for fatal in range(1, len(written) + 1):  # noqa: B007
        shutil.rmtree(course.out)
        shutil.copytree(start, course.out)
        written.clear()
        with pytest.raises(Killed):
            course.run(*adjust)
        course.run(*adjust)
        assert outputs_now() == whole
