"""One mistake costs points once, and borrowed code earns nothing for the borrower's own."""

import pytest

import tiny
from in_process import InProcess
from rlgrade.submission.uses import Uses
from support import append, edit, losers, output_of, prepend


@pytest.fixture
def folder(tmp_path):
    return tiny.right_copy(tmp_path)


def test_broken_names_cost_only_themselves(folder, grader):
    edit(folder, "sums.py", "return result", "return 1.01 * result")
    edit(folder, "stats.py", "total(values) / len(values)", "total(values) / (len(values) + 1)")
    assert losers(grader.grade(folder)) == {"sums.total", "stats.mean"}


def test_the_report_says_which_name_was_at_fault(folder, grader):
    edit(folder, "sums.py", "result += value", "result = value")
    results = grader.grade(folder, "stats.variance")
    assert not losers(results)
    assert "`sums.total`, which fails" in results["tests"][0]["output"]
    at_home = grader.check(folder, "stats.variance")
    assert at_home["score"] == 0
    assert "`sums.total`, which fails. Fix that first." in at_home["tests"][0]["output"]


def test_a_name_with_a_mistake_of_its_own_stays_failed(folder, grader):
    prepend(folder, "sums.total", "return 0.0")
    edit(folder, "sums.py", "reading.value * reading.weight", "reading.value")
    results = grader.grade(folder, "sums")
    assert losers(results) == {"sums.total", "sums.weighted_total"}
    assert "expect a mistake here too" in output_of(results, "sums.weighted_total")


def test_two_stubs_cannot_vouch_for_each_other(folder, grader):
    prepend(folder, "sums.total", "return fading_sums(np.array([0, *values]), 1.0)[-1]")
    code = """
        faded = [[v * fade ** (t - k) for k, v in enumerate(values[: t + 1])] for t in range(7)]
        return [total(terms) for terms in faded[: len(values)]]
    """
    prepend(folder, "sums.fading_sums", code)
    assert losers(grader.grade(folder, "sums")) == {"sums.total", "sums.fading_sums"}


def test_a_name_cannot_borrow_itself_through_lent_code(folder, grader):
    prepend(folder, "stats.mean", "raise NotImplementedError")
    code = "from stats import mean\nreturn mean(values) * len(values) if len(values) else 0"
    prepend(folder, "sums.total", code)
    assert losers(grader.grade(folder, "total", "mean")) == {"sums.total", "stats.mean"}


def test_lent_code_holds_nothing_but_itself_and_its_run_shows_nothing(folder, grader):
    prepend(folder, "sums.total", "raise NotImplementedError")
    code = """
        total([])
        import _lent_sums
        print(open(_lent_sums.__file__).read())
        return _lent_sums.weighted_total(readings)
    """
    prepend(folder, "sums.weighted_total", code)
    results = grader.grade(folder, "sums")
    assert losers(results) == {"sums.total", "sums.weighted_total"}
    assert "result += value" not in str(results)


def test_a_helper_in_a_file_that_does_not_import_still_serves_others(folder, grader):
    append(folder, "sums.py", "SIZE = 1\ndef same(x):\n    return x * SIZE\ndef broken(:")
    edit(folder, "stats.py", "import total", "import total, same")
    edit(folder, "stats.py", "total(values) /", "same(total(values)) /")
    assert not losers(grader.grade(folder, "stats"))


@pytest.mark.parametrize(
    ("code", "also"),
    [
        # A default that has taken hold of the wrong function.
        ("def weighted_total(rs, f=total): return f([v * w for v, w in rs])", set()),
        # The student's own names and defaults.
        (
            "def total(xs=()): return 0\n"
            "def weighted_total(rs): return total() + total(xs=[v * w for v, w in rs])",
            set(),
        ),
        # A call that is wrong whatever is called.
        (
            "def weighted_total(rs): return total([v * w for v, w in rs], 0)",
            {"sums.weighted_total"},
        ),
    ],
)
def test_lent_code_meets_its_callers_as_they_are(code, also, folder, grader):
    prepend(folder, "sums.total", "return 0.0")
    append(folder, "sums.py", code)
    assert losers(grader.grade(folder, "sums")) == {"sums.total"} | also


