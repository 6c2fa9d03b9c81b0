"""Exports and worksheets are read rightly, or refused with the cause."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny
from classes import METADATA, WORKSHEET, write, zipped
from rlgrade.classroom.entries import Student
from rlgrade.classroom.exports.opening import open_export
from rlgrade.classroom.sites.gradebooks import as_text
from rlgrade.classroom.sites.matching import match_entries
from rlgrade.classroom.sites.worksheet import filled_rows, read_worksheet
from rlgrade.common.errors import CommandError

ONE, TWO = {"sums.py": b"ONE = 1"}, {"sums.py": b"TWO = 2"}
GRADESCOPE = {"submission_201/sums.py": b"ONE = 1", "submission_202/hw.zip": zipped(TWO)}
MOODLE = {
    "Student One_301_assignsubmission_file/sums.py": b"ONE = 1",
    "Student Two_302_assignsubmission_file_/hw.zip": zipped(TWO),
}
TEAMS = """\
Identifier,Full name,Group,Grade,Maximum grade
Participant 7,Student One,Team_A,,10.00
Participant 8,Student Two,Team_A,,10.00
Participant 9,Student Three,Team B,,10.00
"""


def opened(path, format=None):
    return open_export(path, tiny.assignment(), format)


@pytest.fixture(params=["folder", "zip", "wrapped zip"])
def export(request, tmp_path):
    """Returns the format, and each entry's students and files."""

    def export(files, format=None):
        if request.param == "wrapped zip":
            files = {f"download/class/{name}": data for name, data in files.items()}
            files["__MACOSX/download/._class"] = b""
        if request.param == "folder":
            path = write(tmp_path / "class", files)
        else:
            path = write(tmp_path, {"class.zip": zipped(files)}) / "class.zip"
        with opened(path, format) as found:
            return found.format, {e.id: (e.students, e.read().files) for e in found.entries}

    return export


