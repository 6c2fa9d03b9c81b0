"""A class is graded by its own assignment, which may have one part or several."""

import shutil

import pytest

import tiny
from classes import write, zipped
from courses import RIGHT, UNKNOWN, Course, QuickCourse
from support import edit

OTHER_PARTS = "stats = { points = 40 }\ndice = { points = 30 }\n"


@pytest.fixture
def course(tmp_path):
    return QuickCourse(tmp_path)


def assignment_with(folder, *edits):
    """Copy the tiny assignment with only its part `sums`, and edit its manifest."""
    assignment = tiny.own_assignment(folder)
    for path in [*assignment.rglob("stats.*"), *assignment.rglob("dice.*")]:
        path.unlink()
    for old, new in [(OTHER_PARTS, ""), *edits]:
        edit(assignment, "assignment.toml", old, new)
    return assignment


@pytest.fixture(scope="module")
def one_part(tmp_path_factory):
    return assignment_with(tmp_path_factory.mktemp("one_part"))


@pytest.fixture
def small_course(course, one_part):
    course.assignment = one_part
    return course


def test_forgotten_assignment_changes_nothing(course, tmp_path, monkeypatch):
    course.hand_in(ann=RIGHT)
    course.run()
    before = course.files()
    monkeypatch.chdir(assignment_with(tmp_path, ("Sums and dice", "Homework 2")))
    course.assignment = None
    output = course.run(code=2)
    assert "graded by “Sums and dice”" in output and f"--assignment {tiny.TINY}" in output
    assert course.files() == before

    assert "Assignment: Homework 2" in course.run("--change-assignment")
    course.run()
    assert "Class report: Homework 2" in course.report()


@pytest.mark.parametrize("has_record", [True, False])
def test_assignment_that_lacks_a_graded_name_is_taken_only_on_request(course, one_part, has_record):
    course.config.write_text('parts = ["sums", "dice"]')
    write(course.export / "ann", {"sums.py": RIGHT})
    course.run()
    if not has_record:
        (course.out / "class.json").unlink()
    before = course.files()
    course.assignment = one_part
    assert "graded on dice.roll and dice.tally" in course.run(code=2)
    assert course.files() == before

    config, course.config = course.config, None
    assert "with --config" in course.run("--change-assignment", code=2)
    course.config = config
    config.write_text("")
    course.run("--change-assignment", "--replace")  # Without its record, the class has no dates.
    assert course.grades("score", "out_of") == {"ann": ("30", "30")}


def test_class_without_a_settings_file_follows_its_assignments_new_parts(small_course):
    course = small_course
    course.config = None
    shutil.copytree(tiny.REFERENCE, course.export / "ann")
    course.run()
    course.assignment = tiny.TINY
    assert "ann: 30 → 100" in course.run()


def test_error_in_the_assignment_is_shown_once_and_gives_no_zeros(tmp_path):
    course = Course(tmp_path)
    course.assignment = assignment_with(tmp_path)
    edit(course.assignment, "reference/sums.py", "return sums", "return 1 / 0")
    course.hand_in(ann=RIGHT, bob=RIGHT)
    assert course.run(code=2).count("fading_sums raised ZeroDivisionError") == 1
    assert course.grades("score") == {"ann": ("",), "bob": ("",)}


def test_assignment_in_the_export_is_never_opened(course, tmp_path, monkeypatch):
    planted = tiny.own_assignment(course.export)
    (planted / "checks/sums.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    write(planted, {"sums.py": UNKNOWN})
    course.hand_in(bob=RIGHT)
    monkeypatch.chdir(planted)
    course.run()
    assert course.grades("score") == {"assignment": ("4",), "bob": ("6",)}
    for folder in (None, planted):
        course.assignment = folder
        assert "a student may have written it" in course.run(code=2)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("wrapper", ["", "cs101/"])
def test_sole_part_may_be_in_a_folder_a_zip_or_a_lone_file(small_course, wrapper):
    files = {
        "ann.py": RIGHT,
        "bob_2026_10_hw.py": UNKNOWN,
        "cy/mine.py": RIGHT,
        "di.zip": zipped({"hw/answer.py": UNKNOWN}),
        "units.py": b"",
    }
    small_course.download({wrapper + name: data for name, data in files.items()})
    assert "no submission:\n  units.py" in small_course.run()
    assert small_course.grades("score", "notes") == {
        "ann": ("6", ""),
        "bob_2026_10_hw": ("4", ""),
        "cy": ("6", "mine.py was read as sums.py."),
        "di": ("4", "di.zip/hw/answer.py was read as sums.py."),
    }


@pytest.mark.parametrize(
    "files",
    [
        {"ann_101_9001_mine-1.py": RIGHT, "bob_LATE_102_9002_hw 1.py": UNKNOWN},
        {
            "ann_101_assignsubmission_file/mine.py": RIGHT,
            "bob_102_assignsubmission_file_hw1.py": UNKNOWN,
        },
    ],
    ids=["canvas", "moodle"],
)
def test_sole_part_may_have_any_name_on_a_course_site(small_course, files):
    small_course.download(files)
    small_course.run()
    assert small_course.grades("id", "score") == {"ann": ("101", "6"), "bob": ("102", "4")}


@pytest.mark.parametrize(
    "files, students",
    [
        (["cy.py"], ["cy"]),
        (["cs101/cy.py"], ["cy"]),
        (["submissions/cy.py"], ["cy"]),
        (["late/bob.py"], ["bob"]),
        (["late/cy.py", "late/di.py"], ["cy", "di"]),
        (["late/cy/sums.py", "late/di/mine.py"], ["cy", "di"]),
        (["cy/mine.py"], ["cy"]),
        (["cy/sums/sums.py"], ["cy"]),
        (["cy/sums.py", "cy/plots.py", "cy/tools.py"], ["cy"]),
        (["cy_2026_10_hw.py"], ["cy_2026_10_hw"]),
    ],
)
def test_latecomer_with_a_sole_part_is_found(small_course, files, students):
    small_course.download({"cs101/ann.py": UNKNOWN, "cs101/bob.py": UNKNOWN})
    small_course.run()
    small_course.download(dict.fromkeys(files, RIGHT), "late.zip")
    small_course.run()
    expected = {"ann": ("4",), "bob": ("4",)} | dict.fromkeys(students, ("6",))
    assert small_course.grades("score") == expected


def test_section_is_refused_and_a_students_other_scripts_are_not(small_course):
    names = ["sec2/cy/mine.py", "sec2/di/ours.py", "ann/work/sums.py", "ann/plots/draw.py"]
    write(small_course.export, dict.fromkeys(names, RIGHT))
    assert "sec2 may hold several students: cy, di" in small_course.run(code=2)
    assert small_course.grades("score") == {"ann": ("6",), "sec2/": ("",)}


@pytest.mark.parametrize("folders", [("sums", "dice"), ("part1", "part2"), ("Q1", "Q2")])
def test_one_students_folder_for_each_part_is_no_class(course, folders):
    course.download({f"cy/{folders[0]}/sums.py": RIGHT, f"cy/{folders[1]}/dice.py": b""})
    course.run()
    assert course.grades("score") == {"cy": ("6",)}


def test_lone_file_is_no_submission_where_there_are_several_parts(course):
    course.download({"ann/sums.py": RIGHT, "bob/sums.py": RIGHT, "average.py": b""})
    assert "no submission:\n  average.py" in course.run()
    assert list(course.grades()) == ["ann", "bob"]
