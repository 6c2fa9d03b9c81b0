"""What the audit measures. Each measure is a line of the report, and a list of misses."""

import dataclasses
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rlgrade.spec.check import parts_of
from rlgrade.checks import checks_of
from rlgrade.key.key import AS_IF, Key
from rlgrade.common.locations import REFERENCE
from rlgrade.author import cases as keygen
from rlgrade.audit import trial
from rlgrade.audit.mutants import equivalents, mutants
from rlgrade.audit.parallel import Tasks, in_parallel
from rlgrade.author.catalogue import StaleMistake, load_mistakes
from rlgrade.submission.reading import read_submission
from rlgrade.judge.runs import Harness

MUTANT_SECONDS = 0.5  # The reference's slowest call takes a twentieth of this.
Measure = tuple[str, list[str]]


def hidden_cases(seed: str, parts: list[str]) -> dict[Any, Any]:
    return {
        (part, "hidden"): {c.id: keygen.make_cases(c, seed) for c in checks_of(part)}
        for part in parts
    }


def keys_of(harness: Harness, names: list[str], seeds: list[str]) -> dict[str, Key]:
    """Return the visible key, under "", and the hidden key of each seed."""
    tasks: Tasks = [functools.partial(hidden_cases, seed, parts_of(names)) for seed in seeds]
    made = zip(seeds, in_parallel("Hidden keys", tasks), strict=True)
    return {"": harness.key} | {seed: harness.key.with_sections(each) for seed, each in made}


def audit_catalogue(harness: Harness, names: list[str], keys: dict[str, Key]) -> Iterator[Measure]:
    """Measure the catalogued mistakes."""
    entries, stale = [], []
    for mistake in (mistake for part in parts_of(names) for mistake in load_mistakes(part)):
        try:
            source = mistake.apply((REFERENCE / f"{mistake.part}.py").read_text("utf-8-sig"))
            entries += [(mistake.id, name, source) for name in mistake.names if name in names]
        except StaleMistake as error:
            stale.append(f"{mistake.id}: {error}")
    yield "Catalogue entries that no longer apply to the reference: " + str(len(stale)), stale

    found = in_parallel(
        "Diagnosis", [functools.partial(trial.diagnosed, harness, *entry) for entry in entries]
    )
    misses = [f"{each.id} is not caught" for each in found if not each.caught]
    yield _share("Catalogued mistakes caught by the visible cases", len(found), misses), misses
    misses = [
        f"{each.id} is named {each.named or 'as nothing'}"
        for each in found
        if each.named != each.id
    ]
    yield _share("  named as themselves", len(found), misses), misses
    tasks: Tasks = [
        functools.partial(trial.escapes, harness, keys, (name,), source) for _, name, source in entries
    ]
    escaped = in_parallel("Mistakes", tasks)
    misses = [
        f"{entry[0]} passes on {seeds}"
        for entry, seeds in zip(entries, escaped, strict=True)
        if seeds
    ]
    yield (
        _share(
            f"  caught by the hidden cases alone, on each of {len(keys) - 1} seeds",
            len(found),
            misses,
        ),
        misses,
    )
    silent = [each for each in found if not each.cause_without]
    yield _share("  given a cause when their own entry is taken out", len(found), silent), []
    others = [each for each in found if each.named_without and AS_IF not in each.named_without]
    yield f"  then named as another entry: {len(others)} of {len(found)}", []


def audit_mutants(harness: Harness, names: list[str], keys: dict[str, Key]) -> Iterator[Measure]:
    """Measure the automatic mutants."""
    hasty = dataclasses.replace(
        harness, limits=dataclasses.replace(harness.limits, call_seconds=MUTANT_SECONDS)
    )
    every = [
        mutant
        for part in parts_of(names)
        for mutant in mutants(part)
        if set(mutant.names) & set(names)
    ]
    tasks: Tasks = [functools.partial(trial.escapes, hasty, keys, m.names, m.source) for m in every]
    passing = {m.id: seeds for m, seeds in zip(every, in_parallel("Mutants", tasks), strict=True)}
    listed = equivalents()
    wrong = {id: seeds for id, seeds in passing.items() if id not in listed}
    misses = [f"{id} survives" for id, seeds in wrong.items() if seeds == [""]]
    yield _share("Mutants caught by the visible cases", len(wrong), misses), misses
    misses = [f"{id} passes on {seeds}" for id, seeds in wrong.items() if seeds and seeds != [""]]
    yield (
        _share(
            f"  and by the hidden cases alone, on each of {len(keys) - 1} seeds", len(wrong), misses
        ),
        misses,
    )
    misses = [
        f"{id} is listed as equivalent, but fails"
        for id in passing
        if id in listed and passing[id] != [""]
    ]
    yield (
        _share("Mutants listed as equivalent that pass", len(passing) - len(wrong), misses),
        misses,
    )


def audit_right(harness: Harness, names: list[str], seeds: list[str], folders: list[Path]) -> Measure:
    """Measure right code, with the misses."""
    parts = parts_of(names)
    solutions = {folder.name: read_submission(folder) for folder in folders}

    def on_seed(seed: str) -> list[str]:
        seeded = dataclasses.replace(
            harness, key=harness.key.with_sections(hidden_cases(seed, parts) if seed else {})
        )
        return [
            f"{label}, on {seed or 'the visible cases'}: {failure}"
            for label, solution in solutions.items()
            for part in parts
            for failure in trial.false_failures(
                seeded, solution, part, "hidden" if seed else "visible"
            )
        ]

    found = in_parallel(
        "Right solutions", [functools.partial(on_seed, seed) for seed in ["", *seeds]]
    )
    misses = [miss for each in found for miss in each]
    return (
        f"Checks failed by {len(solutions)} right solutions on {len(seeds)} hidden seeds: "
        f"{len(misses)}",
        misses,
    )


def _share(title: str, total: int, misses: list[Any]) -> str:
    return f"{title}: {total - len(misses)} of {total}"
