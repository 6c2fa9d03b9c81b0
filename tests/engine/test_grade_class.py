"""`rlgrade grade-class`: its outputs for each site, regrading, and faults of the grader."""

import json
import os
import signal
import subprocess
import sys
from unittest import mock

import pytest
from click.testing import CliRunner

from classes import METADATA, WORKSHEET, read_csv, write, zipped
from courses import KNOWN, RIGHT, SLOW, UNKNOWN, Course, QuickCourse
from rlgrade.classroom import store
from rlgrade.classroom.history import Grade, Inputs, Move
from rlgrade.cli.grade_class import grade_class
from rlgrade.common import processes
from rlgrade.common.errors import CommandError
from rlgrade.result.grader import Grader
from rlgrade.result.results import Report, Result
from rlgrade.spec.settings import Settings

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks the pool")


@pytest.fixture
def course(tmp_path):
    return QuickCourse(tmp_path)


def test_plain_class_gets_the_scores_of_grade_and_is_grouped_by_mistake(tmp_path):
    course = Course(tmp_path)
    course.hand_in(one=RIGHT, two=KNOWN, three=KNOWN + b"# mine\n", four=UNKNOWN, five=UNKNOWN)
    write(course.export, {"six.rar": b"Rar!"})
    course.run()
    alone = tmp_path / "alone.json"
    grade = [sys.executable, "-m", "rlgrade", "grade", *course.arguments()[3:], "--json", alone]
    subprocess.run([*grade, course.export / "two"], check=True, capture_output=True)
    expected = json.loads(alone.read_bytes())
    assert json.loads((course.out / "results/two.json").read_bytes())["tests"] == expected["tests"]

    grades = course.grades("score", "notes")
    assert grades["one"] == ("6", "") and 0 < expected["score"] == float(grades["two"][0]) < 6
    assert grades["six"][0] == "0" and "Hand in a .zip" in grades["six"][1]
    assert course.report().count("<b>2</b> students") == 2 and "73.25" in course.report()


def test_gradescope_export_has_a_row_for_each_member_and_names_stay_text(course):
    name = "=1+1<script>\x1b[2J"
    metadata = METADATA.replace("Student Two", json.dumps(name))
    files = {
        "submission_201/sums.py": RIGHT,
        "submission_202/sums.py": b"<script>",
    }
    files["submission_metadata.yml"] = metadata.encode()
    course.download({f"assignment_10_export/{path}": data for path, data in files.items()})
    course.run()
    assert course.grades("id", "score", "submitted", "results") == {
        r"'=1+1<script>\x1b[2J": ("", "0", "2026-01-01 20:00:00 Z", "results/submission_202.json"),
        "Student One": ("0012", "6", "2026-01-01 20:00:00 Z", "results/submission_201.json"),
        "Student Three": ("1003", "0", "2026-01-01 20:00:00 Z", "results/submission_202.json"),
    }
    assert "&lt;script&gt;" in course.report() and "1<script" not in course.report()


def test_canvas_export_gives_a_file_that_canvas_imports(course):
    course.download(
        {
            "onestudent_101_9001_sums-1.py": RIGHT,
            "twostudent_LATE_102_9002_hw.zip": zipped({"hw/Sums.py": RIGHT}),
            "fourstudent_104_text.html": b"<p>Sorry</p>",
        }
    )
    course.run("--column", "Homework 1 (555)", "--column-points", 6)
    assert (course.out / "canvas.csv").read_text().splitlines() == [
        "Student,ID,Section,Homework 1 (555)",
        "Points Possible,,,6",
        "fourstudent,104,,0",
        "onestudent,101,,6",
        "twostudent,102,,6",
    ]
    assert course.grades("late")["twostudent"] == ("late",)


