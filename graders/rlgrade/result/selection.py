"""What a command works on: the submission with the given files, and the chosen names."""

import dataclasses
import difflib
from collections.abc import Sequence

from rlgrade.submission import imports
from rlgrade.spec.check import part_of, short
from rlgrade.common.errors import CommandError
from rlgrade.common.locations import PARTS, REFERENCE
from rlgrade.probe.launch import Launcher
from rlgrade.spec.settings import Settings, suggestion
from rlgrade.submission.reading import Submission


def reference_files() -> dict[str, bytes]:
    """Read the solutions that this copy of the grader has. A handout has only the given ones."""
    paths = (REFERENCE / f"{part}.py" for part in PARTS)
    return {path.name: path.read_bytes() for path in paths if path.exists()}


def given_files(settings: Settings) -> dict[str, bytes]:
    """Return the parts that are not assigned, but that assigned ones need."""
    files = reference_files()
    needed = {module for part in settings.points for module in imports.imported(files, part)}
    # A handout cannot see what the missing solutions import, but it holds only what they need.
    complete = len(files) == len(PARTS)
    return {
        name: source
        for name, source in files.items()
        if name[:-3] not in settings.points and (name[:-3] in needed or not complete)
    }


def with_given(submission: Submission, settings: Settings) -> Submission:
    """Put the grader's own copy of each given file in place of the student's."""
    if len(settings.points) == len(PARTS):
        return submission
    return dataclasses.replace(submission, files=submission.files | given_files(settings))


def warm_up(
    launcher: Launcher, submission: Submission, settings: Settings, only: Sequence[str]
) -> None:
    """Start the fork servers that these names will need, before the slower imports."""
    chosen = [
        part for part in settings.points if not only or any(part_of(word) == part for word in only)
    ]
    parts = [part for part in chosen if part not in submission.problems]
    if parts:
        launcher.prepare(imports.library(submission.files, parts))
        launcher.prepare("numpy")


def choose(only: Sequence[str], settings: Settings) -> list[str]:
    """List the assigned names that `--only` asks for, or all of them."""
    from rlgrade.checks import NAMES

    meanings: dict[str, list[str]] = {}
    for name in NAMES:
        for spelling in (part_of(name), f"{part_of(name)}.py", name, short(name)):
            meanings.setdefault(spelling, []).append(name)
    for word in only:
        if word not in meanings:
            nearest = difflib.get_close_matches(word, meanings, n=1)
            whole = [meanings[near][0] if near in map(short, NAMES) else near for near in nearest]
            offer = f"Did you mean {whole[0]}?" if whole else suggestion(word, settings.points)
            raise CommandError(f"There is no part or name {word!r}. {offer}")
        if part_of(meanings[word][0]) not in settings.points:
            raise CommandError(f"{word} is not assigned in this course.")
    wanted = {name for word in only for name in meanings[word]} or NAMES
    return [name for name in NAMES if name in wanted and part_of(name) in settings.points]
