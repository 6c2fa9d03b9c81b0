"""`rlgrade diff EXPORT --student`: finding the right student, and only their work."""

import re
import shlex
import subprocess
import sys

import pytest

import tiny
from classes import METADATA, write, zipped
from notebooks import notebook
from rlgrade.classroom.exports.lookup import find_student
from rlgrade.classroom.exports.opening import open_export
from rlgrade.classroom.exports.several import owners_if_export
from rlgrade.common.errors import CommandError
from support import PAST_THE_RULES


def work(number):
    return f"def total(values):\n    return {number}\n".encode()


def numbered(*paths):
    return {path: work(number) for number, path in enumerate(paths)}


EXPORTS = {
    "gradescope": numbered("hw/submission_201/sums.py", "hw/submission_202/sums.py")
    | {"hw/submission_metadata.yml": METADATA.encode()},
    "canvas": numbered(
        "leeann_101_9001_sums.py",
        "garcíalópezjosé_LATE_102_9002_sums-1.py",
        "oneilbo_103_9003_sums.py",
        "oneilbo_104_9004_sums.py",
        "anon_aB3dE_9005_sums.py",
    ),
    "moodle": numbered(
        "Ann Lee_301_assignsubmission_file/sums.py",
        "Team 1_7_assignsubmission_file/sums.py",
        "Lee Ann_302_assignsubmission_file_sums.py",
    ),
    "plain": numbered("ann_lee/sums.py", "Bo/src/sums.py", "bo/sums.py", "李明/sums.py"),
}


@pytest.fixture(params=["zip", "folder"])
def export(request, tmp_path):
    def export(files):
        if request.param == "folder":
            return write(tmp_path / "export", files)
        return write(tmp_path, {"export.zip": zipped(files)}) / "export.zip"

    return export


def code_of(path, wanted):
    with open_export(path, tiny.assignment()) as opened:
        return find_student(wanted, opened).entry.read().files["sums.py"]


def offered(path, wanted):
    """Return the values of --student that a refusal lists."""
    with pytest.raises(CommandError) as refusal:
        code_of(path, wanted)
    return [shlex.split(line)[1] for line in refusal.value.message.split("\n") if line[0] == " "]


@pytest.mark.parametrize(
    "kind, number, names",
    [
        ("gradescope", 0, ["student ONE", "One, Student", "0012", " One@Example.com "]),
        ("gradescope", 1, ["Student Two", "1003", "submission_202", "results/submission_202.json"]),
        ("gradescope", 1, [r"graded\feedback\submission_202+1003.html"]),
        ("canvas", 0, ["Ann Lee", "Lee, Ann", "leeann", "101", "101.json"]),
        ("canvas", 1, ["José García López", "jose garcia-lopez"]),
        ("canvas", 4, ["anon_aB3dE"]),
        ("moodle", 0, ["301", "Ann Lee_301"]),
        ("moodle", 1, ["team 1", "7"]),
        ("plain", 0, ["Ann Lee", "ann_lee"]),
        ("plain", 1, ["Bo"]),
        ("plain", 3, ["李明"]),
    ],
)
def test_a_student_is_found_as_staff_would_write_them(export, kind, number, names):
    path = export(EXPORTS[kind])
    assert [code_of(path, name) for name in names] == [work(number)] * len(names)


@pytest.mark.parametrize(
    "kind, wanted, numbers",
    [
        ("canvas", "Bo O'Neil", [2, 3]),
        ("moodle", "Ann Lee", [0, 2]),
        ("plain", "BO", [1, 2]),
        ("canvas", "Anne Lee", [0]),
        ("canvas", "lee", [0]),
        ("gradescope", "12", [0]),
        ("gradescope", "", [0, 1, 1]),
    ],
)
def test_equal_and_near_names_are_offered_and_never_chosen(export, kind, wanted, numbers):
    path = export(EXPORTS[kind])
    assert sorted(code_of(path, each) for each in offered(path, wanted)) == list(map(work, numbers))


def test_a_doubled_id_is_told_apart_by_its_results_file(export):
    doubled = {"hw/submission_metadata.yml": METADATA.replace("1003", "0012").encode()}
    path = export(EXPORTS["gradescope"] | doubled)
    assert offered(path, "0012") == ["submission_201.json", "submission_202.json"]


def test_work_whose_owner_is_in_doubt_is_nobodys(export):
    path = export(EXPORTS["canvas"] | {"team_1_105_9006_sums.py": work(9)})
    with pytest.raises(CommandError, match="user 1 or 105"):
        code_of(path, "team_1")


@pytest.mark.parametrize("kind", EXPORTS)
def test_an_export_is_recognised(export, kind):
    assert len(owners_if_export(export(EXPORTS[kind]), tiny.assignment())) > 1


