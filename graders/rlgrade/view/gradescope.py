"""A Report as Gradescope's results.json, through gradescope-utils."""

import io
import json
import unittest
from typing import Any

from gradescope_utils.autograder_utils import decorators
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

from rlgrade.result.results import Report, Result

EXTRA_MARK = " (extra credit)"  # Ends the name of such a test.


def results_json(report: Report, visibility: str = "visible") -> dict[str, Any]:
    """Return the contents of results.json: one test for each check."""
    tests = [_test(number, result) for number, result in enumerate(report.results, 1)]
    tests += [_leader(column, value) for column, value in report.leaderboard.items()]

    def complete(data: dict[str, Any]) -> None:
        # The default format of the top output renders HTML, and notes quote file names.
        data.update(output="\n".join(report.notes), output_format="text")
        data.update(score=report.score, execution_time=round(report.seconds, 2))
        for test, result in zip(data["tests"], report.results, strict=True):
            test.update(own_fields(result))

    stream = io.StringIO()
    runner = JSONTestRunner(
        stream,
        buffer=False,
        visibility=visibility,
        stdout_visibility="hidden",
        post_processor=complete,
    )
    runner.run(unittest.TestSuite(tests))
    return json.loads(stream.getvalue())


def own_fields(result: Result) -> dict[str, Any]:
    """Return what a test has beyond what gradescope-utils gives it."""
    keys = ("check", "status", "cause", "mistake", "answers", "blamed")
    facts = {key: getattr(result, key) for key in keys}
    if result.line:
        facts["line"] = result.line
    fields = {"output": result.output, "output_format": "text", "name_format": "text"}
    if not result.is_extra:
        return fields | {"extra_data": facts}
    return fields | {
        "name": f"{result.name}: {result.claim}{EXTRA_MARK}",
        "max_score": 0,  # To Gradescope, extra credit is a score above the maximum.
        "extra_data": facts | {"extra_points": result.points},
    }


def _test(number: int, result: Result) -> unittest.TestCase:
    @decorators.weight(result.points)  # type: ignore[untyped-decorator]
    def replay(case: unittest.TestCase) -> None:
        case.assertTrue(result.passed)

    replay.__doc__ = f"{result.name}: {result.claim}"
    return _case(decorators.tags(result.name)(decorators.number(number)(replay)))


def _leader(column: str, value: float) -> unittest.TestCase:
    def post(_case: unittest.TestCase, set_leaderboard_value: Any) -> None:
        set_leaderboard_value(round(value, 4))

    return _case(decorators.leaderboard(column, "asc")(post))


def _case(method: Any) -> unittest.TestCase:
    return type("Verdict", (unittest.TestCase,), {"runTest": method})()
