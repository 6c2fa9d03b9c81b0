"""The class in --out grows with each export, and nothing in that folder is lost."""

import os
import signal
import subprocess
import sys
import time
from unittest import mock

import pytest

from classes import METADATA, WORKSHEET, read_csv, write, zipped
from courses import BROKEN, GRADEBOOK, RIGHT, SLOW, UNKNOWN, QuickCourse
from rlgrade.classroom import store

SEED = "a secret seed of the course"


@pytest.fixture
def course(tmp_path):
    return QuickCourse(tmp_path)


def gradescope(**submissions):
    """Make an export from submission_N=(source, names of its students)."""
    files, metadata = {}, ""
    for folder, (source, *names) in submissions.items():
        files[f"{folder}/sums.py"] = source
        metadata += f"{folder}:\n  :submitters:\n"
        metadata += "".join(f"  - {{':name': {n}, ':email': {n}@example.com}}\n" for n in names)
    return files | {"submission_metadata.yml": metadata.encode()}


@pytest.mark.parametrize(
    "name",
    ["grades.csv", "changes.csv", "report.html", "canvas.csv", "class.json", "results/101.json"],
)
def test_file_of_the_users_is_refused_before_any_grading(course, name):
    course.download({"a_101_9001_sums.py": RIGHT, "b_102_9002_sums.py": RIGHT})
    write(course.out, {name: b"name,score\nmine,10\n"})
    assert "rlgrade did not write it" in course.run(code=2)
    assert (course.out / name).read_bytes() == b"name,score\nmine,10\n"
    assert not (course.out / "results/102.json").exists()


def test_edited_grades_are_refused_until_they_are_moved(course):
    course.hand_in(one=UNKNOWN, two=RIGHT)
    write(course.out, {"results/notes.json": b"[1]"})
    course.run()
    grades = course.out / "grades.csv"
    edited = grades.read_bytes().replace(b",4,6,", b",5,6,")
    grades.write_bytes(edited)
    assert "has been changed since" in course.run(code=2) and grades.read_bytes() == edited
    grades.rename(course.out / "mine.csv")
    assert "2 already graded" in course.run()
    assert course.grades("score") == {"one": ("4",), "two": ("6",)}
    assert (course.out / "results/notes.json").read_bytes() == b"[1]"


def test_result_that_is_damaged_twice_is_set_aside_twice(course):
    course.hand_in(one=RIGHT)
    for text in ("first", "second"):
        course.run()
        (course.out / "results/one.json").write_text(text)
    course.run()
    aside = sorted(course.out.glob("results/one.damaged*"))
    assert [path.read_text() for path in aside] == ["first", "second"]


def test_latecomers_export_adds_to_the_class_with_its_column(course):
    course.download({"onestudent_101_9001_sums.py": RIGHT, "twostudent_102_9002_sums.py": UNKNOWN})
    course.run("--column", "Homework 1", "--gradebook", course.save("book.csv", GRADEBOOK))
    course.download({"threestudent_LATE_103_9003_sums.py": RIGHT}, "late.zip")
    assert "Kept from earlier exports" in course.run()
    assert course.grades("score", "flags") == {
        "Four, Student": ("", "no submission"),
        "onestudent": ("6", "kept: from class.zip"),
        "twostudent": ("4", "kept: from class.zip"),
        "threestudent": ("6", ""),
    }
    assert course.canvas() == {"101": "10", "102": "6.67", "103": "10"}
    assert "<b>3</b>students graded" in course.report()


def test_latecomer_on_moodle_fills_the_worksheet_beside_the_rest(course):
    sheet = course.save("sheet.csv", WORKSHEET)
    course.download({"Student One_301_assignsubmission_file/sums.py": UNKNOWN})
    course.run()
    course.download({"Student Two_302_assignsubmission_file/sums.py": RIGHT}, "late.zip")
    course.run("--worksheet", sheet)
    assert course.moodle() == ["66.67", "100.00", ""]
    assert "Add --worksheet" in course.run(code=2)


