"""What a command works on: the submission with the given parts, and the chosen names."""

import dataclasses
import difflib
from collections.abc import Sequence

from rlgrade.common.errors import CommandError
from rlgrade.common.parallel import cores
from rlgrade.common.text import listing, suggestion
from rlgrade.probe.launch import Launcher
from rlgrade.result.points import assigned_names
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of, parts_of, short
from rlgrade.spec.settings import Settings
from rlgrade.submission import imports
from rlgrade.submission.reading import Submission

# Without a fork, this many parts with a large library are worth loading it on a second core.
MANY_LARGE_PARTS = 4


def given_parts(assignment: Assignment, settings: Settings) -> dict[str, bytes]:
    """Return the files of the parts that are not assigned, but that assigned ones need."""
    if len(settings.points) == len(assignment.parts):
        return {}
    files = assignment.reference_files
    # A handout lacks the assigned parts' solutions, but holds only what they need.
    is_handout = any(f"{part}.py" not in files for part in settings.points)
    needed = {module for part in settings.points for module in imports.imported(files, part)}
    return {
        f"{part}.py": files[f"{part}.py"]
        for part in assignment.parts
        if part not in settings.points and f"{part}.py" in files and (is_handout or part in needed)
    }


def with_given(submission: Submission, assignment: Assignment, settings: Settings) -> Submission:
    """Put the grader's own copy of each given part in place of the student's."""
    return dataclasses.replace(
        submission, files=submission.files | given_parts(assignment, settings)
    )


def warm_up(launcher: Launcher, submission: Submission, names: list[str]) -> None:
    """Start the fork servers that these names will need, before the slower imports."""
    if parts := [part for part in parts_of(names) if part not in submission.problems]:
        needs = [imports.libraries_for(launcher.assignment, submission.files, [p]) for p in parts]
        libraries = frozenset().union(*needs)
        launcher.prepare(libraries)
        if sum(map(bool, needs)) >= MANY_LARGE_PARTS and cores() > 1:
            launcher.prepare(libraries - {imports.OPTIMIZERS}, side_by_side=2)
        launcher.prepare()


def choose(only: Sequence[str], assignment: Assignment, settings: Settings) -> list[str]:
    """List the assigned names that `--only` asks for, or all of them."""
    assigned = assigned_names(assignment, settings)
    meanings: dict[str, list[str]] = {}
    for name in assignment.names:
        for spelling in {part_of(name), f"{part_of(name)}.py", name, short(name)}:
            meanings.setdefault(spelling, []).append(name)
    for word in only:
        if word not in meanings:
            raise CommandError(
                f"There is no part or name {word!r}. {_offer(word, meanings, settings)}"
            )
        if not set(meanings[word]) & set(assigned):
            raise CommandError(f"{word} is not assigned in this course.")
    return [name for name in assigned if not only or any(name in meanings[word] for word in only)]


def _offer(word: str, meanings: dict[str, list[str]], settings: Settings) -> str:
    for near in difflib.get_close_matches(word, meanings, n=1):
        in_full = [name for name in meanings[near] if short(name) == near] or [near]
        return f"Did you mean {listing(in_full, last='or')}?"
    return suggestion(word, settings.points)
