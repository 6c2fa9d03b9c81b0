"""What a report says of the names that nobody has to write: extra credit, and skipped ones."""

import ast
from collections.abc import Iterator

from rlgrade.common.text import listing
from rlgrade.result.grading import Grading
from rlgrade.spec.check import part_of, short
from rlgrade.submission.effects import defined
from rlgrade.submission.source import has_syntax_error, parse
from rlgrade.submission.stubs import stubs_of


def is_untried_extra(grading: Grading, name: str) -> bool:
    """Say whether a name is extra credit that was left as a stub, or left out."""
    if name not in grading.settings.extra:
        return False
    part = part_of(name)
    source = grading.submission.files.get(f"{part}.py", b"")
    return not (
        short(name) in stubs_of(grading.assignment).written_in(part, source)
        or has_syntax_error(source)
        or len(grading.unearned(name)) < len(grading.runs[name])
    )


def skipped_notes(grading: Grading, names: list[str]) -> Iterator[str]:
    """Point to each skipped name that may be behind a failure. `check` has no cases for it."""
    failed = [name for name in names if grading.unearned(name)]
    for skipped in grading.settings.skip:
        callers = [name for name in failed if grading.uses.among(name, [skipped])]
        if not callers:
            continue
        opening = f"{skipped} is not assigned, but is used by {listing(callers)}."
        if skipped not in grading.assignment.outline.solved:
            yield f"{opening} It is not checked here, so the mistake may be in it."
        elif not _is_as_handed_out(grading, skipped):
            yield f"{opening} The latest handout has its solution. Put that in place of yours."


def _is_as_handed_out(grading: Grading, name: str) -> bool:
    def last_definition(source: bytes) -> list[str]:
        return [ast.dump(each) for each in parse(source) if short(name) in defined(each)][-1:]

    part = part_of(name)
    own, stub = (
        grading.submission.files.get(f"{part}.py", b""),
        grading.assignment.outline.stubs[part],
    )
    return last_definition(own) == last_definition(stub.encode())
