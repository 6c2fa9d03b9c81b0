"""Trying one piece of wrong or right code on the checks."""

import contextlib
import dataclasses
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rlgrade.audit.keys import VISIBLE, Keys, section_of
from rlgrade.judge.runs import CheckRun, Harness, PartRunner, Usage
from rlgrade.key.key import Section
from rlgrade.probe.client import Allowance
from rlgrade.result.diagnosis import diagnose
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import Check, part_of
from rlgrade.spec.failure import Failure
from rlgrade.submission.reading import Submission

# Many mutants loop for ever, so they get less time than students do. But one that is right and
# merely slower must not pass for caught: it may take this many times the reference's time.
SLOWER = 10
LEAST_SECONDS = 0.5


@dataclass(frozen=True)
class Variant:
    """The reference, with the source of one part changed."""

    id: str
    names: tuple[str, ...]  # Those of that part that the change can make wrong.
    source: str

    @property
    def part(self) -> str:
        return part_of(self.names[0])

    def submission(self, assignment: Assignment) -> Submission:
        return Submission(assignment.reference_files | {f"{self.part}.py": self.source.encode()})


@dataclass(frozen=True)
class Diagnosed:
    """What the visible cases made of a catalogued mistake, in one name."""

    id: str
    is_caught: bool
    named: str  # The id that it was given.
    # These two are of a diagnosis from which its own entry is taken out.
    still_has_cause: bool
    is_taken_for_another: bool


def diagnosed(harness: Harness, mistake: Variant) -> Diagnosed:
    (name,), part = mistake.names, mistake.part
    with PartRunner(harness, mistake.submission(harness.assignment), part, Usage()) as runner:
        runs = runner.run([name], hidden=False)[name]
    _, named = diagnose(runs, harness.key)
    others = [hint for hint in harness.key.hints(name) if hint.id != mistake.id]
    cause, other = diagnose(runs, harness.key.with_sections({(part, "hints"): {name: others}}))
    return Diagnosed(
        id=mistake.id,
        is_caught=not all(run.passed for run in runs),
        named=named,
        still_has_cause=bool(cause),
        is_taken_for_another=any(hint.id == other and not hint.is_as_if for hint in others),
    )


def passing_seeds(
    harness: Harness, keys: Keys, variant: Variant, seconds: Mapping[str, float] | None = None
) -> list[str]:
    """List the seeds whose cases, by themselves, do not catch this code.

    If the visible cases do not, no others are tried. `seconds` has a time limit for each check.
    """
    assignment, passing = harness.assignment, []
    checks = [check for name in variant.names for check in assignment.checks_of(name)]
    with PartRunner(harness, variant.submission(assignment), variant.part, Usage()) as runner:

        def passes(check: Check, seed: str) -> bool:
            limit = seconds[check.id] if seconds else harness.limits.call_seconds
            limits = dataclasses.replace(harness.limits, call_seconds=limit)
            runner.harness = dataclasses.replace(harness, key=keys[seed], limits=limits)
            return _run(runner, check, section_of(seed)).passed

        for seed in keys:
            if all(passes(check, seed) for check in checks):
                passing.append(seed)
                if seed == VISIBLE:
                    break
    return passing


def time_limits(harness: Harness, part: str) -> dict[str, float]:
    """Time the reference, and return the seconds that a mutant gets in each check of a part."""
    assignment, longest, limits = harness.assignment, harness.limits.call_seconds, {}
    with PartRunner(harness, Submission(assignment.reference_files), part, Usage()) as runner:
        # Starting a worker is no part of a call's time.
        with contextlib.suppress(Failure):
            runner.supervisor.request("load", part, allowance=Allowance(longest))
        for check in assignment.checks_of(part):
            slowest = 0.0
            for case in harness.key.cases(check):
                start = time.monotonic()
                with contextlib.suppress(Failure):  # The measure of right solutions reports it.
                    runner.ask(check, case, "visible")
                slowest = max(slowest, time.monotonic() - start)
            limits[check.id] = min(max(LEAST_SECONDS, SLOWER * slowest), longest)
    return limits


def failed_checks(
    harness: Harness, submission: Submission, names: Sequence[str], section: Section
) -> list[CheckRun]:
    """Run these names of one part, and list the first check that each one fails."""
    failed = []
    with PartRunner(harness, submission, part_of(names[0]), Usage()) as runner:
        for name in names:
            for check in harness.assignment.checks_of(name):
                run = _run(runner, check, section)
                if not run.passed:
                    failed.append(run)
                    break
    return failed


def _run(runner: PartRunner, check: Check, section: Section) -> CheckRun:
    return runner.run_check(check, section, earlier=[], thorough=False)
