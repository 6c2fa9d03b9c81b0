"""Causes and blame that are true of the code, on questions without a catalogue."""

import pytest

import tiny
from authoring import assignment, grade
from rlgrade.submission.uses import Uses
from support import append, edit, output_of

RIGHT = """
    def place(x, items):
        return sum(item < x for item in items)

    def largest(items, k):
        return sorted(items)[::-1][:k]

    def digits(n):
        return sum(map(int, str(n)))

    def is_once(x, items):
        return items.count(x) == 1

    def halve(x):
        return x / 2
"""
WRONG = """
    def place(x, items):
        return min(1, sum(item < x for item in items))

    def largest(items, k):
        return sorted(items)[::-1][: k + 1]

    def digits(n):
        return n * n + n

    def is_once(x, items):
        return items.count(x) <= 1

    def halve(x):
        return x / 2 if x < 5 else x
"""
CHECKS = """
    @part.value("place", "places")
    @part.value("is_once", "tells")
    def places(draw):
        yield from (dict(x=x, items=[1, 3, 5, 7]) for x in (-2, -1, 0, 1, 2, 4, 6, 8, 9))

    @part.value("largest", "picks")
    def lists(draw):
        yield from (dict(items=[4, 9, 2, 7, 5], k=k) for k in range(5))

    @part.value("digits", "adds")
    def numbers(draw):
        yield from (dict(n=n) for n in (0, 1, 7, 10, 42, 55, 123, 999, 1005, 98765))

    @part.value("halve", "halves")
    def amounts(draw):
        yield from (dict(x=x) for x in (1.0, 3.0, 7.0, 8.0, 11.0))
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return grade(assignment(tmp_path_factory.mktemp("causes"), RIGHT, CHECKS), WRONG)


@pytest.mark.parametrize(
    ("name", "untrue"),
    [
        ("place", "scaled"),  # Any one number that is 1 is "scaled to sum to 1".
        ("digits", "is not 0"),  # That holds for all code that fails whatever it can.
        ("is_once", "too high"),
        ("halve", "always"),
    ],
)
def test_no_cause_fits_only_by_accident(name, untrue, results):
    output = output_of(results, f"work.{name}")
    assert "Expected" in output and untrue not in output.partition("Likely cause")[2]


def test_a_relation_says_that_some_cases_pass(results):
    assert "wherever it is wrong, is 2 times the right one" in output_of(results, "work.halve")


def test_a_wrong_length_is_that_of_the_case_shown(results):
    assert "has too many entries" in output_of(results, "work.largest")


def test_a_syntax_error_is_named_by_its_line_and_not_by_the_file_s_first_name(tmp_path):
    folder = tiny.right_copy(tmp_path)
    edit(folder, "sums.py", "for reading in readings])", "for reading in readings]))")
    output = tiny.rlgrade("check", folder).stdout
    rows = {line.split()[1]: line for line in output.split("\n\n")[0].splitlines()}
    assert "sums.py, line 33 has a syntax error" in rows["sums.total"]
    assert rows["stats.mean"].endswith("fix sums.py, line 33 first")
    assert "fix sums.total" not in output


def test_a_definition_that_a_later_one_replaces_is_not_blamed(grader, tmp_path):
    folder = tiny.right_copy(tmp_path)
    edit(folder, "sums.py", "result += value", "result = value")
    append(folder, "stats.py", "print(mean([1]))\ndef mean(values):\n    return -np.mean(values)")
    output = output_of(grader.check(folder, "mean"), "stats.mean")
    assert "wrong sign" in output and "sums.total" not in output


@pytest.mark.parametrize(
    ("rest", "is_reached"),
    [
        ("def f(): return 1", False),
        ("def f(n): return f(n - 1)", False),
        ("x = f()\ndef f(): return 1", False),
        ("def h(): return f()\ndef f(): return h", False),
        ("old = f\ndef f(): return old()", True),
        ("def h(): return f()\nx = h()\ndef f(): return x", True),
        ("def f(old=f): return old()", True),
        ("class f(f): pass", True),
        ("if False:\n    def f(): return 1", True),
    ],
)
def test_an_earlier_definition_counts_only_if_something_was_made_of_it(rest, is_reached):
    uses = Uses({"a.py": f"def g(): pass\ndef f(): return g()\n{rest}".encode()})
    assert bool(uses.among("a.f", ["a.g"])) == is_reached
