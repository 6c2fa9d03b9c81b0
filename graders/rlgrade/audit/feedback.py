"""Measuring what students are told of a mistake: the line, and the cause."""

import dataclasses
import time
from typing import NamedTuple

from rlgrade.audit.planted import Planted
from rlgrade.judge.runs import Harness
from rlgrade.result.grading import Grading
from rlgrade.result.lines import with_lines
from rlgrade.result.reporting import report_on
from rlgrade.result.results import Result
from rlgrade.spec.settings import Settings
from rlgrade.submission.places import place
from rlgrade.view.summary import summarise


class Told(NamedTuple):
    """What `check --only NAME` shows first of a mistake."""

    result: Result | None  # None if it is not caught.
    line: str  # "right", "other" or "none".
    seconds: float  # Of the search.


def told(harness: Harness, settings: Settings, mistake: Planted) -> Told:
    grading = Grading(harness, mistake.submission, dataclasses.replace(settings, hints="line"))
    grading.run([mistake.name])
    names = grading.failed()
    report = report_on(grading, names or [mistake.name])
    first = summarise(report).next
    if not first:
        return Told(None, "none", 0)
    start = time.monotonic()
    result = summarise(with_lines(report, grading, [first.name])).next or first
    seconds = time.monotonic() - start
    right = [place(grading.submission.files, mistake.path, number) for number in mistake.lines()]
    return Told(
        result, "right" if result.line in right else "other" if result.line else "none", seconds
    )