def test_resubmission_under_another_id_replaces_the_row_and_an_older_export_does_not(course):
    first = gradescope(submission_201=(UNKNOWN, "one", "two"))
    course.download(first)
    course.run()
    course.download(gradescope(submission_305=(RIGHT, "one")), "late.zip")
    assert "one: 4 → 6, because the submission changed" in course.run()
    assert len(read_csv(course.out / "grades.csv")) == 2
    course.download(first)
    assert "the class has a later submission" in course.run()
    assert course.grades("score", "flags") == {
        "one": ("6", "kept: from late.zip"),
        "two": ("4", ""),
    }
    course.run("--replace")
    assert course.grades("score", "flags") == {"one": ("4", ""), "two": ("4", "")}


def test_member_who_leaves_a_group_keeps_a_row_until_handing_in_alone(course):
    course.download(gradescope(submission_201=(UNKNOWN, "one", "two")))
    course.run()
    course.download(gradescope(submission_201=(UNKNOWN, "one")), "second.zip")
    course.run()
    left = "left the group: this is the grade of submission_201, which now lists others"
    assert course.grades("score", "flags") == {
        "one": ("4", ""),
        "two": ("4", f"{left}; kept: from class.zip"),
    }
    course.download(gradescope(submission_201=(UNKNOWN, "one"), submission_305=(RIGHT, "two")))
    course.run()
    assert [row["score"] for row in read_csv(course.out / "grades.csv")] == ["4", "6"]


@pytest.mark.parametrize(
    "old, new",
    [
        ("a_101_9001_sums.py", "a_LATE_101_9500_sums.py"),
        ("a_301_assignsubmission_file/sums.py", "a_301_assignsubmission_file/sums.py"),
    ],
    ids=["canvas", "moodle"],
)
def test_older_export_does_not_undo_a_resubmission(course, old, new):
    for name, path, source in [("1", old, UNKNOWN), ("2", new, RIGHT), ("1", old, UNKNOWN)]:
        course.download({path: source}, f"{name}.zip")
        course.run()
    assert course.grades("score", "flags") == {"a": ("6", "kept: from 2.zip")}


def test_folder_with_older_files_does_not_replace_a_later_one(course):
    course.hand_in(one=RIGHT)
    course.run()
    course.export = course.export.with_name("last week")
    course.hand_in(one=UNKNOWN)
    os.utime(course.export / "one/sums.py", (1e9, 1e9))
    course.run()
    assert course.grades("score") == {"one": ("6",)}


def test_export_of_another_format_takes_nobodys_grade(course):
    course.download({"onestudent_101_9001_sums.py": UNKNOWN})
    course.run()
    course.download({"101/sums.py": BROKEN, "Student One/sums.py": RIGHT}, "mailed.zip")
    course.run()
    grades = course.grades("score", "flags")
    assert [grades[name][0] for name in ("onestudent", "101", "Student One")] == ["4", "0", "6"]
    assert "may be the same student as onestudent" in grades["Student One"][1]
    assert "not in the import file" in grades["Student One"][1]
    assert course.canvas() == {"101": "4"}


def test_format_option_undoes_the_misreading_of_an_export(course):
    course.download({"one_2026_10_hw.zip": zipped({"sums.py": RIGHT})})
    course.run()
    course.run("--format", "plain")
    assert course.grades("score", "flags") == {"one_2026_10_hw": ("6", "")}
    assert course.canvas() == {}


def test_gradescope_export_cut_down_to_one_folder_keeps_the_others(course):
    files = {"submission_metadata.yml": METADATA.encode(), "submission_202/sums.py": RIGHT}
    course.download(files | {"submission_201/sums.py": UNKNOWN})
    course.run()
    course.download(files, "late.zip")
    course.run()
    assert course.grades("score", "flags")["Student One"] == ("4", "kept: from class.zip")


