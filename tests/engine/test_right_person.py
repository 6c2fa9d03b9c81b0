"""Each grade reaches its own student, on the site's scale, or is flagged."""

import pytest

import tiny
from classes import METADATA, WORKSHEET, read_csv, write, zipped
from courses import BROKEN, GRADEBOOK, RIGHT, UNKNOWN, QuickCourse, moodle_export
from rlgrade.classroom.exports.uploads import read_uploads
from rlgrade.classroom.sites.canvas import read_gradebook
from rlgrade.common.errors import CommandError
from support import graded

TEAMS = """\
Identifier,Full name,Group,Grade,Maximum grade
Participant 301,{0},{2},,6.00
Participant 302,{1},{2},,6.00
Participant 7,Student Three,Others,,6.00
"""
NAMES = {
    "1": "Admin, Site",
    "101": "One, Student",
    "103": "Three, Student",
    "9001": "Last, Student",
}


@pytest.fixture
def course(tmp_path):
    return QuickCourse(tmp_path)


def test_canvas_name_with_two_readings_is_refused_until_the_gradebook_tells(course):
    course.download({"team_1_103_9003_sums.py": RIGHT, "onestudent_101_9001_sums.py": UNKNOWN})
    assert "team_1_103_9003_sums.py could be the file of user 1 or 103" in course.run(code=2)
    assert course.canvas() == {"101": "4"} and course.grades("id", "score")["team_1"] == ("", "")
    course.run("--gradebook", course.save("book.csv", GRADEBOOK))
    assert course.canvas() == {"101": "4", "103": "6"}
    grades = course.grades("id", "flags")
    assert len(read_csv(course.out / "grades.csv")) == 4
    assert grades["team_1"][0] == "103" and "other members may have no row" in grades["team_1"][1]
    assert grades["Two, Student"] == ("102", "no submission") and grades["onestudent"][1] == ""


@pytest.mark.parametrize(
    "files, names, users",
    [
        (["team_1_103_9003_sums.py", "team_1_103_9004_tools.py"], {}, ["103"]),
        (["a_101_9001_2026_sums.py", "a_101_9002_2026_tools.py"], {}, ["101"]),
        (["a_101_9001_2026_hw.zip", "a_101_9002_sums.py"], {}, ["101"]),
        (["team_1_LATE_103_9003_7_hw.zip"], {}, ["103"]),
        (["a_101_9001_hw_2_3_final.zip"], {}, ["101"]),
        (["lab_2_b_103_9003_sums.py"], {}, ["103"]),
        (["onestudent_101_9001_2026_hw.zip"], NAMES, ["101"]),
        (["onestudent_101_9001_2026_hw.zip"], {}, ["101", "9001"]),
        (["team_1_103_9003_hw.zip"], NAMES, ["1", "103"]),
        (["team_1_2_103_9003_sums.py"], {}, ["1", "2", "103"]),
        (["team_101_105_9003_sums.py"], NAMES, ["101", "105"]),
        (["team_01_103_9003_sums.py"], {}, ["103"]),
        (["team_1_103_text.html"], {}, ["1", "103"]),
    ],
)
def test_only_facts_decide_whose_a_canvas_file_is(files, names, users):
    for ways in read_uploads(files, names).values():
        assert [way.user for way in ways] == users


def test_one_groups_canvas_file_is_graded_alone(course):
    course.download({"team_1_103_9003_sums.py": RIGHT})
    assert graded(course.export, *course.arguments()[3:])["score"] == 6


def test_canvas_late_mark_in_either_case_and_groups_are_flagged(course):
    course.download({"a_late_101_9001_sums.py": RIGHT, "group2_102_9002_sums.py": RIGHT})
    course.run()
    assert course.grades("id", "late", "flags") == {
        "a": ("101", "late", ""),
        "group2": ("102", "", "may be a group, whose other members have no row"),
    }


def test_two_versions_of_a_file_on_canvas_are_both_named(course):
    course.download({"a_101_9001_sums.py": RIGHT, "a_101_9002_sums-1.py": UNKNOWN})
    course.run()
    score, notes = course.grades("score", "notes")["a"]
    assert score == "0" and "sums.py and sums-1.py differ" in notes
    assert course.grades("flags")["a"][0].startswith("file problem: sums.py and sums-1.py differ")


