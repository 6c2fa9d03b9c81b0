"""Fitting the stubs to a course that skips some names."""

import dataclasses
import importlib.util
from collections.abc import Iterable

from rlgrade.author.stubs import Cut, cut_solutions, names_set_by
from rlgrade.result.points import assigned_names
from rlgrade.result.selection import given_parts
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of, short
from rlgrade.spec.settings import Settings
from rlgrade.submission.uses import Uses


def without_skipped(assignment: Assignment, settings: Settings) -> Assignment:
    """Return the assignment as the course hands it out, and so as submissions must be read."""
    outline = assignment.outline
    if list(outline.skipped) == settings.skip:
        return assignment
    full = outline.stubs | outline.full_stubs
    solved = _solved(assignment, settings, full)
    stubs = full | _stubs(assignment, settings, solved)
    outline = dataclasses.replace(
        outline,
        stubs=stubs,
        skipped=tuple(settings.skip),
        solved=tuple(sorted(solved)),
        full_stubs={part: stub for part, stub in full.items() if stub != stubs[part]},
    )
    return Assignment(assignment.manifest, outline)


def cut_for_course(
    assignment: Assignment, part: str, skip: Iterable[str], solved: Iterable[str]
) -> Cut:
    def in_part(names: Iterable[str]) -> set[str]:
        return {short(name) for name in names if part_of(name) == part}

    source = importlib.util.decode_source(assignment.reference_files[f"{part}.py"])
    graded = in_part(assignment.names)
    return cut_solutions(source, f"reference/{part}.py", graded, in_part(skip), in_part(solved))


def _stubs(assignment: Assignment, settings: Settings, solved: set[str]) -> dict[str, str]:
    return {
        part: cut_for_course(assignment, part, settings.skip, solved).stub
        for part in settings.points
    }


def _solved(assignment: Assignment, settings: Settings, full: dict[str, str]) -> set[str]:
    """Find the skipped names that students cannot do without, and the helpers of those."""
    reference = Uses(assignment.reference_files)
    given = given_parts(assignment, settings)
    assigned = assigned_names(assignment, settings)
    # What the full stubs lack is for students to write.
    for_students = _lacking(reference, full, given).union(assigned) - set(settings.skip)
    solved = {needed for name in assigned for needed in reference.among(name, settings.skip)}
    # A solution that is handed out may mention more.
    while more := (
        _lacking(reference, _stubs(assignment, settings, solved), given) - for_students - solved
    ):
        solved |= more
    return solved


def _lacking(reference: Uses, stubs: dict[str, str], given: dict[str, bytes]) -> set[str]:
    """Find what these files mention or import, but was cut out of the stubs."""
    uses = Uses({f"{part}.py": stub.encode() for part, stub in stubs.items()} | given)
    mentioned = set().union(*uses.mentioned.values(), *uses.edges.values())
    cut_out = {
        (part, name) for part in stubs for name in _names(reference, part) - _names(uses, part)
    }
    return {".".join(node) for node in mentioned & cut_out}


def _names(uses: Uses, module: str) -> set[str]:
    return set().union(*map(names_set_by, uses.statements[module]))
