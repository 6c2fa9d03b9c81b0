"""From each platform's export to its upload files, and on to the students who would get them."""

import html
import io
import json
import re

import pytest

from classes import zipped
from courses import KNOWN, RIGHT, QuickCourse
from platforms import Canvas, Moodle, Person, members
from rlgrade.classroom.handback.comments import merged
from rlgrade.classroom.sites.gradebooks import FORMULA

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def course(tmp_path):
    return QuickCourse(tmp_path)


def work(mark):
    """Return a wrong solution whose feedback quotes `mark`."""
    return RIGHT + f"\ndef total(values):\n    raise ValueError('work-{mark} {MARKUP}')\n".encode()


def notebook(code):
    cell = {"cell_type": "code", "metadata": {}, "source": code.decode(), "outputs": []}
    return json.dumps(
        {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    ).encode()


def opened(name, data):
    """Open a file as its name suggests, and return its text."""
    if name.endswith(".zip"):
        ((name, data),) = members(io.BytesIO(data)).items()
    text = data.decode()
    if name.endswith(".html"):
        assert "<img" not in text
        return html.unescape(text)
    if name.endswith(".ipynb"):
        (cell,) = json.loads(text)["cells"]
        assert all(line.startswith("    ") for line in cell["source"].split("\n") if line.strip())
        return cell["source"]
    assert all(line.startswith("#") for line in text.splitlines())
    return text


def texts(received):
    """Return the text of each person's one file."""
    return {person: opened(*file) for person, (file,) in received.items()}


def marks(by_person, kind):
    return {person: set(re.findall(rf"{kind}-(\w+)", text)) for person, text in by_person.items()}


def adjust(course, *ids):
    rows = "".join(f"{each},-1,reason-{each}\n" for each in ids)
    return "--adjust", course.save("adjust.csv", f"id,points,reason\n{rows}")


def assert_nameless(by_person):
    for text in by_person.values():
        assert not re.search(r"(?i)zhang|okafor|novak|silva|team.?\d|anon_|assignsubmission", text)


def canvas_people():
    team = {"sums (1).py": work("team"), "notes.pdf": b"%PDF"}
    return [
        Person(101, "Zhang, Wei", {"sums.py": work("a")}),
        Person(102, "Zhang, Wei", {"hw.zip": zipped({"sums.py": work("b")})}, is_late=True),
        Person(103, "Okafor, Ada", team, "Team_1"),
        Person(104, "Novak, Jan", team, "Team_1"),
        Person(1, "Silva, Ana", {"link_7.ipynb": notebook(work("c"))}),
    ]


CANVAS_WORK = {101: {"a"}, 102: {"b"}, 103: {"team"}, 104: {"team"}, 1: {"c"}}


def through_canvas(course, site, *options):
    course.download(site.export())
    assert "canvas-feedback.zip on the assignment's page" in course.run(*options)
    got = texts(site.reupload(course.out / "canvas-feedback.zip"))
    assert marks(got, "work") == CANVAS_WORK
    assert all(MARKUP in text for text in got.values())
    assert_nameless(got)
    return got


@pytest.mark.parametrize("one_by_one", [False, True])
def test_canvas_gives_each_their_own_feedback_and_no_group_an_adjustment(course, one_by_one):
    site = Canvas(canvas_people(), one_by_one=one_by_one)
    book = "--gradebook", course.save("book.csv", site.gradebook()), "--column", "Homework"
    got = through_canvas(course, site, *book, *adjust(course, 101, 103))
    assert marks(got, "reason") == {101: {"101"}, 102: set(), 103: set(), 104: set(), 1: set()}
    assert "Score: 3 / 6" in got[101] and "Score: 4 / 6" in got[102]
    assert "Score before any adjustment: 4 / 6" in got[104]
    flagged = [
        id for id, flags in course.grades("id", "flags").values() if "adjustment not in" in flags
    ]
    assert flagged == ["103"]


def test_excused_member_of_a_canvas_group_does_not_read_the_others_adjustment(course):
    site = Canvas(canvas_people(), one_by_one=True)
    book = course.save("book.csv", site.gradebook().replace("104,A,", "104,A,EX"))
    options = "--gradebook", book, "--column", "Homework", *adjust(course, 103)
    assert "reason-" not in through_canvas(course, site, *options)[104]


def test_without_the_gradebook_any_name_on_canvas_may_be_a_groups(course):
    people = canvas_people()
    people[2].group = people[3].group = "Rockets"
    got = through_canvas(course, Canvas(people), *adjust(course, 101, 103))
    assert not any(marks(got, "reason").values())


@pytest.mark.parametrize("one_by_one", [False, True])
def test_anonymous_canvas_export_gets_its_feedback_back(course, one_by_one):
    through_canvas(course, Canvas(canvas_people(), anonymous=True, one_by_one=one_by_one))


def test_canvas_export_that_was_anonymous_and_then_named_gives_one_comment_each(course):
    through_canvas(course, Canvas(canvas_people(), anonymous=True))
    site = Canvas(canvas_people())
    book = "--gradebook", course.save("book.csv", site.gradebook())
    assert "Score: 4 / 6" in through_canvas(course, site, *book)[101]


def test_canvas_gets_no_file_where_the_owner_is_in_doubt_or_nothing_was_uploaded(course):
    files = {"ann_101_9001_sums.py": KNOWN, "team_1_103_9003_sums.py": KNOWN}
    course.download(files | {"bob_102_text.html": b"Sorry"})
    course.run(code=2)
    assert list(members(course.out / "canvas-feedback.zip")) == ["rlgrade_101_9001_feedback.py"]
    assert "no feedback file" in course.grades("flags")["bob"][0]
    assert course.grades("flags")["team_1"][0].startswith("not graded")


def test_canvas_zip_follows_resubmissions_and_drops_and_goes_when_empty(course):
    course.download({"ann_101_9001_sums.py": KNOWN, "bob_102_9002_sums.py": KNOWN})
    course.run()
    course.download({"ann_101_9005_sums-1.py": RIGHT}, "late.zip")
    course.run()
    assert list(members(course.out / "canvas-feedback.zip")) == [
        "rlgrade_101_9005_feedback.py",
        "rlgrade_102_9002_feedback.py",
    ]
    course.download({"cy_103_text.html": b"Sorry"}, "later.zip")
    assert "Re-Upload" not in course.run("--drop", "ann", "--drop", "bob")
    assert not (course.out / "canvas-feedback.zip").exists()


def through_moodle(course, site, *options):
    course.download(site.export())
    output = course.run("--worksheet", course.save("sheet.csv", site.worksheet()), *options)
    assert "After the worksheet, upload" in output
    site.upload_worksheet(course.out / "moodle.csv")
    got = texts(site.upload_zip(course.out / "moodle-feedback.zip"))
    assert_nameless(got)
    assert_nameless(site.comments)
    return got


@pytest.mark.parametrize("blind", [False, True])
def test_moodle_gives_namesakes_their_own_file_and_comment(course, blind):
    people = [
        Person(301, "Wei Zhang", {"sums.py": work("a")}),
        Person(302, "Wei Zhang", {"sums (1).py": work("b")}),
        Person(303, "Ada Okafor"),
    ]
    site = Moodle(people, blind=blind)
    got = through_moodle(course, site, *adjust(course, 302))
    assert marks(got, "work") == {301: {"a"}, 302: {"b"}}
    assert marks(got, "reason") == {301: set(), 302: {"302"}}
    assert marks(site.comments, "reason") == {301: set(), 302: {"302"}, 303: set()}
    assert "Score: 4 / 6" in site.comments[301] and "Score: 3 / 6" in site.comments[302]
    assert site.comments[303] == ""


def moodle_teams():
    return [
        Person(301, "Wei Zhang", {"sums (1).py": work("one")}, "Team 1"),
        Person(302, "Ada Okafor", {"sums (1).py": work("one")}, "Team 1"),
        Person(303, "Wei Zhang", {"sums.py": work("two")}, "Team 2"),
    ]


@pytest.mark.parametrize("blind", [False, True])
@pytest.mark.parametrize("version", ["old", "new"])
def test_moodle_team_shares_its_file_but_not_a_members_adjustment(course, version, blind):
    site = Moodle(moodle_teams(), {"Team 1": 7, "Team 2": 8}, version, blind)
    got = through_moodle(course, site, *adjust(course, 301))
    assert marks(got, "work") == {301: {"one"}, 302: {"one"}, 303: {"two"}}
    assert "reason-" not in got[302] + got[303]
    assert marks(site.comments, "reason") == {301: {"301"}, 302: set(), 303: set()}


@pytest.mark.parametrize("version, reached", [("new", {301, 302}), ("mixed", {302})])
def test_moodle_team_whose_id_is_an_outsiders_or_missing_gets_only_comments(
    course, version, reached
):
    people = [*moodle_teams(), Person(304, "Jan Novak", {"sums.py": KNOWN}, "Default group")]
    site = Moodle(people, {"Team 1": 302, "Team 2": 301}, version)
    got = through_moodle(course, site)
    assert marks(got, "work") == dict.fromkeys(reached, {"one"})
    flags = dict(course.grades("group", "flags").values())
    assert "group 301's to participant 301" in flags["Team 2"]
    assert "default group" in flags["Default group"] and not flags["Team 1"]
    assert all("Score: 4 / 6" in site.comments[each] for each in (303, 304))


def test_moodle_gets_no_zip_without_the_worksheet_that_tells_teams_from_people(course):
    course.download(Moodle(moodle_teams(), {"Team 1": 7, "Team 2": 8}).export())
    assert "--worksheet FILE" in course.run()
    assert not (course.out / "moodle-feedback.zip").exists()


@pytest.mark.parametrize("strips_tags", [False, True])
def test_later_runs_replace_our_comment_and_keep_the_staffs(course, strips_tags):
    people = [Person(301, "Wei Zhang", {"sums.py": KNOWN}), Person(302, "Ada Okafor")]
    site = Moodle(people, strips_tags=strips_tags)
    site.comments.update({301: "- See me, please.", 302: "Extension granted."})
    through_moodle(course, site)
    assert "Likely cause" in site.comments[301]
    site.comments[301] = f"<p>{site.comments[301].replace('<br>', '<br />')} Well tried.</p>"

    people[0].files["sums.py"] = RIGHT
    through_moodle(course, site)
    seen = " ".join(re.sub("<.*?>", "", site.comments[301]).split())
    assert re.fullmatch(
        r"- See me, please. \[rlgrade\] Score: 6 / 6 \[rlgrade \w+\] Well tried.", seen
    )
    assert site.comments[302] == "Extension granted."


def test_words_typed_among_our_lines_are_kept(course):
    site = Moodle([Person(301, "Wei Zhang", {"sums.py": KNOWN})])
    through_moodle(course, site)
    edited = site.comments[301] = site.comments[301].replace("Likely", "(I agree.) Likely")
    through_moodle(course, site)
    assert site.comments[301] == edited and course.grades("flags") == {"Wei Zhang": ("",)}

    site.people[0].files["sums.py"] = RIGHT
    for _ in range(2):
        through_moodle(course, site)
        assert site.comments[301].startswith(edited)
        assert site.comments[301].count("Score: 6 / 6") == 1
    assert course.grades("flags")["Wei Zhang"][0].startswith("edited comment")


@pytest.mark.parametrize(
    "text", [MARKUP, "a <= b &lt;i&gt; &lt", "[rlgrade 123456] [rlgrade]", 'x;=1; "@a &=b;-+c', "<"]
)
def test_students_text_in_a_comment_is_no_tag_mark_or_formula_even_once_decoded(text):
    cell = merged("Mine", [text])
    assert not FORMULA.search(cell)
    shown = html.unescape(cell.replace("<br>", ""))
    assert text.replace(" ", "") in shown.replace(" ", "")
    assert not re.search(r"<\S", shown) and html.unescape(shown) == shown
    for downloaded in (cell, shown):
        assert merged(downloaded, ["new"]).split() in (
            merged("Mine", ["new"]).split(),
            ["Mine", *merged("", ["new"]).split()],
        )