def test_every_loss_to_files_is_flagged_and_no_wrong_answer_is(course):
    stub = tiny.assignment().outline.stubs["sums"].encode()
    submissions = {
        "syntax error: sums.py": {"sums.py": BROKEN},
        "file problem: hw.ipynb is damaged": {"hw.ipynb": b"{}"},
        "passed over: hw.ipynb": {"sums.py": stub, "hw.ipynb": b"{}"},
        "passed over: final/sums.py": {"sums.py": UNKNOWN, "final/sums.py": RIGHT},
        "written in another file: sums.total": {"sums.py": stub, "mine.py": RIGHT},
        "missing name: sums.fading_sums": {"sums.py": RIGHT.replace(b"def fading", b"def f")},
        "needs a top-level line that stopped": {"sums.py": b"from mine import *\nimport x\n"
        b"def total(values): return add_up(values)"},
        "": {"sums.py": UNKNOWN, "notes.ipynb": b"{}"},
    }  # fmt: skip
    for number, files in enumerate(submissions.values()):
        write(course.export / f"s{number}", files)
    course.run()
    for expected, (flags,) in zip(submissions, course.grades("flags").values(), strict=True):
        assert flags.startswith(expected) and bool(flags) == bool(expected)


def test_existing_canvas_column_needs_its_points(course):
    course.download({"onestudent_101_9001_sums.py": UNKNOWN})
    assert "--column-points" in course.run("--column", "Homework 1 (555)", code=2)
    assert not (course.out / "canvas.csv").exists()
    course.run("--column", "Homework 1 (555)", "--column-points", 10)
    assert course.canvas() == {"101": "6.67"}
    assert "--column-points" in course.run("--column", "Homework 2 (556)", code=2)
    book = course.save("book.csv", GRADEBOOK)
    assert "is out of 10" in course.run("--gradebook", book, "--column-points", 5, code=2)
    course.run("--column", "Homework 2", "--gradebook", book)
    assert (course.out / "canvas.csv").read_text().splitlines() == [
        "Student,ID,Section,Homework 2 (556)",
        "Points Possible,,,20",
        "onestudent,101,,13.33",
    ]


def test_excused_and_unknown_students_are_not_imported(course):
    names = ["onestudent_101_1", "fourstudent_104_2", "gone_105_3"]
    course.download({f"{name}_hw.zip": zipped({"sums.py": RIGHT}) for name in names})
    course.run("--column", "Homework 1 (555)", "--gradebook", course.save("book.csv", GRADEBOOK))
    grades = course.grades("flags")
    assert "excused" in grades["fourstudent"][0] and grades["gone"] == ("not in the gradebook",)
    assert course.canvas() == {"101": "10"}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + GRADEBOOK.replace("\n", "\r\n"),
        GRADEBOOK.replace(",", ";").replace("; ", ", ").replace(".00", ",00"),
        "Autumn term\n\n" + GRADEBOOK + ",,,\n",
        "LastName,FirstName,ID,Homework 1 (555)\n    Points Possible,,,10\nOne,Student,101,\n",
    ],
    ids=["windows", "semicolons", "title", "split names"],
)
def test_gradebook_is_read_as_it_is_exported_or_saved(course, text):
    book = read_gradebook(course.save("book.csv", text), "Homework 1")
    assert (book.column, book.points, book.names["101"]) == ("Homework 1 (555)", 10, "One, Student")


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("Homework 1", "Homework 3", "no assignment 'Homework 1'"),
        ("Homework 2", "Homework 1", "could be"),
        ("10.00", "0.00", "line 3, Homework 1"),
        ("10.00", "1.000", "line 3, Homework 1"),
        ("102", "101", "line 5: user 101 is listed twice"),
        ("102", "1.02E+02", "line 5"),
        ("Student,ID", "Name,ID", "no columns headed"),
    ],
)
def test_bad_gradebook_is_refused_with_the_cause(course, old, new, cause):
    with pytest.raises(CommandError, match=cause):
        read_gradebook(course.save("book.csv", GRADEBOOK.replace(old, new)), "Homework 1")


