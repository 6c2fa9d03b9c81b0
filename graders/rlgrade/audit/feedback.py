"""Measuring what students are told of a mistake: the line, and the cause."""

import ast
import dataclasses
import statistics
import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from rlgrade.audit.measures import Measure
from rlgrade.audit.mutants import mutants
from rlgrade.audit.planted import FOLDER, Planted
from rlgrade.audit.tasks import run_tasks
from rlgrade.common.text import printable
from rlgrade.judge.runs import Harness
from rlgrade.result.grading import Grading
from rlgrade.result.lines import with_lines
from rlgrade.result.reporting import report_on
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of, parts_of
from rlgrade.spec.settings import Settings
from rlgrade.submission.places import place
from rlgrade.submission.reading import Submission
from rlgrade.view.summary import summarise

MUTANT = "mutant"
TITLES = {
    "one place": "Planted mistakes in one place",
    "beginner": "Planted slips of beginners",
    MUTANT: "Sampled mutants of the reference",
}
HANG_SECONDS = 2  # Many mistakes loop for ever.


class Told(NamedTuple):
    """What `check` shows in full of a mistake that it catches."""

    mistake: Planted
    cause: str
    line: str
    seconds: float  # Of the search.

    @property
    def has_the_right_line(self) -> bool:
        files, path = self.mistake.submission.files, self.mistake.path
        return self.line in [place(files, path, number) for number in self.mistake.lines()]

    @property
    def has_another_line(self) -> bool:
        return bool(self.line) and not self.has_the_right_line

    @property
    def label(self) -> str:
        """A label holds only as long as the cause is the one that was judged."""
        if not self.cause:
            return "vague"
        return self.mistake.label if self.cause == self.mistake.said else ""


def sampled_mutants(assignment: Assignment, names: list[str], count: int) -> list[Planted]:
    """Take mutants at even steps, as mistakes that any assignment has."""
    found = []
    for part in parts_of(names):
        path, files = f"{part}.py", assignment.reference_files
        right = Submission(files | {path: ast.unparse(ast.parse(files[path])).encode()})
        found += [
            Planted(MUTANT, each.names[0], each.id, right, path, each.source.encode())
            for each in mutants(assignment, part)
            if each.names[0] in names
        ]
    return found[:: len(found) // count + 1]


def without_catalogue(harness: Harness, names: list[str]) -> Harness:
    hints = {name: [hint for hint in harness.key.hints(name) if hint.is_as_if] for name in names}
    sections = {(part_of(name), "hints"): hints for name in names}
    return dataclasses.replace(harness, key=harness.key.with_sections(sections))  # type: ignore[arg-type]


def tell(harness: Harness, settings: Settings, mistakes: list[Planted]) -> list[Told]:
    """Check each mistake as its student would. Leave out those that pass."""
    seconds = min(HANG_SECONDS, harness.limits.call_seconds)
    limits = dataclasses.replace(harness.limits, call_seconds=seconds)
    harness = dataclasses.replace(harness, limits=limits)
    settings = dataclasses.replace(settings, hints="line")
    found = run_tasks("Feedback", [partial(_shown, harness, settings, each) for each in mistakes])
    return [Told(each, *shown) for each, shown in zip(mistakes, found, strict=True) if shown]


def _shown(harness: Harness, settings: Settings, mistake: Planted) -> tuple[str, str, float] | None:
    grading = Grading(harness, mistake.submission, settings)
    grading.run([mistake.name])
    if not grading.failed():
        return None
    report = report_on(grading, grading.failed())
    start = time.monotonic()
    if unplaced := summarise(report).unplaced:
        report = with_lines(report, grading, unplaced)
    seconds = time.monotonic() - start
    first = summarise(report).next
    assert first
    return first.cause, first.line, seconds


def audit_feedback(told: list[Told]) -> Iterator[Measure]:
    """Count the lines and the causes. None of this is a miss, since no points hang on it."""
    for kind, title in TITLES.items():
        group = [each for each in told if each.mistake.kind == kind]
        if not group:
            if kind != MUTANT:
                yield Measure(f"{title}: none. They are optional, and go in {FOLDER}/.")
            continue
        named = [each for each in group if each.line]
        yield Measure(f"{title}: {len(group)}")
        yield _share("the right line", [each.has_the_right_line for each in group])
        yield _share("another line, where one is named", [each.has_another_line for each in named])
        yield _share("a cause or a line", [bool(each.cause or each.line) for each in group])
        if any(each.mistake.label for each in group):
            yield from _labelled(group)
    if times := [each.seconds for each in told]:
        median, most = statistics.median(times), max(times)
        yield Measure(
            f"The search for a line took {median:.2f} s as a rule, and {most:.2f} s at most"
        )


def _labelled(group: list[Told]) -> Iterator[Measure]:
    misleading = [each.label == "misleading" or each.has_another_line for each in group]
    helpful = [
        (each.label == "true" or each.has_the_right_line) and not is_misleading
        for each, is_misleading in zip(group, misleading, strict=True)
    ]
    yield _share("a true and specific cause, or the right line", helpful)
    yield _share("a misleading cause, or another line", misleading)
    yield _share("a cause that has no label yet", [not each.label for each in group])


def listed(told: list[Told]) -> Iterator[str]:
    """Word each planted mistake that has no label, for a reader to judge."""
    for each in told:
        if each.mistake.kind != MUTANT and not each.label:
            yield printable(f"{each.mistake.name}: {each.mistake.what}\n    said: {each.cause}")


def _share(title: str, facts: list[bool]) -> Measure:
    percent = f" ({sum(facts) / len(facts):.0%})" if facts else ""
    return Measure(f"  {title}: {sum(facts)} of {len(facts)}{percent}")
