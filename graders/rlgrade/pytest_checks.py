"""The visible checks as pytest tests, one each. A handout's test_assignment.py imports them."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from rlgrade import pytest_plugin
from rlgrade.cli.options import own_assignment
from rlgrade.common.text import printable
from rlgrade.probe.launch import Launcher
from rlgrade.result.grading import Grading
from rlgrade.result.home import home_harness, home_report
from rlgrade.result.lines import with_lines
from rlgrade.result.points import assigned_names
from rlgrade.result.results import Result
from rlgrade.result.selection import warm_up, with_given
from rlgrade.spec.check import Check
from rlgrade.spec.settings import load_settings
from rlgrade.submission.reading import read_submission

ASSIGNMENT = own_assignment(pytest_plugin.assignment_folder)
SETTINGS = load_settings(ASSIGNMENT)
NAMES = assigned_names(ASSIGNMENT, SETTINGS)
ASSIGNED = [check for check in ASSIGNMENT.outline.checks if check.name in NAMES]


class Note(UserWarning):
    """What `check` prints after "Note:"."""


@pytest.fixture(scope="module")
def verdict(request: pytest.FixtureRequest) -> Iterator[Callable[[Check], Result]]:
    """Give a function that judges a check, on the folder that the tests were collected in."""
    packaged = request.path.samefile(__file__)
    folder = Path(request.config.invocation_params.dir if packaged else request.path.parent)
    submission = with_given(read_submission(folder, ASSIGNMENT), ASSIGNMENT, SETTINGS)
    specs = (getattr(item, "callspec", None) for item in request.session.items)
    chosen = [spec.params["check"].name for spec in specs if spec and "check" in spec.params]
    with Launcher(ASSIGNMENT, at_home=True) as launcher:
        warm_up(launcher, submission, chosen)
        grading = Grading(home_harness(launcher, SETTINGS), submission, SETTINGS)
        noted: set[str] = set()

        def judge(check: Check) -> Result:
            grading.run([check.name])
            report = with_lines(home_report(grading, [check.name]), grading, [check.name])
            for note in report.notes:
                if note not in noted:
                    noted.add(note)
                    warnings.warn_explicit(printable(note), Note, "rlgrade", 0)
            return next(result for result in report.results if result.check == check.id)

        yield judge


@pytest.mark.parametrize("check", ASSIGNED, ids=[f"{c.name}-{c.topic}" for c in ASSIGNED])
def test_check(check: Check, verdict: Callable[[Check], Result]) -> None:
    result = verdict(check)
    if result.needs_work:
        extra = " (extra credit)" if result.is_extra else ""
        pytest.fail(f"{check.name}{extra}: {check.claim}\n\n{result.output}", pytrace=False)
    if not result.passed:
        pytest.skip(f"{check.name} is extra credit, and is not started.")
