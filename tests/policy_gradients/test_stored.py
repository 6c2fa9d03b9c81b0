"""Files that a release has written must open in every later one. Never edit tests/stored."""

import shutil

import pytest

import tiny
from classes import WORKSHEET, read_csv
from courses import QuickCourse
from rlgrade.classroom import store
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.key.opening import open_assignment
from rlgrade.spec.settings import load_settings
from support import REFERENCE, ROOT

STORED = ROOT / "tests" / "stored"
RIGHT = (REFERENCE / "envs.py").read_bytes()
UNKNOWN = RIGHT.replace(b"Outcome(1.0, -100.0,", b"Outcome(1.0, -73.25,")


def test_a_class_result_of_format_1_opens_whole():
    grade = store.load(STORED / "result-format-1.json")
    assert grade.report.score == 15 and len(grade.report.results) == 5
    (move,) = grade.moves
    assert (move.before, move.after) == (7.5, 15)


@pytest.mark.parametrize("name", ["101", "102"])
def test_stored_result_is_written_again_byte_for_byte(tmp_path, name):
    path = store.results_path(STORED / "class-format-1/out", name)
    store.save(tmp_path / "copy.json", store.load(path))
    assert (tmp_path / "copy.json").read_bytes() == path.read_bytes()


def test_class_with_a_record_of_format_1_keeps_its_rows_settings_column_and_history(tmp_path):
    stored, course = STORED / "class-format-1", QuickCourse(tmp_path)
    shutil.copytree(stored / "out", course.out)
    course.assignment = course.config = None
    course.export = stored / "class.zip"  # The older of its two exports.
    assert "the class has a later submission" in course.run()
    course.export = stored / "late.zip"
    assert "0 already graded, 1 to grade" in course.run()
    old, new = (read_csv(out / "grades.csv") for out in (stored / "out", course.out))
    assert new == old
    for name in ("canvas.csv", "changes.csv"):
        assert (course.out / name).read_bytes() == (stored / "out" / name).read_bytes()
    for name in ("101", "102"):
        old, new = (
            store.load(store.results_path(out, name)) for out in (stored / "out", course.out)
        )
        assert new.inputs.submission == old.inputs.submission
        assert new.inputs.settings == old.inputs.settings


def test_class_with_adjustments_and_points_for_names_keeps_them_all(tmp_path):
    stored, course = STORED / "class-adjusted/out", QuickCourse(tmp_path)
    shutil.copytree(stored, course.out)
    course.assignment = course.config = None
    course.export = STORED / "class-format-1/class.zip"
    course.run()
    for name in ("grades.csv", "canvas.csv", "changes.csv"):
        assert (course.out / name).read_bytes() == (stored / name).read_bytes()
    assert "Adjusted by +1.5: Written question" in (course.out / "feedback/102.html").read_text(
        "utf-8"
    )


@pytest.mark.parametrize("folder", ["class-format-1/out", "0.1.0/canvas"])
def test_stored_class_is_not_regraded_by_another_assignment(tmp_path, folder):
    course = QuickCourse(tmp_path)
    shutil.copytree(STORED / folder, course.out)
    before = course.files()
    course.assignment, course.export = tiny.TINY, STORED / "class-format-1/late.zip"
    assert "graded on envs.FlakyTramMDP and envs.MarsRoverMDP" in course.run(code=2)
    assert {path: data for path, data in course.files().items() if data} == before


def test_the_first_settings_file_opens_whole():
    settings = load_settings(open_assignment(DEFAULT_ASSIGNMENT), STORED / "course-0.1.0.toml")
    assert sum(settings.points.values()) == 100
    assert (settings.call_seconds, settings.deadline_seconds, settings.memory_mb) == (15, 480, 256)


def stored_course(tmp_path, site):
    """Copy a class that the first release graded, with its settings."""
    course = QuickCourse(tmp_path)
    course.assignment = None
    shutil.copytree(STORED / "0.1.0" / site, course.out)
    shutil.copy(STORED / "0.1.0/course.toml", course.config)
    return course