def sheet_of(tmp_path, text, encoding="utf-8", **headings):
    (tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
    return read_worksheet(tmp_path / "sheet.csv", headings)


def match(tmp_path, text, *folders):
    files = {f"{folder}_assignsubmission_file/sums.py": b"X = 1" for folder in folders}
    with opened(write(tmp_path / "class", files)) as found:
        sheet = sheet_of(tmp_path, text)
        ids = {e.id: [s.id for s in e.students] for e in match_entries(sheet, found.entries)}
    return ids, [r.student.id for r in sheet.rows if r.student.id not in sum(ids.values(), [])]


@pytest.mark.parametrize(
    "text",
    [
        METADATA,
        "\ufeff" + METADATA.replace("\n", "\r\n"),
        METADATA.replace("submission_202", "...\nsubmission_202") + "...\n",
        METADATA.replace("'0012'", "0012"),
    ],
    ids=["plain", "windows", "dots", "unquoted"],
)
def test_gradescope_export_names_each_member(export, text):
    when = "2026-01-01 20:00:00 Z"
    one = Student("Student One", "0012", "one@example.com", "", when)
    two = Student("Student Two", "", "two@example.com", "submission_202", when)
    three = Student("Student Three", "1003", "three@example.com", "submission_202", when)
    assert export(GRADESCOPE | {"submission_metadata.yml": text.encode()}) == (
        "gradescope",
        {"submission_201": ((one,), ONE), "submission_202": ((two, three), TWO)},
    )


@pytest.mark.parametrize(
    "data, cause",
    [
        (METADATA.encode("utf-16"), "not UTF-8"),
        (b"submission_201: [", "not valid YAML"),
        (b"- a", "does not map"),
        (b"submission_201: 3", "lacks :submitters"),
        (METADATA.replace("202", "201").encode(), "twice"),
    ],
)
def test_bad_metadata_is_refused(export, data, cause):
    with pytest.raises(CommandError, match=cause):
        export(GRADESCOPE | {"submission_metadata.yml": data})


def test_folder_and_metadata_that_disagree_lose_nobody(tmp_path):
    files = {"submission_9/sums.py": b"ONE = 1", "submission_metadata.yml": METADATA.encode()}
    with opened(write(tmp_path, files)) as found:
        listed, _, unlisted = found.entries
        assert unlisted.read().files == ONE and "names no student" in unlisted.flags[0]
        with pytest.raises(CommandError, match="lacks its folder"):
            listed.read()


def test_canvas_export_gathers_each_students_files(export):
    assert export(
        {
            "onestudent_101_9001_sums-1.py": b"ONE = 1",
            "onestudent_101_9002_tools-2.py": b"X = 1",
            "two_student_LATE_102_9003_12345_hw.zip": zipped(TWO),
            "fourstudent_104_text.html": b"",
            "LATE_anon_aB3dE_9004_sums.py": b"ONE = 1",
        }
    ) == (
        "canvas",
        {
            "101": ((Student("onestudent", "101"),), ONE | {"tools.py": b"X = 1"}),
            "102": ((Student("two_student", "102", late="late"),), TWO),
            "104": ((Student("fourstudent", "104"),), {}),
            "anon_aB3dE": ((Student("anon_aB3dE", late="late"),), ONE),
        },
    )


def test_plain_zips_that_look_like_canvas_are_not_merged(export):
    files = {"one_2026_10_hw.zip": zipped(ONE), "two_2026_10_hw.zip": zipped(TWO)}
    with pytest.raises(CommandError, match="--format plain"):
        export(files)
    assert list(export(files, "plain")[1]) == ["one_2026_10_hw", "two_2026_10_hw"]


def test_moodle_export_with_and_without_folders(export):
    more = {
        "Student One_301_assignsubmission_onlinetext/onlinetext.html": b"",
        "Student Three_303_assignsubmission_file_sums.py": b"ONE = 1",
        "Default group_assignsubmission_file/sums.py": b"TWO = 2",
    }
    assert export(MOODLE | more) == (
        "moodle",
        {
            "301": ((Student("Student One", "301"),), ONE),
            "302": ((Student("Student Two", "302"),), TWO),
            "303": ((Student("Student Three", "303"),), ONE),
            "Default group": ((Student("Default group"),), TWO),
        },
    )


def test_plain_folder_has_a_row_for_each_folder_or_archive(export):
    files = {"a/hw/sums.py": b"ONE = 1", "a.zip": zipped(TWO), "b.rar": b"", "roster.csv": b""}
    format, entries = export(files)
    assert format == "plain"
    assert {key: files for key, (_, files) in entries.items()} == {"a": ONE, "a.zip": TWO, "b": {}}


def test_class_of_one_keeps_its_students_name(tmp_path):
    with opened(write(tmp_path, {"Student One/hw/sums.py": b"", "notes.txt": b""})) as found:
        assert ([e.id for e in found.entries], found.skipped) == (["Student One"], ["notes.txt"])


def test_ids_are_distinct_file_names_on_any_disk(tmp_path):
    names = ["a", "A", "a?", "a*", "b" * 200]
    write(tmp_path, {"class.zip": zipped({f"{name}/sums.py": b"" for name in names})})
    with opened(tmp_path / "class.zip") as found:
        ids = {entry.id.lower() for entry in found.entries}
    assert len(ids) == len(names) and all(len(i) < 64 and not {"?", "*"} & set(i) for i in ids)


def test_unsafe_path_in_an_export_costs_only_its_student(tmp_path):
    files = {"a/sums.py": b"ONE = 1", "b/sums.py": b"", "b/../a/sums.py": b"TWO = 2"}
    with opened(write(tmp_path, {"class.zip": zipped(files)}) / "class.zip") as found:
        a, b = (entry.read() for entry in found.entries)
    assert a.files == ONE and "leads outside" in b.problems["sums"]


def test_damage_to_the_export_is_no_students_fault(tmp_path):
    data = zipped({"a/sums.py": b"ONE = 1", "b/sums.py": b""}, 0).replace(b"ONE", b"TWO")
    with opened(write(tmp_path, {"class.zip": data}) / "class.zip") as found:
        with pytest.raises(CommandError, match="Cannot read"):
            found.entries[0].read()


@pytest.mark.parametrize(
    "files, cause", [(ONE, "rlgrade grade"), ({"a.txt": b""}, "no submissions")]
)
def test_what_is_no_class_is_refused(tmp_path, files, cause):
    with pytest.raises(CommandError, match=cause), opened(write(tmp_path, files)):
        pass


def saved(delimiter=",", change=lambda row: row):
    stream = io.StringIO()
    rows = map(change, csv.reader(io.StringIO(WORKSHEET)))
    csv.writer(stream, delimiter=delimiter).writerows(rows)
    return stream.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        WORKSHEET,
        "\ufeff" + saved(),
        saved(";").replace("100.00", "100,00"),
        saved("\t").replace("100.00", "100"),
        saved(change=lambda row: row[::-1]),
        saved(change=lambda row: [f" {cell} " for cell in row]),
        "Homework 1,,\n\n" + WORKSHEET + ",,,\n\n",
    ],
    ids=["moodle", "excel", "semicolons", "tabs", "reordered", "padded", "title and empty rows"],
)
def test_worksheet_is_read_as_spreadsheets_save_it(tmp_path, text):
    sheet = sheet_of(tmp_path, text)
    assert [(r.student.id, r.student.name, r.student.late, r.maximum) for r in sheet.rows] == [
        ("301", "Student One", "", 100),
        ("302", "Student Two", "2 hours late", 100),
        ("303", "Student Three", "", 100),
    ]


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("Maximum Grade", "Scale", "graded in points"),
        ("Status", "Grade", "two columns"),
        ("302", "301", "line 3: participant 301 is listed twice"),
        ("Participant 302", "Total", "line 3: 'Total'"),
        ("100.00", '"1,000"', "line 2: the maximum"),
        ("Yes,-,-,", "Yes,-,-,,x", "line 4: it has more cells"),
        ('this"', "this", "line"),
    ],
)
def test_bad_worksheet_is_refused_with_the_cause(tmp_path, old, new, cause):
    with pytest.raises(CommandError, match=cause):
        sheet_of(tmp_path, WORKSHEET.replace(old, new))


