"""A submission's grade: its report, what that came from, and how regrades have moved its score."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from rlgrade.classroom.adjustments.adjustment import Adjustment
from rlgrade.result.results import Report, Result

SCALE = ("points", "name_points", "skip", "extra")  # Keys of `Settings.public`.


@dataclass(frozen=True)
class Inputs:
    """All that a report depends on. While these stay the same, it need not be made again."""

    submission: str  # A digest of the files.
    grader: str  # A digest that covers the secret seed, which must not be stored.
    settings: dict[str, Any]  # As in `Settings.public`.
    unread: str = ""  # A digest of what was passed over in the submission, if anything was.

    @property
    def points(self) -> dict[str, float]:
        return self.settings["points"]

    @property
    def scale(self) -> dict[str, Any]:
        """The settings that say which checks count, and what each is worth."""
        return {key: value for key, value in self.settings.items() if key in SCALE}

    def with_scoring_of(self, other: "Inputs") -> "Inputs":
        """Return these with the other's points and visibility, on which no verdict depends.

        Its `hints` come along too, unless they are the default: only running code finds a line.
        """
        scoring = (*SCALE, "visibility", *other.settings.keys() & {"hints"})
        settings = {key: value for key, value in self.settings.items() if key not in scoring}
        settings |= {key: value for key, value in other.settings.items() if key in scoring}
        return replace(self, settings=settings)


@dataclass(frozen=True)
class Move:
    """One change of a score."""

    when: str
    before: float
    after: float
    why: str
    checks: tuple[str, ...]  # A line for each check whose score changed.
    # The members of a new group may have had different scores. None stands for all of them.
    who: tuple[str, ...] | None = None

    def concerns(self, label: str) -> bool:
        return self.who is None or label in self.who


@dataclass(frozen=True)
class Grade:
    report: Report
    inputs: Inputs
    moves: tuple[Move, ...]  # Oldest first.
    moved: int  # How many of them the latest grading made.
    adjustments: tuple[Adjustment, ...] = ()  # A copy, for whoever reads the results file.


def new_grade(report: Report, inputs: Inputs, earlier: list[tuple[Grade, list[str]]]) -> Grade:
    """Follow on from the `earlier` grades, each with the students who had it, unless all did."""
    past, latest = [], []
    for old, who in earlier:
        past += [_only_for(who, move) for move in old.moves]
        if old.report.score != report.score:
            move = Move(
                when=now(),
                before=old.report.score,
                after=report.score,
                why="; ".join(_reasons(old.inputs, inputs)),
                checks=tuple(_moved_checks(old.report, report)),
            )
            latest.append(_only_for(who, move))
    return Grade(report, inputs, (*past, *latest), len(latest))


def now() -> str:
    return datetime.now().astimezone().isoformat(" ", "seconds")


def _only_for(who: list[str], move: Move) -> Move:
    return replace(move, who=tuple(filter(move.concerns, who))) if who else move


def _reasons(old: Inputs, new: Inputs) -> Iterator[str]:
    if (old.submission, old.unread) != (new.submission, new.unread):
        yield "the submission changed"
    if old.grader != new.grader:
        yield "the checks, the reference or the secret seed changed"
    if old.scale != new.scale:
        yield "the parts or their points changed"
    for key, value in new.settings.items():
        if key not in SCALE and old.settings.get(key) != value:
            yield f"{key} changed"


def _moved_checks(old: Report, new: Report) -> Iterator[str]:
    old_results = {result.check: result for result in old.results}
    new_results = {result.check: result for result in new.results}
    for check in old_results | new_results:
        before, after = old_results.get(check), new_results.get(check)
        if _score(before) != _score(after):
            yield f"{check}: {_verdict(before)} → {_verdict(after)}"


def _score(result: Result | None) -> float:
    return result.score if result else 0


def _verdict(result: Result | None) -> str:
    return f"{result.status} ({round(result.score, 2):g})" if result else "no check"