def test_first_releases_class_takes_a_latecomer_and_then_a_regrade(tmp_path):
    course = stored_course(tmp_path, "canvas")
    before = {path: path.read_bytes() for path in course.out.glob("results/*")}
    course.download({"fourstudent_104_9004_envs.py": RIGHT}, "late.zip")
    assert "'Homework 1 (555)' is out of" in course.run(code=2)
    course.run("--column-points", 10, code=2)  # It had read the group team_1 as user 1.
    assert course.grades("id", "score", "late") == {
        "fourstudent": ("104", "8", ""),
        "onestudent": ("101", "8", ""),
        "team": ("1", "", ""),
        "twostudent": ("102", "5", "late"),
    }
    assert course.canvas() == {"101": "10", "102": "6.25", "104": "10"}
    assert before == {path: path.read_bytes() for path in before}
    changes = (STORED / "0.1.0/canvas/changes.csv").read_bytes()
    assert (course.out / "changes.csv").read_bytes() == changes

    files = {"onestudent_101_9001_envs.py": RIGHT, "twostudent_late_102_9002_envs.py": UNKNOWN}
    course.download(files | {"team_1_103_9003_envs.py": RIGHT, "team_1_103_9005_notes.txt": b""})
    course.run()
    assert course.canvas() == {"101": "10", "102": "6.25", "103": "10", "104": "10"}
    assert list(course.grades()) == ["fourstudent", "onestudent", "team_1", "twostudent"]


def test_first_releases_moodle_class_keeps_its_rows_and_asks_for_its_settings(tmp_path):
    course = stored_course(tmp_path, "moodle")
    sheet = course.save("sheet.csv", WORKSHEET)
    course.download({"Student Two_302_assignsubmission_file/envs.py": UNKNOWN})
    config, course.config = course.config, None
    assert "with --config" in course.run("--worksheet", sheet, code=2)
    course.config = config
    course.run("--worksheet", sheet)
    assert course.moodle() == ["100.00", "62.50", ""]
    old, new = (read_csv(out / "grades.csv")[0] for out in (STORED / "0.1.0/moodle", course.out))
    assert new == old | {
        "flags": "kept: from an earlier export, as graded by earlier checks or settings"
    }


@pytest.mark.parametrize(
    "site, name, old, new",
    [
        ("moodle", "grades.csv", b",,8,8,", b",,7,8,"),
        ("moodle", "grades.csv", b",,,8,,results", b",,,7,,results"),
        ("moodle", "grades.csv", b"\r\n", b",mine\r\n"),
        ("moodle", "moodle.csv", b"grading,100.00", b"grading,90.00"),
        ("canvas", "canvas.csv", b"102,,5", b"102,,7"),
    ],
)
def test_override_in_the_first_releases_files_is_not_overwritten(tmp_path, site, name, old, new):
    course = stored_course(tmp_path, site)
    edited = (course.out / name).read_bytes().replace(old, new)
    (course.out / name).write_bytes(edited)
    if site == "moodle":
        course.download({"Student Two_302_assignsubmission_file/envs.py": RIGHT})
        options = "--worksheet", course.save("sheet.csv", WORKSHEET)
    else:
        course.download({"fourstudent_104_9004_envs.py": RIGHT})
        options = "--column-points", 8, "--drop", "team"
    assert f"{name} is left as it is" in course.run(*options, code=2)
    assert (course.out / name).rename(tmp_path / name).read_bytes() == edited
    course.run(*options)
    assert course.grades("score")["Student One" if site == "moodle" else "onestudent"] == ("8",)


def test_first_releases_result_with_no_row_is_listed_without_an_id(tmp_path):
    course = stored_course(tmp_path, "canvas")
    for name in ("grades.csv", "canvas.csv"):
        (course.out / name).unlink()
    course.download({"onestudent_101_9001_envs.py": RIGHT})
    course.run()
    assert course.grades("id", "score") == {
        "1": ("", "0"),
        "102": ("", "5"),
        "onestudent": ("101", "8"),
    }
    assert course.canvas() == {"101": "8"}


@pytest.mark.parametrize(
    "name, old, new",
    [("report.html", b"</h1>", b"</h1>Mine"), ("changes.csv", b"changed", b"changed: mine")],
)
def test_words_typed_into_the_first_releases_files_are_kept_in_a_copy(tmp_path, name, old, new):
    course = stored_course(tmp_path, "canvas")
    edited = (course.out / name).read_bytes().replace(old, new)
    (course.out / name).write_bytes(edited)
    course.download({"fourstudent_104_9004_envs.py": RIGHT})
    course.run("--column-points", 8, "--drop", "team")
    assert new in edited == (course.out / name.replace(".", "-before-upgrade.")).read_bytes()


def test_older_export_does_not_undo_the_first_releases_resubmission(tmp_path):
    course = stored_course(tmp_path, "canvas")
    course.download({"onestudent_101_9000_envs.py": UNKNOWN})
    assert "add --replace" in course.run("--column-points", 8, "--drop", "team", code=2)
    assert course.canvas() == {"101": "8", "102": "5"}
