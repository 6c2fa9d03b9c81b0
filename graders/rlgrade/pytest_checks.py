"""The visible checks as pytest tests, one each."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from rlgrade.spec.check import Check
from rlgrade.checks import CHECKS
from rlgrade.result.grading import Grading
from rlgrade.result.reporting import report_on
from rlgrade.result.results import Result
from rlgrade.probe.launch import Launcher
from rlgrade.result.selection import warm_up, with_given
from rlgrade.spec.settings import load_settings
from rlgrade.cli.check import home_harness
from rlgrade.submission.reading import read_submission
from rlgrade.common.text import printable

SETTINGS = load_settings()
ASSIGNED = [check for check in CHECKS if check.part in SETTINGS.points]


class Note(UserWarning):
    """What `check` prints after "Note:"."""


@pytest.fixture(scope="module")
def verdict(request: pytest.FixtureRequest) -> Iterator[Callable[[Check], Result]]:
    """Give a function that judges a check, on the folder that the tests were collected in."""
    packaged = request.path.samefile(__file__)
    folder = Path(request.config.invocation_params.dir if packaged else request.path.parent)
    submission = with_given(read_submission(folder), SETTINGS)
    specs = (getattr(item, "callspec", None) for item in request.session.items)
    chosen = [spec.params["check"].part for spec in specs if spec and "check" in spec.params]
    with Launcher() as launcher:
        warm_up(launcher, submission, SETTINGS, chosen)
        grading = Grading(home_harness(launcher, SETTINGS), submission, SETTINGS)
        noted: set[str] = set()

        def judge(check: Check) -> Result:
            grading.run([check.name])
            report = report_on(grading, [check.name])
            for note in report.notes:
                if note not in noted:
                    noted.add(note)
                    warnings.warn_explicit(printable(note), Note, "rlgrade", 0)
            return next(result for result in report.results if result.check == check.id)

        yield judge


@pytest.mark.parametrize("check", ASSIGNED, ids=[f"{c.name}-{c.topic}" for c in ASSIGNED])
def test_check(check: Check, verdict: Callable[[Check], Result]) -> None:
    result = verdict(check)
    if not result.passed:
        pytest.fail(f"{check.name}: {check.claim}\n\n{result.output}", pytrace=False)