@pytest.mark.parametrize(
    "files",
    [
        numbered("sums.py", "ann/sums.py", "bob/sums.py"),
        numbered("mine/sums.py", "backup/sums.py"),
        numbered("leeann_101_9001_sums.py", "leeann_101_9002_stats.py"),
        {"adding/sums.py": work(0), "averages/stats.py": b"def mean(values): return 0"},
        {"mine.ipynb": notebook(work(0).decode()), "plots.ipynb": notebook("x = 1")},
    ],
)
def test_one_students_work_is_no_export(export, files):
    assert owners_if_export(export(files), tiny.assignment()) == []


def test_an_export_needs_a_student(export):
    done = tiny.rlgrade("diff", export(EXPORTS["canvas"]))
    assert (done.returncode, done.stdout) == (2, "")
    assert "is an export" in done.stderr and "--student" in done.stderr


def test_the_script_runs_on_a_notebook_that_is_unpacked(tmp_path):
    files = {
        "leeann_101_9001_hw.ipynb": notebook("def total(values):\n    return 1234.5"),
        "oneilbo_103_9003_sums.py": work(7),
    }
    path = write(tmp_path, {"export.zip": zipped(files)}) / "export.zip"

    def diff(student, *more):
        return tiny.rlgrade("diff", path, "--student", student, "--only", "total", *more)

    shown = diff("ann lee").stdout
    assert shown.startswith("Student: leeann (id 101)\n") and "--unpack DIR" in shown
    assert "Student, cell 1:" in shown and "return 7" not in shown
    shown = diff("ann lee", "--unpack", tmp_path / "ann").stdout
    script = re.search(r"(?s)confined\):\n(.*print\(answer\))", shown.replace("\n    ", "\n"))[1]
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=tmp_path / "ann", input=b"c\n", capture_output=True)
    assert b"1234.5" in done.stdout, done.stderr

    refused = diff("103", "--unpack", tmp_path / "ann")
    assert refused.returncode == 2 and "holds other work" in refused.stderr
    assert b"1234.5" in (tmp_path / "ann" / "sums.py").read_bytes()


def test_the_students_code_cannot_read_the_export(tmp_path):
    other = tmp_path / "export" / "bob" / "sums.py"
    nosy = f"def total(values):\n    {PAST_THE_RULES}\n    return open({str(other)!r}).read()"
    path = write(tmp_path / "export", {"ann/sums.py": nosy.encode(), "bob/sums.py": work(4321)})
    shown = tiny.rlgrade("diff", path, "--student", "ann", "--only", "total").stdout
    assert "PermissionError" in shown and "4321" not in shown


def test_the_class_knows_a_moodle_teams_members_and_who_is_elsewhere(tmp_path):
    sheet = """\
Identifier,Full name,Email address,Group,Grade,Maximum grade
Participant 301,Ann Lee,ann@example.com,Team 1,,10
Participant 7,Bo Chan,bo@example.com,Team 2,,10
Participant 303,Cy Dee,cy@example.com,Team 3,,10
Participant 304,Di Fox,di@example.com,Team 4,,10
"""
    write(tmp_path, {"sheet.csv": sheet.encode()})
    folders = [f"{team}_assignsubmission_file/sums.py" for team in ("Team 1_7", "Team 2_8")]
    path = write(tmp_path / "export", numbered(*folders))
    late = write(tmp_path / "late", {"Team 3_9_assignsubmission_file/sums.py": work(2)})
    out = tmp_path / "graded"
    for each in (path, late):
        tiny.rlgrade("grade-class", each, "--out", out, "--worksheet", tmp_path / "sheet.csv")

    def said(*args):
        done = tiny.rlgrade("diff", path, "--only", "total", "--student", *args)
        return done.stdout + done.stderr

    assert "add --class" in said("Ann Lee")
    shown = said("7", "--class", out)
    assert "Student: Bo Chan (id 7, bo@example.com, Team 2)" in shown and "return 1" in shown
    assert f"It came from {late}" in said("cy@example.com", "--class", out)
    assert "handed nothing in" in said("Di Fox", "--class", out)


def test_gradescopes_past_results_change_nobodys_name(export):
    past = """\
  :results:
    output: 'submission_202:

      :submitters:

'
  :history:
  - :created_at: &2 2026-01-01 19:00:00.000000000 Z
submission_202:
  :results:
    score: 1.0
"""
    metadata = METADATA.replace("submission_202:\n", past).replace("*1", "*2")
    path = export(EXPORTS["gradescope"] | {"hw/submission_metadata.yml": metadata.encode()})
    assert [code_of(path, name) for name in ("Student One", "Student Two")] == [work(0), work(1)]
