"""What a student sees at home: the line, and every failing check of a name."""

import click
import pytest

import tiny
from authoring import assignment, write
from builds import build
from kernels import hand_out, opened
from rlgrade.cli.own_work import read_work, run_visible, show_own_report
from rlgrade.result import lines
from rlgrade.spec.settings import Settings
from support import edit, output_of, rlgrade, run_pytest

LINE = "Look at: sums.py, line 13"


@pytest.fixture
def folder(tmp_path):
    """A submission with two mistakes, which one edit each would repair."""
    folder = tiny.right_copy(tmp_path)
    edit(folder, "sums.py", "result += value", "result -= value")
    edit(folder, "dice.py", "counts.get(face, 0) + 1", "counts.get(face, 0) - 1")
    return folder


def shown(folder, hints="line"):
    opened = tiny.assignment()
    settings = Settings(opened.manifest.points, hints=hints)
    with run_visible(read_work(folder, opened), opened.names, opened, settings) as grading:
        return show_own_report(grading, opened.names, "check")


def test_only_the_failure_that_is_shown_is_searched_and_only_after_it_is_shown(
    folder, capsys, monkeypatch
):
    searched, search = {}, lines.repair_of

    def watched(grading, name):
        searched[name] = capsys.readouterr().out
        return search(grading, name)

    monkeypatch.setattr(lines, "repair_of", watched)
    shown(folder)
    assert list(searched) == ["sums.total"] and "Expected:" in searched["sums.total"]
    assert click.unstyle(capsys.readouterr().out).lstrip().startswith(LINE)


def test_a_course_may_give_the_cause_alone(folder, capsys):
    shown(folder, hints="cause")
    output = capsys.readouterr().out
    assert "Likely cause:" in output and "Look at:" not in output


def test_the_json_has_the_line(folder):
    results = tiny.graded(folder, command="check")
    assert output_of(results, "sums.total").endswith(LINE)
    assert results["tests"][0]["extra_data"]["line"] == "sums.py, line 13"


def test_pytest_shows_the_line(folder):
    arguments = ["--pyargs", "rlgrade.pytest_checks"]
    assert LINE in run_pytest(folder, *arguments, f"--assignment={tiny.TINY}", "-k", "sums.total")


def test_a_cell_ends_up_with_one_output_which_has_the_line(tmp_path):
    build(tmp_path, "", "--assignment", tiny.TINY)
    with opened(hand_out(tmp_path, tmp_path / "work")) as student:
        student.set_up()
        student.run("def total(values):\n    answer = sum(values) + 1\n    return answer")
        line = f"cell [{student.number}], line 2"
        assert f"Look at: {line}" in student.run('check("total")')
        [output] = student.outputs
        assert f"<b>Look at:</b> {line}" in output.data["text/html"]


TWO_CHECKS = """
    @part.value("f", "doubles what is positive", topic="positive")
    def positive(draw):
        yield from (dict(x=x) for x in (1.5, 2.5, 4.0))

    @part.value("f", "doubles what is negative", topic="negative")
    def negative(draw):
        yield from (dict(x=x) for x in (-1.5, -2.5, -4.0))
"""


def test_only_shows_each_failing_check_with_its_own_cause(tmp_path):
    made = assignment(tmp_path, "def f(x):\n    return 2 * x", TWO_CHECKS)
    work = write(tmp_path / "work", {"work.py": "def f(x):\n    return -2 * x if x > 0 else 6 * x"})
    output = rlgrade("check", work, "--assignment", made, "--only", "f").stdout
    _, first, second = output.split("FAIL  work.f: ")
    assert "Likely cause: the answer has the wrong sign." in first
    assert "Likely cause: the answer is 3 times the right one." in second