def test_a_stub_that_another_file_calls_on_import_costs_only_itself(folder, grader):
    prepend(folder, "sums.total", "raise NotImplementedError")
    append(folder, "stats.py", "print(total([1, 2]))")
    assert not losers(grader.grade(folder, "stats"))


@pytest.mark.parametrize("script", ["", "print('a script')"])
def test_a_second_try_does_not_make_up_for_what_is_kept_between_calls(script, folder, grader):
    append(folder, "sums.py", f"CALLED = []\n{script}")
    prepend(folder, "sums.total", "CALLED[:] = [len(values) == 0 or any(CALLED)]")
    prepend(folder, "sums.weighted_total", "if any(CALLED): return 0.0")
    assert losers(grader.grade(folder, "sums")) == {"sums.weighted_total"}


def test_a_second_try_that_the_deadline_cuts_short_is_reported(folder, grader):
    prepend(folder, "sums.total", "raise NotImplementedError")
    prepend(folder, "stats.mean", "total([]); import time; time.sleep(100)")
    results = grader.grade(folder, "mean", deadline_seconds=1)
    assert "not tried on the reference's code: stats.mean" in results["flags"]
    assert "deadline. Not run in full: stats.mean" in results["output"]


def test_right_code_in_a_broken_file_is_kept_for_its_callers(folder, grader):
    source = (folder / "sums.py").read_text("utf-8")
    source = source.replace("total(values: list[float])", "total(values: Later)")
    source = source.replace("in values:", "in getattr(values, 'values', lambda: values)():")
    (folder / "sums.py").write_text(f"from __future__ import annotations\n{source}def oops(:")
    # The reference's `total` would add up the keys.
    edit(folder, "stats.py", "total(values) /", "total(dict(enumerate(values))) /")
    assert not losers(grader.grade(folder, "mean"))


def test_how_much_a_run_on_lent_code_prints_is_not_reported(folder, grader):
    prepend(folder, "sums.total", "raise NotImplementedError")
    prepend(folder, "stats.mean", "total([]); print('x' * 10**7)")
    results = grader.grade(folder, "mean")
    assert not losers(results) and not results["output"]


def test_a_helper_that_no_one_edit_repairs_costs_the_names_that_use_it(folder, grader):
    append(folder, "sums.py", "def _tidy(values):\n    del values\n    return [7.5]")
    for name in ("sums.total", "sums.fading_sums"):
        prepend(folder, name, "values = _tidy(values)")
    assert losers(grader.grade(folder, "sums")) == {"sums.total", "sums.fading_sums"}


def test_right_code_does_not_pay_for_an_error_within_the_tolerance(folder, grader):
    edit(folder, "sums.py", "return result", "return result + 5e-5")
    prepend(
        folder, "sums.weighted_total", "return sum(v * w + 50 * total([]) for v, w in readings)"
    )
    at_home = grader.check(folder, "sums")
    assert losers(at_home) == {"sums.weighted_total"}
    cause = "Likely cause: `sums.total` is within the tolerance but not exact"
    assert cause in output_of(at_home, "sums.weighted_total")
    results = grader.grade(folder, "sums")
    assert not losers(results)
    assert "`sums.total`, which passes" in output_of(results, "sums.weighted_total")


def test_a_small_error_of_its_own_is_not_laid_on_an_exact_callee(folder, grader):
    edit(folder, "stats.py", "return total(values)", "return 1.001 * total(values)")
    for results in (grader.check(folder, "mean"), grader.grade(folder, "mean")):
        assert results["score"] == 0 and "sums.total" not in str(results)


def test_a_caller_does_not_pay_for_the_container_that_a_right_name_answers_in(folder, grader):
    edit(folder, "sums.py", "return sums", "return sums.tolist()")
    code = "from sums import fading_sums\nreturn (fading_sums(values, 1.0) / len(values))[-1]"
    prepend(folder, "stats.mean", code)
    assert losers(grader.check(folder, "mean"))
    assert not losers(grader.grade(folder, "mean", "fading_sums"))