@pytest.mark.parametrize(
    "sheet, folders",
    [
        (TEAMS.format("Ann", "Bob", "Ann & Bob"), ["Ann amp; Bob_7_assignsubmission_file"]),
        (TEAMS.format("Ann", "Bob", "R&D <3"), ["Ramp;D lt;3_7_assignsubmission_file"]),
        (TEAMS.format("", "", "Team 1"), ["Team 1-Participant_301_assignsubmission_file_"]),
        (
            TEAMS.format("", "", "Team 1"),
            [f"Team 1-Participant_{n}_assignsubmission_file_" for n in (301, 302)],
        ),
    ],
    ids=["ampersand", "other escapes", "older anonymous team", "a folder for each member"],
)
def test_moodle_team_gets_its_grade(course, sheet, folders):
    course.download({f"{folder}/sums.py": UNKNOWN for folder in folders})
    course.run("--worksheet", course.save("sheet.csv", sheet))
    assert course.moodle() == ["4.00", "4.00", ""]


def test_worksheet_may_have_first_and_last_names(course):
    sheet = "Identifier,First name,Last name,Grade,Maximum grade\nParticipant 301,Student,One,,6\n"
    course.download({"Student One_301_assignsubmission_file/sums.py": RIGHT})
    foreign = course.save("sheet.csv", sheet.replace("First name,Last name", "Prénom,Nom"))
    assert "--heading name=" in course.run("--worksheet", foreign, code=2)
    course.run("--worksheet", course.save("sheet.csv", sheet))
    assert course.moodle() == ["6.00"] and course.grades("id") == {"Student One": ("301",)}


def test_moodle_status_gives_lateness_and_flags_drafts(course):
    until = "Extension granted until: Friday, 9 January 2026, 8:00 PM"
    statuses = {
        f"Submitted for grading - {until}": ("", ""),
        f"Submitted for grading - 1 day 2 hours late - Graded - {until}": (
            "1 day 2 hours late",
            "",
        ),
        "Remis pour évaluation - Prolongation jusqu'au 9 janvier 2026, 20:00": ("", ""),
        "Draft (not submitted)": ("", "draft: the status is “Draft (not submitted)”"),
        "Brouillon (non remis)": ("", "draft: the status is “Brouillon (non remis)”"),
        "Reopened": ("", "not submitted: the status is “Reopened”"),
        "No submission - Assignment is overdue by: 2 days": ("", "no submission"),
    }
    sheet = "Identifier,Full name,Status,Grade,Maximum grade\n"
    sheet += "".join(f'Participant {i},s{i},"{each}",,6\n' for i, each in enumerate(statuses))
    course.download({f"s{i}_{i}_assignsubmission_file/sums.py": RIGHT for i in range(6)})
    course.run("--worksheet", course.save("sheet.csv", sheet))
    assert list(course.grades("late", "flags").values()) == list(statuses.values())


def test_folder_that_the_worksheet_lacks_fills_no_row(course):
    folders = ["Student One_301", "Someone Else_302"]
    course.download({f"{folder}_assignsubmission_file/sums.py": RIGHT for folder in folders})
    for _ in range(2):
        course.run("--worksheet", course.save("sheet.csv", WORKSHEET))
        assert course.moodle() == ["100.00", "", ""]
        assert course.grades("flags")["Someone Else"] == ("not in the worksheet",)
        assert len(read_csv(course.out / "grades.csv")) == 4


def test_gradescope_id_in_two_submissions_is_flagged_in_both(course):
    files = {"submission_201/sums.py": RIGHT, "submission_202/sums.py": UNKNOWN}
    course.download(files | {"submission_metadata.yml": METADATA.replace("1003", "0012").encode()})
    for _ in range(2):
        assert "doubled id" in course.run() and "doubled id" in course.report()
        grades = course.grades("score", "flags")
        assert grades["Student One"] == ("6", "doubled id: 0012 is also in submission_202")
        assert grades["Student Three"] == ("4", "doubled id: 0012 is also in submission_201")


