"""`grade-class --adjust`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classes import read_csv
from courses import GRADEBOOK, KNOWN, RIGHT, QuickCourse, moodle_export
from rlgrade.classroom.adjustments.adjustment import Adjustment
from rlgrade.classroom.adjustments.reading import read_adjustments
from rlgrade.classroom.entries import Student
from rlgrade.classroom.sites.gradebooks import as_csv
from rlgrade.common.errors import CommandError

CLASS = [
    Student("Ann", "00101"),
    Student("Bob", "bob", "bob@example.com"),
    Student("anon_aB3dE"),
    *(Student(name, "7") for name in ("Cy", "Di")),
]
HEADER = "id,points,reason\n"


@pytest.fixture
def course(tmp_path):
    return QuickCourse(tmp_path)


def adjust(course, *rows):
    return "--adjust", course.save("adjust.csv", HEADER + "\n".join(rows))


def read(tmp_path, content):
    (tmp_path / "a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_adjustments([tmp_path / "a.csv"], CLASS)


def test_adjustments_add_up_and_survive_a_regrade_and_a_resubmission(course):
    course.hand_in(ann=RIGHT, bob=KNOWN, cy=KNOWN)
    course.run(*adjust(course, "ann,-1,late", "ann,2.5,=essay", "bob,-9,copied"))
    assert course.grades("score", "adjustment", "reasons") == {
        "ann": ("7.5", "1.5", "late (-1);' =essay (+2.5)"),
        "bob": ("0", "-9", "copied (-9)"),
        "cy": ("4", "", ""),
    }
    course.set_points(12)
    course.hand_in(bob=RIGHT)
    assert "Adjustments: 3." in course.run()
    assert course.grades("score") == {"ann": ("13.5",), "bob": ("3",), "cy": ("8",)}


def test_a_new_file_replaces_the_old_and_each_move_is_on_record(course):
    course.hand_in(ann=RIGHT)
    course.run()
    plain = (course.out / "grades.csv").read_bytes()
    course.run(*adjust(course, "ann,-1,late"))
    course.run(*adjust(course, "ann,-1,late"))
    results = course.out / "results" / "ann.json"
    stored = json.loads(results.read_bytes())["extra_data"]["adjustments"]
    assert stored == [{"student": "ann", "points": -1, "reason": "late"}]
    assert "ann: 5 → 6, because the adjustments changed" in course.run(*adjust(course))
    moves = [(r["before"], r["after"], r["checks"]) for r in read_csv(course.out / "changes.csv")]
    assert moves == [("6", "5", "adjusted: -1 (late)"), ("5", "6", "removed: -1 (late)")]
    assert (course.out / "grades.csv").read_bytes() == plain
    assert b"adjustments" not in results.read_bytes()


def test_canvas_gets_the_adjusted_score_and_an_absent_students_waits(course):
    course.download({"onestudent_101_9001_sums.py": RIGHT})
    book = "--column", "Homework 1 (555)", "--gradebook", course.save("book.csv", GRADEBOOK)
    said = course.run(*book, *adjust(course, "101,3,essay", "102,-3,late"))
    assert course.canvas() == {"101": "15"} and "wait for a graded submission:\n  102: -3" in said
    course.download({"twostudent_102_9002_sums.py": RIGHT})
    course.run()
    assert course.canvas() == {"101": "15", "102": "5"}


def test_a_groups_members_are_adjusted_singly_and_moodle_gets_no_more_than_its_maximum(course):
    course.download(moodle_export(Team_7=KNOWN))
    sheet = course.worksheet("301,Ann,Team,Submitted,", "302,Bob,Team,Submitted,", "303,Cy,Team,,")
    course.run(*sheet, *adjust(course, "Participant 301,-1,late", "302,5,essay"))
    assert course.moodle() == ["3.00", "6.00", "4.00"]
    score, flags = course.grades("score", "flags")["Bob"]
    assert score == "9" and "above the total" in flags


def test_bad_rows_are_all_named_and_nothing_changes(course):
    course.hand_in(ann=RIGHT)
    course.run(*adjust(course, "ann,1,essay"))
    before = course.files()
    course.hand_in(bob=RIGHT)
    said = course.run(*adjust(course, "anne,1,x", "ann,1,x", "bob,ten,x"), code=2)
    assert "line 2: nobody in the class has the id 'anne'" in said
    assert "line 4: the points are 'ten'" in said and "line 3" not in said
    assert course.files() == before


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "00101,-1.5,Zu spät",
        "\ufeffID;Points;Reason\r\n101;-1,5;Zu spät\r\n;;\r\n",
        'sep=,\nLate work,,\n\n"id","points","reason"\n"\'00101","−1.50"," Zu\nspät "',
        "name\treason\tpoints\tid\nAnn\tZu spät\t- 1.5\t101.0\nBob\t\t\tbob\n",
        "id, points, reason,,\n101, -1.5\xa0, Zu spät,,",
    ],
)
def test_a_file_as_spreadsheets_save_it_gives_the_same(content, tmp_path):
    assert read(tmp_path, content) == [Adjustment("00101", -1.5, "Zu spät")]


@pytest.mark.parametrize(
    ("text", "key"), [("BOB", "bob"), ("Bob@example.com", "bob"), ("anon_aB3dE", "anon_aB3dE")]
)
def test_an_address_serves_and_so_does_a_name_where_there_is_no_id(text, key, tmp_path):
    assert read(tmp_path, f"{HEADER}{text},1,") == [Adjustment(key, 1, "")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        *(
            (f'{HEADER}bob,"{bad}",x', "Write a number")
            for bad in ["", "nan", "10%", "1,000", "1 5"]
        ),
        (HEADER + "bob,100000,x", "more than the limit"),
        (HEADER + "bob,2,5", "write 2.5, not 2,5"),
        (HEADER + "bob,2,5,late", "line 2: it has more cells"),
        (HEADER + "7,1,x", "more than one row: Cy and Di"),
        (HEADER + "Ann,1,x", "That name has the id 00101"),
        (HEADER + "1.23457E+11,1,x", "A spreadsheet has rounded it"),
        (HEADER + ",1,x", "it has no id"),
        (HEADER + 'bob,1,"late\n101,2,essay\n', "a quote"),
        ("bob,1,x", "it needs a line of headings"),
        ("id,points,reason,Points\n", "two columns"),
        (f"{HEADER}bob,1,spät".encode("cp1252"), "Save it as CSV UTF-8"),
    ],
)
def test_what_is_wrong_or_could_be_misread_is_refused(content, cause, tmp_path):
    with pytest.raises(CommandError, match=cause):
        read(tmp_path, content)


@given(st.integers(-999_900, 999_900), st.sampled_from(".,"), st.text("ab ,;\"'é=", min_size=1))
def test_any_hundredths_and_reason_come_back(tmp_path_factory, hundredths, mark, reason):
    row = ["bob", f"{hundredths / 100:.2f}".replace(".", mark), reason]
    content = as_csv([["id", "points", "reason"], row], "utf-8-sig")
    expected = Adjustment("bob", hundredths / 100, " ".join(reason.split()))
    assert read(tmp_path_factory.mktemp("adjust"), content) == [expected]