def test_moodle_export_fills_in_only_the_worksheets_grades_and_comments(course, tmp_path):
    course.download(
        {
            "Student One_301_assignsubmission_file/sums.py": RIGHT,
            "Student Two_302_assignsubmission_file/hw.ipynb": b"{}",
        }
    )
    sheet = write(tmp_path, {"sheet.csv": WORKSHEET.encode()}) / "sheet.csv"
    assert "scaled from 6 points to Moodle's 100" in course.run("--worksheet", sheet)
    assert read_csv(course.out / "moodle.csv") == [
        row | {"Grade": grade} | ({"Feedback comments": mock.ANY} if grade else {})
        for row, grade in zip(read_csv(sheet), ["100.00", "0.00", ""], strict=True)
    ]
    damaged = (
        "hw.ipynb is damaged, or is not a notebook: it has no cells in Jupyter's format 4. Save or"
        " download it again"
    )
    assert course.grades("score", "late", "flags") == {
        "Student One": ("6", "", ""),
        "Student Three": ("", "", "no submission"),
        "Student Two": ("0", "2 hours late", f"file problem: {damaged}"),
    }


@linux_only
def test_killed_run_and_killed_regrade_go_on_where_they_stopped(tmp_path):
    course = Course(tmp_path)
    names = ["a", "b", "c", "d"]
    course.hand_in(**dict.fromkeys(names, SLOW))
    for points in (6, 10):
        course.set_points(points)
        # New points alone would run nothing.
        course.config.write_text(f"call_seconds = {points}\n{course.config.read_text()}")
        done = course.kill_half_way()
        assert len(done) < len(names)
        output = course.run()
        assert f"{len(done)} already graded, {len(names) - len(done)} to grade" in output
        assert done <= course.written().items()
        assert course.grades("score") == dict.fromkeys(names, (str(points),))
    for name in names:
        assert f"{name}: 6 → 10, because the parts or their points changed" in output
    changes = read_csv(course.out / "changes.csv")
    assert [(c["name"], c["before"], c["after"]) for c in changes] == [
        (n, "6", "10") for n in names
    ]


def test_only_what_changed_is_graded_again(course):
    course.hand_in(one=RIGHT, two=KNOWN, three=RIGHT)
    course.run()
    assert "3 already graded, 0 to grade" in course.run()
    course.hand_in(two=RIGHT)
    edited = course.out / "results/three.json"
    edited.write_text(edited.read_text().replace('"score": 6', '"score": 9'))
    output = course.run()
    assert (
        "1 already graded, 2 to grade" in output and "→ 6, because the submission changed" in output
    )
    assert '"score": 9' in edited.with_suffix(".damaged").read_text()
    assert course.grades("score") == dict.fromkeys(["one", "two", "three"], ("6",))
    (change,) = read_csv(course.out / "changes.csv")
    assert change["name"] == "two" and "failed (0) → passed" in change["checks"]


def test_stored_grade_comes_back_as_it_was_saved(tmp_path):
    results = [
        Result("sums.a[x]", "sums.a", "adds: all", 2, "failed", "Got: 1\n\n", "why", "id", "0f"),
        Result("sums.b[x]", "sums.b", "claim", 1.5, "lent", "On a loan.", blamed=("sums.a",)),
        Result("sums.c[x]", "sums.c", "claim", 1, "failed hidden", cause="only a cause"),
    ]
    report = Report(results, ["a note", "another"], {"ratio": 0.5}, 1.25, ["a flag"])
    inputs = Inputs("files", "grader", Settings({"sums": 4.5}).public)
    move = Move("today", 0, 1.5, "why", ("sums.b[x]: failed (0) → lent (1.5)",), who=("ann",))
    grade = Grade(report, inputs, (move,), moved=1)
    store.save(tmp_path / "ann.json", grade)
    assert store.load(tmp_path / "ann.json") == grade


def test_results_of_a_later_format_are_left_alone(course):
    course.hand_in(one=RIGHT, two=RIGHT)
    later = b'{"extra_data": {"format": 2}}'
    write(course.out, {"results/one.json": later})
    assert "format 2" in course.run(code=2)
    assert (course.out / "results/one.json").read_bytes() == later


def test_output_folder_inside_the_export_is_refused(course):
    course.hand_in(one=RIGHT)
    course.out = course.export / "out"
    assert "inside the export" in course.run(code=2) and not course.out.exists()


def raise_fault():
    raise CommandError("The key is gone.")


