"""Trying wrong and right code against the visible key, and against the keys of many seeds."""

import dataclasses
from dataclasses import dataclass

from rlgrade.spec.check import part_of
from rlgrade.checks import NAMES, checks_of
from rlgrade.result.diagnosis import diagnose
from rlgrade.key.key import Key, Section
from rlgrade.result.selection import reference_files
from rlgrade.submission.reading import Submission
from rlgrade.judge.runs import PartRunner, Harness, CheckRun, Usage


@dataclass(frozen=True)
class Diagnosed:
    """What the visible cases made of a catalogued mistake, in one name."""

    id: str
    caught: bool
    named: str  # The id that it was given.
    cause_without: str  # The cause and the id that it is given if its own entry is taken out.
    named_without: str


def with_source(part: str, source: str) -> Submission:
    """Return the reference with one file replaced."""
    return Submission(reference_files() | {f"{part}.py": source.encode()})


def diagnosed(harness: Harness, id: str, name: str, source: str) -> Diagnosed:
    part = part_of(name)
    with PartRunner(harness, with_source(part, source), part, Usage()) as bench:
        trials = bench.run([name], hidden=False)[name]
    caught = not all(trial.passed for trial in trials)
    others = {name: [hint for hint in harness.key.hints(name) if hint.id != id]}
    without = diagnose(trials, harness.key.with_sections({(part, "hints"): others}))
    return Diagnosed(id, caught, diagnose(trials, harness.key)[1], *without)


def escapes(harness: Harness, keys: dict[str, Key], names: tuple[str, ...], source: str) -> list[str]:
    """List the keys whose cases, by themselves, do not catch this code. "" is the visible one."""
    part, missed = part_of(names[0]), []
    with PartRunner(harness, with_source(part, source), part, Usage()) as bench:
        for seed, key in keys.items():
            bench.harness = dataclasses.replace(harness, key=key)
            if not any(
                _first_failure(bench, name, "hidden" if seed else "visible") for name in names
            ):
                missed.append(seed)
                if not seed:  # Equivalent, or a fault to mend. Hidden cases would add nothing.
                    break
    return missed


def false_failures(harness: Harness, submission: Submission, part: str, section: Section) -> list[str]:
    """List the checks of a part that a right solution fails."""
    with PartRunner(harness, submission, part, Usage()) as bench:
        failures = (_first_failure(bench, name, section) for name in NAMES if part_of(name) == part)
        return [f"{trial.check.id}: {trial.miss!r:.300}" for trial in failures if trial]


def _first_failure(bench: PartRunner, name: str, section: Section) -> CheckRun | None:
    trials = (bench.trial(check, section, [], thorough=False) for check in checks_of(name))
    return next((trial for trial in trials if not trial.passed), None)
