"""What a student is shown of a crash, of the `return` that ran, and of a stub."""

import pytest

import tiny
from authoring import assignment, grade
from notebooks import notebook
from rlgrade.result.home import home_harness
from rlgrade.spec.settings import Settings
from support import edit, output_of, prepend


def output(grader, tmp_path, total):
    """Check a submission whose sums.py is only this."""
    folder = tiny.right_copy(tmp_path)
    (folder / "sums.py").write_text(total)
    return output_of(grader.check(folder, "sums.total"), "sums.total")


def test_a_crash_shows_its_variables_and_the_name_that_was_meant(grader, tmp_path):
    text = output(grader, tmp_path, "def total(values):\n    start = 7\n    return start + valeus")
    assert "is not defined. Did you mean: 'values'?\nOn that line:\n  | start = 7\n" in text


def test_the_return_that_ran_is_named(grader, tmp_path):
    code = "def total(values):\n    if not values:\n        return 0\n    return total(values[1:])"
    text = output(grader, tmp_path, code)
    assert "`total` returned here:\n  | sums.py, line 4\n  |     return total(values[1:])" in text


def test_a_notebooks_return_is_named_by_its_cell_in_a_reused_process(tmp_path, monkeypatch):
    monkeypatch.setenv("RLGRADE_FORK", "0")
    code = "def total(values):\n    if not values:\n        return 0\n    return 77"
    (tmp_path / "work.ipynb").write_bytes(notebook("import math", code))
    done = tiny.rlgrade("check", tmp_path / "work.ipynb", "--only", "sums.total")
    assert "cell 2, line 4\n" in done.stdout.partition("`total` returned here:")[2]


def test_nothing_is_shown_of_a_crash_on_a_hidden_case(grader, tmp_path):
    checks = grader.assignment.checks_of("sums.total")
    key = home_harness(grader.launcher, Settings({})).key
    visible = [case.args["values"] for check in checks for case in key.cases(check)]
    folder = tiny.right_copy(tmp_path)
    prepend(
        folder, "sums.total", f"if values not in {visible}:\n    marker = 4321\n    marker(values)"
    )
    text = output_of(grader.grade(folder, "sums.total"), "sums.total")
    assert "fails a hidden one" in text and "4321" not in text


def test_an_only_return_is_not_named(grader, tmp_path):
    assert "returned here" not in output(grader, tmp_path, "def total(values):\n    return 77")


def test_running_off_the_end_is_told(grader, tmp_path):
    code = "def total(values):\n    for value in values:\n        return value"
    assert "none of its `return`s ran" in output(grader, tmp_path, code)


def test_a_return_that_gives_none_is_not_taken_for_the_end(grader, tmp_path):
    code = "def total(values):\n    if values:\n        return 1\n    return [].sort()"
    text = output(grader, tmp_path, code)
    assert "returned here:\n  | sums.py, line 4" in text and "missing" not in text


@pytest.mark.parametrize("body", ["pass", "..."])
def test_an_empty_body_is_told(grader, tmp_path, body):
    text = output(grader, tmp_path, f"def total(values):\n    'Add.'\n    {body}")
    assert "`total` has an empty body" in text


def test_a_raise_above_finished_code_is_a_failure_with_its_line(grader, tmp_path):
    code = "def total(values):\n    raise NotImplementedError\n    return sum(values)"
    text = output(grader, tmp_path, code)
    assert "sums.py, line 2" in text and "Not started" not in text


def test_a_librarys_not_implemented_error_is_a_crash(grader, tmp_path):
    code = "import numbers\ndef total(values):\n    return numbers.Real.__float__(values)"
    text = output(grader, tmp_path, code)
    assert "sums.py, line 3" in text and "Not started" not in text and "cause" not in text


def test_the_one_method_that_is_a_stub_is_named(tmp_path):
    folder = tiny.right_copy(tmp_path)
    edit(
        folder,
        "stats.py",
        "self.values.append(value)\n        return mean(self.values)",
        "raise NotImplementedError",
    )
    assert "Next: write RunningMean.add," in tiny.rlgrade("check", folder).stdout


RIGHT = """
    def halve(x):
        return x / 2

    def ends(items):
        return items[0], items[-1]

    class Box:
        def __init__(self, items):
            self.items = items

        def size(self):
            return len(self.items)

    def scaled(x):
        factor = 2
        # BEGIN SOLUTION
        x = x * factor
        # END SOLUTION
        return x
"""
WRONG = """
    def halve(x):
        return [x / 2]

    def ends(items):
        return items

    class Box:
        def __init__(self, items):
            self.items = items

        def size(self):
            return self.items

    def scaled(x):
        factor = 2
        raise NotImplementedError
        return x
"""
PROBES = """
    from rlgrade import number

    def halved(halve, x):
        return number(halve(x))

    def span(ends, items):
        found = ends(items)
        first, last = found
        return last - first

    def size(box, items):
        return number(box(items).size())
"""
CHECKS = """
    @part.value("halve", "halves", probe=halved)
    @part.value("scaled", "scales")
    def numbers(draw):
        yield dict(x=3)

    @part.value("ends", "finds the ends", probe=span)
    @part.value("Box", "counts", probe=size)
    def lists(draw):
        yield dict(items=[1, 2, 4])
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return grade(assignment(tmp_path_factory.mktemp("forms"), RIGHT, CHECKS, PROBES), WRONG)


def test_a_wrong_type_names_the_function(results):
    assert "Expected a number from `halve`, but got [1.5]." in output_of(results, "work.halve")


def test_a_wrong_type_names_the_method_though_the_probe_does_not(results):
    assert "`Box.size` returned here:\n  | work.py, line 13" in output_of(results, "work.Box")


def test_a_probes_exception_is_traced_to_what_was_returned(results):
    assert "what `ends` had returned, which is [1, 2, 4]" in output_of(results, "work.ends")


def test_a_stub_with_given_lines_is_not_started(results):
    assert output_of(results, "work.scaled") == "Not started."