@pytest.mark.parametrize(
    "fault, cause",
    [
        (raise_fault, "The key is gone."),
        pytest.param(lambda: os.kill(os.getpid(), signal.SIGKILL), "was killed", marks=linux_only),
    ],
    ids=["error", "death"],
)
def test_fault_of_the_grader_leaves_a_blank_and_the_rest_are_graded(
    course, monkeypatch, fault, cause
):
    real = Grader.grade

    def grade(self, submission, **options):
        if b"unlucky" in submission.files["sums.py"]:
            fault()
        return real(self, submission, **options)

    monkeypatch.setattr(Grader, "grade", grade)
    sources = [RIGHT, RIGHT + b"# unlucky\n", RIGHT]
    course.download({f"s{i}_{i}_900_sums.py": source for i, source in enumerate(sources, 1)})
    result = CliRunner().invoke(grade_class, course.arguments("--jobs", 2))
    assert result.exit_code == 2 and cause in result.output and cause in course.report()
    assert course.grades("score") == {"s1": ("6",), "s2": ("",), "s3": ("6",)}
    assert [row["ID"] for row in read_csv(course.out / "canvas.csv")] == ["", "1", "3"]
    monkeypatch.undo()
    assert "2 already graded, 1 to grade" in course.run()


def test_hidden_failures_and_checks_not_run_are_flagged(course, monkeypatch):
    problem = "file problem: stats.py is missing."
    results = [
        Result("sums.A[x]", "sums.A", "", 4, "failed hidden"),
        Result("sums.B[x]", "sums.B", "", 2, "not run"),
        Result("sums.C[x]", "sums.C", "", 2, "lent"),
    ]
    monkeypatch.setattr(Grader, "grade", lambda *_, **__: Report(results, flags=[problem]))
    course.hand_in(one=RIGHT)
    flags = ["failed hidden: sums.A", "not run: sums.B", problem]
    for graded_before in (0, 1):
        done = CliRunner().invoke(grade_class, course.arguments())
        assert done.exit_code == 0 and f"{graded_before} already graded" in done.output
        assert course.grades("score", "flags") == {"one": ("2", "; ".join(flags))}
        assert all(flag in course.report() and flag in done.output for flag in flags)


def test_fault_of_the_grader_blanks_an_older_result_and_the_worksheets_grade(course, monkeypatch):
    folder = "Student One_301_assignsubmission_file/sums.py"
    sheet = course.save("sheet.csv", WORKSHEET.replace('grading",,', 'grading",66.67,'))
    course.download({folder: UNKNOWN})
    course.run("--worksheet", sheet)
    course.download({folder: RIGHT})
    with monkeypatch.context() as patch:
        patch.setattr(Grader, "grade", lambda *_, **__: raise_fault())
        done = CliRunner().invoke(grade_class, course.arguments("--worksheet", sheet))
    assert done.exit_code == 2
    assert course.moodle() == ["", "", ""] and course.grades("score")["Student One"] == ("",)

    course.download({"Student Two_302_assignsubmission_file/sums.py": RIGHT}, "late.zip")
    course.run("--worksheet", sheet, code=2)
    assert course.moodle() == ["", "100.00", ""]
    course.download({folder: RIGHT})
    assert "0 already graded, 1 to grade" in course.run("--worksheet", sheet)
    assert course.moodle() == ["100.00", "100.00", ""]


def test_threads_grade_the_class_where_there_is_no_fork(course, monkeypatch):
    monkeypatch.setattr(processes, "CAN_FORK", False)
    course.hand_in(one=RIGHT, two=b"", three=RIGHT)
    assert CliRunner().invoke(grade_class, course.arguments("--jobs", 2)).exit_code == 0
    assert course.grades("score") == {"one": ("6",), "two": ("0",), "three": ("6",)}


def test_fault_at_the_graders_start_blanks_those_who_were_to_be_graded(course, monkeypatch):
    course.download({"a_101_9001_sums.py": UNKNOWN, "b_102_9002_sums.py": RIGHT})
    course.run()
    course.download({"a_101_9005_sums.py": RIGHT}, "late.zip")
    monkeypatch.setattr(Grader, "warm_up", lambda _: raise_fault())
    result = CliRunner().invoke(grade_class, course.arguments())
    assert result.exit_code == 2 and "The key is gone." in result.output
    assert course.grades("score")["a"] == ("",) and course.canvas() == {"102": "6"}
    course.run()
    assert course.canvas() == {"101": "6", "102": "6"}
