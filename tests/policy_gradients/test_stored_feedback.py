"""A class that an earlier release stored gains its feedback."""

import shutil

from classes import WORKSHEET, read_csv
from courses import QuickCourse
from platforms import members
from support import REFERENCE, ROOT

STORED = ROOT / "tests" / "stored"
RIGHT = (REFERENCE / "envs.py").read_bytes()


def stored_course(tmp_path, folder):
    course = QuickCourse(tmp_path)
    course.assignment = None
    shutil.copytree(STORED / folder, course.out)
    shutil.copy(STORED / "0.1.0/course.toml", course.config)
    return course


def pages(course):
    return {path.stem: path.read_text("utf-8") for path in course.out.glob("feedback/*")}


def test_kept_canvas_rows_get_pages_and_their_export_gives_them_an_upload(tmp_path):
    course = stored_course(tmp_path, "class-format-1/out")
    course.config = None
    course.download({"threestudent_103_9004_envs.py": RIGHT}, "later.zip")
    assert "stored them: 2. Run this command on class.zip and late.zip" in course.run()
    assert sorted(pages(course)) == ["101", "102", "103"]
    assert "Smallest failing call" in pages(course)["102"]
    assert list(members(course.out / "canvas-feedback.zip")) == ["rlgrade_103_9004_feedback.py"]

    for name in ("class.zip", "late.zip"):
        course.export = STORED / "class-format-1" / name
        output = course.run()
    assert "an earlier rlgrade" not in output
    assert len(members(course.out / "canvas-feedback.zip")) == 3


def test_first_releases_canvas_row_whose_owner_was_misread_gets_no_page(tmp_path):
    course = stored_course(tmp_path, "0.1.0/canvas")
    course.download({"fourstudent_104_9004_envs.py": RIGHT})
    assert "Run this command on their export" in course.run("--column-points", 8, code=2)
    assert sorted(pages(course)) == ["101", "102", "104"]
    assert "Score: 5 / 8" in pages(course)["102"]


def test_first_releases_moodle_row_gets_its_file_and_comment(tmp_path):
    course = stored_course(tmp_path, "0.1.0/moodle")
    course.download({"Student Two_302_assignsubmission_file/envs.py": RIGHT})
    course.run("--worksheet", course.save("sheet.csv", WORKSHEET))
    assert sorted(pages(course)) == ["301", "302"]
    numbers = [name.split("_")[1] for name in members(course.out / "moodle-feedback.zip")]
    assert numbers == ["301", "302"]
    comment = read_csv(course.out / "moodle.csv")[0]["Feedback comments"]
    assert comment.startswith("- keep, this") and "Score: 8 / 8" in comment
