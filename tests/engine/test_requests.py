"""A check's cases go to a worker in one request, and its files compiled. No verdict shows that."""

import dataclasses

import pytest

import tiny
from rlgrade.common.errors import AuthorError
from rlgrade.judge.runs import PartRunner, Usage
from rlgrade.probe.launch import Launcher
from rlgrade.result.home import home_harness
from rlgrade.spec.check import Code
from rlgrade.spec.failure import Failure
from rlgrade.spec.mount import mount
from rlgrade.spec.settings import Settings
from rlgrade.submission.reading import Submission

# `total` has five visible cases, with 0, 1, 2, 3 and 6 values.
TOTAL = """
import os, time
def total(values):
    print("got", len(values))
    {}
    return sum(values)
"""


@pytest.fixture(scope="module", params=["forked", "reused"])
def run_total(request):
    """Give a function that runs `total` with one more line, and returns each case's failure."""
    assignment = tiny.assignment()
    mount(str(assignment.manifest.folder), assignment.manifest.given_modules)
    (check,) = assignment.checks_of("sums.total")
    with Launcher(assignment, at_home=True) as launcher:
        launcher.fork = launcher.fork and request.param == "forked"
        harness = home_harness(launcher, Settings(assignment.manifest.points, call_seconds=1))

        def run_total(line, judge=None, files=None):
            submission = Submission({"sums.py": TOTAL.format(line).encode(), **(files or {})})
            judged = dataclasses.replace(check, judge=judge and Code.of(judge))
            with PartRunner(harness, submission, "sums", Usage()) as runner:
                return runner.run_check(judged, "visible", [], thorough=True, at_once=True).failures

        yield run_total


def kinds(failures):
    return [failure and failure.kind for failure in failures]


def test_each_failure_has_its_own_cases_prints(run_total):
    failures = run_total("if len(values) in (1, 3): return 1 / (len(values) - 1) + 99")
    assert kinds(failures) == [None, "raised", None, "value", None]
    assert [failures[1].printed, failures[3].printed] == ["got 1\n", "got 3\n"]


def test_each_case_is_run_once_and_in_order_also_after_an_exception(run_total):
    note = "total.seen = [*vars(total).get('seen', []), len(values)]; print(total.seen)"
    failures = run_total(f"{note}; assert len(values) not in (1, 6)")
    assert kinds(failures) == [None, "raised", None, None, "raised"]
    assert failures[-1].printed == "got 6\n[0, 1, 2, 3, 6]\n"


@pytest.mark.parametrize(("ending", "kind"), [("os._exit(3)", "crash"), ("time.sleep(99)", "hang")])
def test_a_crash_or_a_hang_is_put_down_to_its_own_case(ending, kind, run_total):
    failures = run_total(f"time.sleep(0.11); len(values) == 2 and {ending}")
    assert kinds(failures) == [None, None, kind]
    assert failures[-1].printed == "got 2\n"


def test_each_case_has_the_whole_time_limit(run_total):
    assert not any(run_total("time.sleep(0.35)"))


def asks_again(case, ask):
    values = case.args["values"]
    answers = [ask()[""], ask(values=[*values, 1.0])[""] - 1, ask()[""]]
    if answers != pytest.approx([sum(values)] * 3):
        raise AuthorError(f"These are another call's: {answers}")
    if len(values) == 2:
        ask(values=[0.0] * 9)
        raise Failure("value")


def test_a_judge_can_ask_again_and_its_failure_has_the_last_calls_prints(run_total):
    failures = run_total("", judge=asks_again)
    assert kinds(failures) == [None, None, "value", None, None]
    assert failures[2].printed == "got 9\n"


def test_a_helper_that_is_imported_by_a_computed_name_is_compiled_too(run_total):
    helper = {"tools.py": b"%time\ndef check(values):\n    assert len(values) < 6\n"}
    failures = run_total("__import__('to' + 'ols').check(values)", files=helper)
    assert kinds(failures) == [None, None, None, None, "raised"]
    assert failures[-1].last_line == ("tools.py", 3)
