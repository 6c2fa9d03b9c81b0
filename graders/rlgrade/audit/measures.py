"""What the audit measures: known mistakes, mutants and right solutions."""

import dataclasses
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rlgrade.audit import trying
from rlgrade.audit.equivalents import advice_on
from rlgrade.audit.keys import VISIBLE, Keys, hidden_sections, section_of
from rlgrade.audit.mutants import mutants
from rlgrade.audit.tasks import run_tasks
from rlgrade.audit.trying import Variant
from rlgrade.author.catalogue import StaleMistake, load_mistakes
from rlgrade.author.recipes import reference_source
from rlgrade.common.text import listing, printable
from rlgrade.judge.runs import CheckRun, Harness
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of, parts_of
from rlgrade.submission.reading import read_submission

MAX_DETAIL = 300  # Characters, of why a right solution failed.


class Measure(NamedTuple):
    """A line of the report, with what is amiss and what to do about it."""

    line: str
    misses: Sequence[str] = ()
    advice: str = ""


def audit_catalogue(harness: Harness, names: list[str], keys: Keys) -> Iterator[Measure]:
    """See that each catalogued mistake is caught, and is named as itself."""
    mistakes, stale = _catalogued(harness.assignment, names)
    if not (mistakes or stale):
        yield Measure("Catalogued mistakes: none. They are optional, and go in mistakes/PART.toml.")
        return
    yield Measure(f"Catalogue entries that no longer apply to the reference: {len(stale)}", stale)

    total = len(mistakes)
    found = run_tasks("Diagnosis", [partial(trying.diagnosed, harness, each) for each in mistakes])
    uncaught = [f"{each.id} is not caught" for each in found if not each.is_caught]
    yield _share("Catalogued mistakes caught by the visible cases", total, uncaught)
    misnamed = [each for each in found if each.named != each.id]
    misses = [f"{each.id} is named {each.named or 'as nothing'}" for each in misnamed]
    yield _share("  named as themselves", total, misses)

    passing = _passing_seeds("Mistakes", harness, keys, mistakes)
    yield _caught_by_hidden("  caught", keys, passing)
    caused = sum(each.still_has_cause for each in found)
    yield Measure(f"  given a cause when their own entry is taken out: {caused} of {total}")
    confused = sum(each.is_taken_for_another for each in found)
    yield Measure(f"  then named as another entry: {confused} of {total}")


def audit_mutants(
    harness: Harness, names: list[str], keys: Keys, equivalents: set[str]
) -> Iterator[Measure]:
    """See that each mutant is caught, unless it is listed as equivalent: that one must pass."""
    chosen: list[Variant] = []
    seconds: dict[str, float] = {}
    for part in parts_of(names):
        chosen += [m for m in mutants(harness.assignment, part) if set(m.names) & set(names)]
        seconds |= trying.time_limits(harness, part)
    passing = _passing_seeds("Mutants", harness, keys, chosen, seconds)

    wrong = [(id, seeds) for id, seeds in passing if id not in equivalents]
    survivors = [id for id, seeds in wrong if VISIBLE in seeds]
    misses = [f"{id} survives" for id in survivors]
    advice = advice_on(survivors) if survivors else ""
    yield _share("Mutants caught by the visible cases", len(wrong), misses, advice)
    yield _caught_by_hidden("  and", keys, wrong)

    listed = [(id, seeds) for id, seeds in passing if id in equivalents]
    failing = [id for id, seeds in listed if VISIBLE not in seeds]
    misses = [f"{id} is listed as equivalent, but fails" for id in failing]
    yield _share("Mutants listed as equivalent that pass", len(listed), misses)


def audit_right(
    harness: Harness, names: list[str], seeds: list[str], folders: list[Path]
) -> Measure:
    """See that the right solutions in these folders fail no check."""
    assignment, parts = harness.assignment, parts_of(names)
    solutions = [(folder.name, read_submission(folder, assignment)) for folder in folders]

    def failures_on(seed: str) -> list[str]:
        hidden = {} if seed == VISIBLE else hidden_sections(assignment.manifest, parts, seed)
        seeded = dataclasses.replace(harness, key=harness.key.with_sections(hidden))
        failures = []
        for label, solution in solutions:
            for part in parts:
                own = [name for name in names if part_of(name) == part]
                for run in trying.failed_checks(seeded, solution, own, section_of(seed)):
                    failures.append(f"{label}, on {seed or 'the visible cases'}: {_why(run)}")
        return failures

    found = run_tasks("Right solutions", [partial(failures_on, seed) for seed in [VISIBLE, *seeds]])
    misses = [miss for each in found for miss in each]
    title = f"Checks failed by {len(solutions)} right solutions on {len(seeds)} hidden seeds"
    return Measure(f"{title}: {len(misses)}", misses)


def _catalogued(assignment: Assignment, names: list[str]) -> tuple[list[Variant], list[str]]:
    """Make each mistake once for each of its names. Also say which cannot be made, and why."""
    made, stale = [], []
    for part in parts_of(names):
        right = reference_source(assignment.manifest, part)
        for mistake in load_mistakes(assignment.manifest, part):
            try:
                wrong = mistake.apply(right)
            except StaleMistake as error:
                stale.append(f"{mistake.id}: {error}")
                continue
            if ungraded := [name for name in mistake.names if name not in assignment.names]:
                stale.append(
                    f"{mistake.id}: no check grades {listing(ungraded)}. Give the entry"
                    " names = [...], with the graded names that it makes wrong."
                )
            made += [Variant(mistake.id, (name,), wrong) for name in mistake.names if name in names]
    return made, stale


def _passing_seeds(
    label: str,
    harness: Harness,
    keys: Keys,
    variants: list[Variant],
    seconds: dict[str, float] | None = None,
) -> list[tuple[str, list[str]]]:
    """Pair each variant's id with the seeds on which it passes."""
    tasks = [partial(trying.passing_seeds, harness, keys, each, seconds) for each in variants]
    return list(zip([each.id for each in variants], run_tasks(label, tasks), strict=True))


def _caught_by_hidden(opening: str, keys: Keys, passing: list[tuple[str, list[str]]]) -> Measure:
    """Count among the code that the visible cases catch. The rest has been reported already."""
    tried = [(id, seeds) for id, seeds in passing if VISIBLE not in seeds]
    misses = [f"{id} passes on {listing(seeds)}" for id, seeds in tried if seeds]
    title = f"{opening} by the hidden cases alone, on each of {len(keys) - 1} seeds"
    return _share(title, len(tried), misses)


def _share(title: str, total: int, misses: list[str], advice: str = "") -> Measure:
    return Measure(f"{title}: {total - len(misses)} of {total}", misses, advice)


def _why(run: CheckRun) -> str:
    failure = run.failure
    assert failure
    detail = f"{failure.message} {failure.error}".strip()
    if not detail:
        got, expected = (
            each.get(failure.label, each) if isinstance(each, dict) else each
            for each in (failure.got, failure.expected)
        )
        detail = f"{failure.label or 'the answer'} is {got!r:.100}, not {expected!r:.100}"
    return f"{run.check.id}: {printable(detail[:MAX_DETAIL])}"