def test_kept_row_with_other_points_is_in_no_import_file(course):
    course.download({"a_101_9001_sums.py": RIGHT})
    course.run()
    course.config.write_text('parts = ["sums", "dice"]\n[points]\nsums = 12\ndice = 0')
    course.download({"b_102_9002_sums.py": UNKNOWN}, "late.zip")
    assert "other parts or points" in course.run(code=2)
    assert course.grades("score", "out_of") == {"a": ("6", "6"), "b": ("8", "12")}
    assert course.canvas() == {"102": "4"}  # The first import made a column out of 6.
    assert "no row that this export lacks" in course.run("--drop", "b", code=2)
    course.run("--drop", "a")
    assert list(course.grades()) == ["b"] and (course.out / "results/101.json").exists()


def test_command_that_drops_a_row_may_be_repeated(course):
    course.download({"a_101_9001_sums.py": RIGHT})
    course.run()
    course.download({"b_102_9002_sums.py": RIGHT}, "late.zip")
    with mock.patch.object(store, "save") as save:
        save.side_effect = KeyboardInterrupt
        course.run("--drop", "a", code=1)
    for name in ("a", "a", "101"):
        course.run("--drop", name)
        assert list(course.grades()) == ["b"]
    assert "no row that this export lacks" in course.run("--drop", "c", code=2)
    course.download({"a_101_9003_sums.py": RIGHT}, "later.zip")
    assert "no row that this export lacks" in course.run("--drop", "a", code=2)


def test_rerun_without_config_keeps_the_settings(course):
    course.hand_in(one=RIGHT)
    course.run()
    course.config = None
    assert "1 already graded, 0 to grade" in course.run()
    assert course.grades("score", "out_of") == {"one": ("6", "6")}


def test_secret_seed_is_not_stored_so_a_rerun_needs_its_file(course):
    course.config.write_text(f'parts = ["sums"]\nseed = "{SEED}"\n')
    course.hand_in(one=RIGHT)
    course.run()
    files = course.files()
    assert not any(SEED.encode() in data for data in files.values())
    course.config = None
    assert "with --config" in course.run(code=2)
    assert files == course.files()


@pytest.mark.skipif(sys.platform == "win32", reason="it pauses a process")
def test_second_run_is_kept_out_until_the_first_is_killed(course):
    course.hand_in(one=SLOW, two=SLOW)
    with subprocess.Popen(course.command(), stdout=subprocess.DEVNULL) as first:
        try:
            while not (course.out / "class.json").exists():
                assert first.poll() is None
                time.sleep(0.01)
            first.send_signal(signal.SIGSTOP)
            assert "Another run is using" in course.run(code=2)
        finally:
            first.kill()
    course.run()
    assert course.grades("score") == {"one": ("6",), "two": ("6",)}


def test_members_of_a_new_group_each_have_their_own_move_and_skip(course):
    first = gradescope(submission_1=(UNKNOWN, "ann", "bob"), submission_2=(BROKEN, "cy"))
    course.download(first)
    course.run()
    course.download(gradescope(submission_5=(RIGHT, "bob", "cy")), "late.zip")
    output = course.run()
    assert "  bob: 4 → 6" in output and "  cy: 0 → 6" in output
    changes = read_csv(course.out / "changes.csv")
    assert [(row["name"], row["before"]) for row in changes] == [("bob", "4"), ("cy", "0")]
    course.download(first)
    assert "takes it):\n  bob\n  cy\n" in course.run()


def test_text_entry_on_canvas_does_not_replace_an_upload(course):
    course.download({"a_101_9001_sums.py": RIGHT})
    course.run()
    course.download({"a_101_text.html": b"Sorry"}, "late.zip")
    assert "has no upload" in course.run() and course.canvas() == {"101": "6"}


def test_class_that_lost_its_record_takes_other_files_only_on_request(course):
    course.download({"a_101_9005_sums.py": RIGHT}, "late.zip")
    course.run()
    (course.out / "class.json").unlink()
    course.download({"a_101_9001_sums.py": UNKNOWN})
    config, course.config = course.config, None
    output = course.run(code=2)
    assert "with --config" in output and "seed" not in output
    course.config = config
    assert "add --replace" in course.run(code=2) and course.canvas() == {"101": "6"}
    course.run("--replace")
    assert course.canvas() == {"101": "4"}
