"""`Look at:` names a line only if one small edit of it makes every visible case pass."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny
from rlgrade.audit.feedback import sampled_mutants
from rlgrade.result.grading import Grading
from rlgrade.result.home import home_harness
from rlgrade.result.lines import repair_of
from rlgrade.spec.settings import Settings
from rlgrade.submission.reading import Submission
from support import append, edit, losers, output_of, prepend

MUTANTS = sampled_mutants(tiny.assignment(), tiny.assignment().names, 1000)


@pytest.fixture
def folder(tmp_path):
    return tiny.right_copy(tmp_path)


def line_with(folder, file, text):
    lines = (folder / file).read_text("utf-8").splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if text in line]
    return f"Look at: {file}, line {number}"


def look_at(results, name):
    last = output_of(results, name).splitlines()[-1]
    return last if last.startswith("Look at:") else ""


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("sums.total", "result = 0.0", "result = 1.0"),
        ("sums.total", "for value in values:", "for value in values[1:]:"),
        ("sums.fading_sums", "value + fade * carried", "value + carried"),
        ("sums.fading_sums", "value + fade * carried", "fade * (value + carried)"),
        ("sums.fading_sums", "sums[place] = carried", "sums[place] = value"),
        ("sums.fading_sums", "np.zeros(len(values))", "np.zeros(len(values), 1)"),
        ("sums.weighted_total", "reading.value * reading.weight", "reading.value"),
        ("stats.variance", "(value - centre) ** 2", "(value - centre) ^ 2"),
        ("stats.RunningMean", "return mean(self.values)", "return total(self.values)"),
        ("dice.roll", "len(chances), p=chances", "len(chances) "),
        ("dice.tally", "counts.get(face, 0) + 1", "counts[face] + 1"),
    ],
)
def test_the_line_of_a_mistake_is_named(folder, grader, name, old, new):
    file = f"{name.partition('.')[0]}.py"
    edit(folder, file, old, new)
    assert look_at(grader.grade(folder, name), name) == line_with(folder, file, new)


def test_a_line_is_found_in_a_decorated_helper_of_another_file(folder, grader):
    helper = "import functools\n\n@functools.wraps(len)\ndef step(a, b):\n    return a - b\n"
    (folder / "tools.py").write_text(helper)
    append(folder, "sums.py", "from tools import step")
    edit(folder, "sums.py", "result += value", "result = step(result, value)")
    assert look_at(grader.grade(folder, "total"), "sums.total") == "Look at: tools.py, line 5"


def test_a_constant_at_the_top_level_is_a_line_too(folder, grader):
    append(folder, "stats.py", "POWER = 3")
    edit(folder, "stats.py", "** 2", "** POWER")
    found = look_at(grader.grade(folder, "variance"), "stats.variance")
    assert found == line_with(folder, "stats.py", "POWER = 3")


def test_an_endless_loop_gets_its_line(folder, grader):
    code = """
        place, result = 0, 0.0
        while place < len(values):
            result += values[place]
            place *= 1
        return result
    """
    prepend(folder, "sums.total", code)
    results = grader.grade(folder, "total", call_seconds=0.3)
    assert look_at(results, "sums.total") == line_with(folder, "sums.py", "place *= 1")


def test_two_mistakes_get_no_line(folder, grader):
    edit(folder, "sums.py", "carried = 0.0", "carried = 7.5")
    edit(folder, "sums.py", "sums[place] = carried", "sums[place] = carried**3")
    assert look_at(grader.grade(folder, "fading_sums"), "sums.fading_sums") == ""


def test_a_factor_that_could_go_in_either_of_two_lines_gets_no_line(folder, grader):
    old = "return 2 * (values - np.mean(values)) / len(values)"
    new = (
        "offsets = np.subtract(values, np.mean(values))\n    return np.divide(offsets, len(values))"
    )
    edit(folder, "stats.py", old, new)
    results = grader.grade(folder, "variance_gradient")
    assert losers(results) == {"stats.variance_gradient"}
    assert look_at(results, "stats.variance_gradient") == ""


def test_a_name_that_relies_on_a_failing_one_gets_no_line(folder, grader):
    edit(folder, "sums.py", "result = 0.0", "result = 1.0")
    edit(
        folder,
        "stats.py",
        "/ len(values)\n    # END SOLUTION\n\n\ndef variance(",
        "\n\n\ndef variance(",
    )
    results = grader.grade(folder, "total", "mean")
    assert losers(results) == {"sums.total", "stats.mean"}
    assert look_at(results, "stats.mean") == ""


def test_what_one_edit_leaves_behind_proves_nothing_of_the_next(folder, grader):
    append(folder, "sums.py", "CALLS = []")
    prepend(
        folder, "sums.total", "CALLS.append(1)\nif len(CALLS) < 9: return max(values, default=9)"
    )
    results = grader.grade(folder, "total")
    assert losers(results) == {"sums.total"}
    assert look_at(results, "sums.total") == ""


def test_an_edit_that_ends_its_worker_changes_no_verdict(folder, grader):
    prepend(folder, "sums.total", "if len(values) < 0: __import__('os')._exit(3)\nreturn 7.25")
    with_search, without = (grader.grade(folder, hints=hints) for hints in ("line", "cause"))
    assert with_search["tests"] == without["tests"]
    assert with_search["output"] == without["output"]


def test_students_get_the_line_and_never_the_edit(folder, tmp_path):
    edit(folder, "sums.py", "value + fade * carried", "value + carried")
    for command in ("check", "grade"):
        path = tmp_path / f"{command}.json"
        done = tiny.rlgrade(command, folder, "--only", "fading_sums", "--json", path)
        for text in (done.stdout, json.dumps(json.loads(path.read_bytes()))):
            assert line_with(folder, "sums.py", "value + carried") in text
            assert "* fade" not in text and "fade *" not in text


@settings(max_examples=25)
@given(st.sampled_from(MUTANTS))
def test_a_repaired_file_passes_in_a_fresh_worker(grader, mutant):
    course = Settings(grader.assignment.manifest.points)
    harness = home_harness(grader.launcher, course)

    def checked(files):
        grading = Grading(harness, Submission(files), course)
        grading.run([mutant.name])
        return grading

    grading = checked(mutant.submission.files)
    if grading.failed() and (repair := repair_of(grading, mutant.name)):
        assert not checked(mutant.submission.files | {repair.path: repair.source.encode()}).failed()
        assert repair == repair_of(checked(mutant.submission.files), mutant.name)
