"""A results file's tests, as data and as text. What a whole class repeats is worked out once."""

import json
from dataclasses import replace
from functools import lru_cache
from typing import Any

from rlgrade.result.results import Report, Result
from rlgrade.view.gradescope import own_fields, results_json

Json = dict[str, Any]


def stored_json(report: Report, visibility: str) -> Json:
    """Return what `results_json` does, with less work."""
    tests = [_test(result, number) for number, result in enumerate(report.results, 1)]
    frame = results_json(replace(report, results=[]), visibility)
    return frame | {"tests": tests, "score": report.score}


def stored_text(stored: Json, report: Report) -> str:
    """Write what `stored_json` gave for a report, with whatever has been added beside its tests."""
    texts = {key: _indented(value, 1) for key, value in stored.items() if key != "tests"}
    tests = ",\n".join(_text(result, number) for number, result in enumerate(report.results, 1))
    lines = [f' "tests": [\n{tests}\n ]', *(f' "{key}": {texts[key].lstrip()}' for key in texts)]
    return "{\n" + ",\n".join(lines) + "\n}"


@lru_cache(4096)
def _test(result: Result, number: int) -> Json:
    bare = Result(result.check, result.name, result.claim, result.points, result.status)
    return _bare_test(bare) | {"number": str(number)} | own_fields(result)


@lru_cache(4096)
def _bare_test(result: Result) -> Json:
    return results_json(Report([result]))["tests"][0]


@lru_cache(4096)
def _text(result: Result, number: int) -> str:
    return _indented(_test(result, number), 2)


def _indented(value: Any, depth: int) -> str:
    return " " * depth + json.dumps(value, indent=1).replace("\n", "\n" + " " * depth)