@pytest.mark.parametrize(
    "files, scores",
    [
        (["cs234/bob/sums.py"], {"bob": "6"}),
        (["late/bob/sums.py"], {"bob": "6"}),
        (["cs234/cy/sums.py"], {"cy": "6"}),
        (["cy/code/sums.py", "cy/writeup/a.pdf"], {"cy": "6"}),
        (["late/cy/sums.py", "late/di/sums.py"], {"cy": "6", "di": "6"}),
        (["cy_2026_10_hw.zip"], {"cy_2026_10_hw": "6"}),
    ],
)
def test_plain_latecomer_is_found_at_the_level_of_the_class(course, files, scores):
    course.download({"cs234/ann/sums.py": UNKNOWN, "cs234/bob/sums.py": UNKNOWN})
    course.run()
    late = {name: zipped({"sums.py": RIGHT}) if ".zip" in name else RIGHT for name in files}
    course.download(late, "late.zip")
    course.run()
    expected = {"ann": "4", "bob": "4"} | scores
    assert course.grades("score") == {name: (score,) for name, score in expected.items()}


def test_lone_submission_with_two_possible_names_is_refused_until_it_has_one(course):
    for name in ("cy", "di"):
        course.download({f"late/{name}/sums.py": RIGHT}, f"{name}.zip")
        assert f"late/{name} does not tell who the student is" in course.run(code=2)
    course.download({"cy/sums.py": RIGHT})
    course.run(code=2)
    assert course.grades("id", "score") == {"cy": ("cy", "6"), "late/di": ("", "")}


def test_folder_of_a_section_is_refused_and_one_students_folders_are_not(course):
    names = ["sec2/cy/sums.py", "sec2/di/src/sums.py", "ann/mine/sums.py", "ann/old/sums.py"]
    write(course.export, dict.fromkeys(names, RIGHT))
    assert "sec2 may hold several students: cy, di" in course.run(code=2)
    assert course.grades("score") == {"ann": ("6",), "sec2/": ("",)}
    course.export /= "sec2"
    course.run()
    assert course.grades("score") == dict.fromkeys(["ann", "cy", "di"], ("6",))


def test_number_in_a_groups_name_is_not_taken_for_an_enrolled_user(course):
    course.download({"team_101_105_9003_sums.py": RIGHT})
    book = course.save("book.csv", GRADEBOOK)
    assert "user 101 or 105" in course.run("--gradebook", book, code=2)
    assert course.canvas() == {}


def test_stray_files_in_a_canvas_export_are_no_users(course):
    names = ["a_101_9001_sums.py", "notes_2026_01_05.txt", "hw_1_2_solution.py"]
    write(course.export, dict.fromkeys(names, RIGHT))
    output = course.run(code=2)
    assert "hw_1_2_solution.py may not be from Canvas" in output and "  notes_2026_01" in output
    assert course.canvas() == {"101": "6"}
    (course.export / "hw_1_2_solution.py").unlink()
    course.run()
    assert list(course.grades()) == ["a"]


def test_owner_that_the_class_knows_settles_a_canvas_name(course):
    course.download({"ann_101_9001_sums.py": UNKNOWN})
    course.run()
    course.download({"ann_101_9005_2026_hw.zip": zipped({"sums.py": RIGHT})}, "late.zip")
    course.run()
    assert course.grades("id", "score") == {"ann": ("101", "6")}


def test_renamed_canvas_file_takes_the_place_of_its_refusal(course):
    course.download({"team_1_103_9003_sums.py": RIGHT})
    course.run(code=2)
    course.download({"team1_103_9003_sums.py": RIGHT}, "renamed.zip")
    course.run()
    assert course.grades("id", "score") == {"team1": ("103", "6")}


def test_canvas_group_that_resubmits_under_another_id_is_flagged(course):
    course.download({"rockets_105_9003_sums.py": UNKNOWN})
    course.run()
    course.download({"rockets_106_9007_sums.py": RIGHT}, "late.zip")
    output = course.run()
    assert all(f"may be the same group as user {user}" in output for user in (105, 106))


def test_same_column_with_its_points_keeps_the_gradebook(course):
    course.download({"onestudent_101_9001_sums.py": RIGHT, "fourstudent_104_9004_sums.py": RIGHT})
    course.run("--column", "Homework 1", "--gradebook", course.save("book.csv", GRADEBOOK))
    course.run("--column", "Homework 1", "--column-points", 20)
    assert read_csv(course.out / "canvas.csv")[1:] == [
        {"Student": "onestudent", "ID": "101", "Section": "", "Homework 1 (555)": "20"}
    ]