PICKING = """
def pick(values: np.ndarray, places: np.ndarray, *more, **options):
    picked = values[places]
    return picked, picked.sum() + sum(more), len(picked), options.get("scale", 1)
"""
PICKING_CHECK = """
import numpy as np

@part.value("pick", "picks")
def picks(draw):
    yield dict(values=draw.values(3), places=np.array([2, 0]))
"""


@pytest.fixture(scope="module")
def intricate(tmp_path_factory):
    """A grader whose reference has `import sums`, private helpers and a keyword-only argument."""
    assignment = tiny.own_assignment(tmp_path_factory.mktemp("intricate"))
    reference = assignment / "reference"
    (reference / "dividing.py").write_text("def share(amount, count): return amount / count")
    edit(reference, "stats.py", "from sums import total", "import dividing\nimport sums")
    edit(reference, "stats.py", "total(values) / len(values)", "_mean(values)")
    helper = "def _mean(values): return dividing.share(sums.total(values), len(values))"
    append(reference, "stats.py", helper)
    edit(reference, "sums.py", "values: np.ndarray, fade", "values: np.ndarray, *, fade")
    append(reference, "dice.py", PICKING)
    append(assignment, "checks/dice.py", PICKING_CHECK)
    with InProcess(assignment) as opened:
        yield opened


def test_lent_code_uses_the_references_own_parts_and_helpers(intricate, folder):
    prepend(folder, "sums.total", "return 0.0")
    prepend(folder, "stats.mean", "raise NotImplementedError")
    append(folder, "stats.py", "def _mean(values): return 7.0")
    (folder / "dividing.py").write_text("def share(amount, count): return 7.0")
    assert losers(intricate.grade(folder, "stats")) == {"stats.mean"}


@pytest.mark.parametrize(
    ("parameters", "arguments"),
    [
        ("values, *, fade", "values, fade=1.0"),
        ("values, *, fade=1.0", "values"),
        ("values, fade", "values, fade=1.0"),
        ("values, fade", "values, 1.0"),
        ("xs, *, fade", "xs=values, fade=1.0"),
    ],
)
def test_a_name_with_a_keyword_only_argument_can_be_lent(parameters, arguments, intricate, folder):
    append(folder, "sums.py", f"def fading_sums({parameters}): raise NotImplementedError")
    code = f"import sums\nreturn sums.fading_sums({arguments})[-1] / len(values)"
    prepend(folder, "stats.mean", code)
    assert losers(intricate.grade(folder, "mean", "fading_sums")) == {"sums.fading_sums"}


def test_a_lent_name_gets_indices_and_all_its_arguments_and_gives_all_its_answer(intricate, folder):
    append(folder, "dice.py", "def pick(values, places, *more, **options): return 0")
    code = """
        from dice import pick
        _, twelve_more, count, two = pick(values, range(len(values)), 5, 7, scale=2)
        return (twelve_more - 12) / count * two / 2
    """
    prepend(folder, "stats.mean", code)
    assert losers(intricate.grade(folder, "mean", "pick")) == {"dice.pick"}


@pytest.mark.parametrize(
    ("source", "used"),
    [
        ("from a import f\ndef g(): return f()", True),
        ("from a import f as h\ndef g(): return h()", True),
        ("import a as b\ndef g(): return b.f()", True),
        ("from a import *\ndef g(): return f()", True),
        ("def g():\n    from a import f\n    return f()", True),
        ("from a import f\nh = f\nclass g:\n    def m(self): return h()", True),
        ("from a import f\ndef g(): return f() + sum(f for f in [1])", True),
        ("from a import f\ndef g(f): return f", False),
        ("from a import f\ndef g():\n    f = 1\n    return f", False),
        ("from a import f\ndef g(x): return x.f", False),
    ],
)
def test_reliance_is_read_from_the_source(source, used):
    uses = Uses({"a.py": b"def f(): pass", "b.py": source.encode()})
    assert uses.among("b.g", ["a.f"]) == ["a.f"] * used