def test_worksheet_in_a_legacy_encoding_is_refused(tmp_path):
    with pytest.raises(CommandError, match="not UTF-8"):
        sheet_of(tmp_path, WORKSHEET.replace("One", "Oné"), "cp1252")


def test_worksheet_in_another_language_is_scaled_in_its_own_notation(tmp_path):
    text = 'Identifiant,Note,Note maximale\nParticipant301,,"20,00"\nParticipant302,"5,00","20,00"'
    with pytest.raises(CommandError, match="--heading id="):
        sheet_of(tmp_path, text)
    sheet = sheet_of(tmp_path, text, id="Identifiant", grade="Note", maximum="Note maximale")
    assert [row[1] for row in filled_rows(sheet, {"301": 87.5}, 100)] == ["17,50", "5,00"]


def test_teams_match_by_group_name_and_not_by_id(tmp_path):
    assert match(tmp_path, TEAMS, "Team A_9", "Team C_7") == ({"9": ["7", "8"], "7": [""]}, ["9"])


def test_teams_without_a_group_column_are_refused(tmp_path):
    with pytest.raises(CommandError, match="Group column"):
        match(tmp_path, WORKSHEET, "Team A_301")


def test_groups_that_cannot_be_told_apart_are_refused(tmp_path):
    sheet = TEAMS.replace("Team B", "Team A")
    assert match(tmp_path, sheet, "Team A_1") == ({"1": [""]}, ["7", "8", "9"])


@pytest.mark.parametrize("folder", ["Participant", "user1 Student One", "Team A-Student One"])
def test_participant_matches_under_each_form_of_name(tmp_path, folder):
    assert match(tmp_path, WORKSHEET, f"{folder}_301") == ({"301": ["301"]}, ["302", "303"])


@settings(max_examples=300, derandomize=True)
@given(st.text('=+-@;, \t\r\n\x1b"a1'))
def test_no_text_becomes_a_formula(text):
    cell = as_text(text)
    assert cell.isprintable()
    for piece in cell.split(";"):
        assert len(piece.strip()) < 2 or piece.strip()[0] not in "=+-@"