def test_column_goes_by_its_title_first_and_must_be_one_that_canvas_reads(course):
    course.download({"onestudent_101_9001_sums.py": RIGHT})
    book = course.save("book.csv", GRADEBOOK.replace("Homework 1", "HW (556)"))
    assert "column HW (556) (555)" in course.run("--column", "HW (556)", "--gradebook", book)
    assert course.canvas() == {"101": "10"}
    assert "ignores" in course.run("--column", "Final Score HW", "--column-points", 6, code=2)


def test_kept_moodle_rows_follow_the_new_worksheet(course):
    course.download(moodle_export(Red_7=RIGHT, Blue_8=UNKNOWN))
    course.run(*course.worksheet("1,P,Red,Draft,", "2,Q,Red,Draft,", "3,R,Blue,,"))
    course.download(moodle_export(Green_9=RIGHT), "late.zip")
    rows = ["1,P,Red,Submitted - 2 days late,6.00", "2,Q,Blue,,6.00", "3,R,Blue,,4.00"]
    course.run(*course.worksheet(*rows, "4,S,Green,,", "5,T,Red,,"))
    assert course.moodle() == ["6.00", "4.00", "4.00", "6.00", "6.00"]
    assert course.grades("late", "flags")["P"] == ("2 days late", "kept: from class.zip")


def test_moodle_groups_of_one_name_cost_only_their_own_grades(course):
    course.download(moodle_export(Team_7=RIGHT, Team_8=UNKNOWN, Other_9=RIGHT))
    output = course.run(*course.worksheet("1,P,Team,,", "2,Q,Team,,", "3,R,Other,,"), code=2)
    assert "Team_7: not graded" in output and "cannot be told apart" in output
    assert course.moodle() == ["", "", "6.00"]
    course.download(moodle_export(Team_7=RIGHT, Renamed_8=UNKNOWN))
    course.run(*course.worksheet("1,P,Team,,", "2,Q,Renamed,,", "3,R,Other,,"))
    assert course.moodle() == ["6.00", "4.00", "6.00"]


def test_later_moodle_group_of_the_same_name_replaces_only_on_request(course):
    sheet = course.worksheet("1,P,Team,,")
    course.download(moodle_export(Team_7=RIGHT))
    course.run(*sheet)
    course.download(moodle_export(Team_8=UNKNOWN), "late.zip")
    assert "the class has Team_7" in course.run(*sheet, code=2) and course.moodle() == ["6.00"]
    course.run(*sheet, "--replace")
    assert course.grades("score") == {"P": ("4",)}


def test_moodle_id_under_another_name_takes_nobodys_row(course):
    for name, source, code in [("Ann_1", RIGHT, 0), ("Bob_1", UNKNOWN, 2), ("Ann_1", RIGHT, 2)]:
        course.download(moodle_export(**{name: source}), f"{name}.zip")
        course.run(code=code)
    assert course.grades("id", "score") == {"Ann": ("1", "6"), "Bob_1": ("", "")}


def test_grade_set_in_moodle_stays_for_a_kept_row_and_is_flagged_for_any(course):
    course.download(moodle_export(Ann_1=UNKNOWN))
    course.run()
    course.download(moodle_export(Bob_2=RIGHT), "late.zip")
    output = course.run(*course.worksheet("1,Ann,,,5.50", "2,Bob,,,0.00"))
    assert course.moodle() == ["5.50", "6.00"]
    assert "5.50 for Ann, which stays" in output and "0.00 for Bob, which is replaced" in output


def test_grade_set_in_canvas_stays_for_a_kept_row(course):
    course.download({"onestudent_101_9001_sums.py": UNKNOWN})
    course.run()
    course.download({"twostudent_102_9002_sums.py": RIGHT}, "late.zip")
    book = course.save("book.csv", GRADEBOOK.replace("one,A,", "one,A,9.50"))
    assert "9.50 for onestudent" in course.run("--column", "Homework 1", "--gradebook", book)
    assert course.canvas() == {"102": "10"}


def test_a_students_own_backup_folder_is_no_second_student(course):
    files = {"ann/mine/sums.py": RIGHT, "ann/mine_backup/sums.py": UNKNOWN, "bo/sums.py": RIGHT}
    write(course.export, files)
    course.run()
    assert course.grades("score", "flags") == {"ann": ("6", ""), "bo": ("6", "")}
