"""One slip in a student's own helper costs only the dearest of the names that use it."""

import pytest

import tiny
from notebooks import notebook, saved_in
from regraded import Regraded
from rlgrade.key.opening import open_key
from support import append, edit, losers, output_of, prepend

USERS = {"sums.fading_sums", "stats.variance_gradient"}  # Worth 10 each.
HELPER = """
def scaled(value, factor):
    return value * factor
"""


def with_helper(folder, body="value + factor"):
    """Have two names of two files multiply through one helper."""
    (folder / "tools.py").write_text(HELPER.replace("value * factor", body))
    for file in ("sums.py", "stats.py"):
        append(folder, file, "from tools import scaled")
    edit(folder, "sums.py", "fade * carried", "scaled(carried, fade)")
    edit(
        folder, "stats.py", "2 * (values - np.mean(values))", "scaled(values - np.mean(values), 2)"
    )
    return folder


@pytest.fixture
def folder(tmp_path):
    return with_helper(tiny.right_copy(tmp_path))


@pytest.mark.parametrize("hints", ["line", "cause", "none"])
@pytest.mark.parametrize("payer", sorted(USERS))
def test_only_the_dearest_name_pays_whatever_the_hints(folder, grader, payer, hints):
    results = grader.grade(folder, name_points={payer: 20}, hints=hints)
    assert losers(results) == {payer}
    (spared,) = USERS - {payer}
    assert "`tools.scaled`. It is charged once, to this name" in output_of(results, payer)
    assert "`tools.scaled`, whose mistake is charged once" in output_of(results, spared)
    assert ("Look at: tools.py, line 3" in output_of(results, payer)) == (hints == "line")


def test_a_name_with_a_mistake_of_its_own_pays_for_that_too(folder, grader):
    edit(folder, "stats.py", "2) / len(values)", "2)")
    assert losers(grader.grade(folder)) == USERS


def test_a_name_that_the_repair_leaves_wrong_on_hidden_cases_pays(folder, grader):
    (check,) = tiny.assignment().checks_of("stats.variance_gradient")
    known = [case.args["values"].tolist() for case in open_key(tiny.assignment()).cases(check)]
    prepend(folder, "stats.variance_gradient", f"if list(values) not in {known}: return values")
    assert losers(grader.grade(folder)) == USERS


def test_an_edit_that_would_break_a_passing_name_excuses_nothing(tmp_path, grader):
    folder = with_helper(tiny.right_copy(tmp_path))
    edit(folder, "sums.py", "result += value", "result = scaled(result, value)")
    assert losers(grader.grade(folder)) == USERS


def test_a_stub_of_a_helper_is_no_slip(tmp_path, grader):
    folder = with_helper(tiny.right_copy(tmp_path))
    (folder / "tools.py").write_text("def scaled(value, factor):\n    raise NotImplementedError\n")
    assert losers(grader.grade(folder)) == USERS


def test_the_slip_costs_once_beside_a_mistake_in_a_graded_name(folder, grader):
    edit(folder, "stats.py", "values - np.mean(values)", "values - mean(list(values))")
    edit(folder, "sums.py", "result = 0.0", "result = 1.0")
    results = grader.grade(folder, name_points={"sums.fading_sums": 20})
    assert losers(results) == {"sums.total", "sums.fading_sums"}


def test_a_helper_in_a_notebook_costs_once_too(folder, tmp_path, grader):
    cells = [(folder / file).read_text() for file in ("tools.py", "sums.py", "stats.py", "dice.py")]
    for line in ("from tools import scaled", "from sums import total"):
        cells = [cell.replace(line, "") for cell in cells]
    (tmp_path / "other").mkdir()
    path = saved_in(tmp_path / "other", notebook(*cells))
    results = grader.grade(path, name_points={"sums.fading_sums": 20})
    assert losers(results) == {"sums.fading_sums"}
    assert "The mistake is in `scaled`." in output_of(results, "sums.fading_sums")
    assert "Look at: cell 1, line 3" in output_of(results, "sums.fading_sums")


def test_new_points_move_the_charge_and_run_code_only_then(tmp_path):
    course = Regraded(tmp_path, tiny.TINY)
    with_helper(course.hand_in("ann", tiny.REFERENCE))
    course.points = {"sums": 60, "stats": 40, "dice": 30}
    course.run()
    assert course.statuses("ann") == {
        "sums.fading_sums": "failed",
        "stats.variance_gradient": "lent",
    }
    course.points["dice"] = 5
    assert course.regrade() == {}
    course.points["sums"] = 3
    assert course.regrade() != {}
    assert course.statuses("ann") == {
        "sums.fading_sums": "lent",
        "stats.variance_gradient": "failed",
    }
