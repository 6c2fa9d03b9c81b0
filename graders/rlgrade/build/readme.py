"""The handout's README: the author's text or a default one, fitted to the course's settings."""

import re

from packaging.requirements import Requirement

from rlgrade.build.files import rendered
from rlgrade.build.requirements import needs_torch
from rlgrade.common.text import listing
from rlgrade.result.experiments import has_experiments
from rlgrade.result.selection import given_parts
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of, short
from rlgrade.spec.settings import Settings

CHECKING_HEADING = re.compile(r"(?im)^#+ .*checking your work")
POINTS = re.compile(r"\([\d.]+ points?\)")


def course_readme(text: str | None, assignment: Assignment, settings: Settings) -> str:
    """Keep the assigned parts' sections, with their points, and say how to check one's work."""
    text = _default_readme(assignment) if text is None else text
    introduction, *sections = re.split(r"(?m)^(?=## )", text)
    sections = [_as_assigned(section, assignment, settings) for section in sections]
    if not CHECKING_HEADING.search(text):
        introduction = f"{introduction.rstrip()}\n\n{_checking(assignment, settings)}".lstrip()
    text = "".join([introduction, *sections]).rstrip() + "\n"
    if given := [f"`{name}`" for name in given_parts(assignment, settings)]:
        text += (
            f"\n## Given files\n\nYou get {listing(given)} complete, to import from. "
            "The grader uses its own copy of a given file.\n"
        )
    return text


def parts_named(heading: str, parts: list[str]) -> list[str]:
    return [part for part in parts if re.search(rf"\b{part}\.py\b", heading)]


def _default_readme(assignment: Assignment) -> str:
    parts = {
        part: listing(f"`{short(name)}`" for name in assignment.names if part_of(name) == part)
        for part in assignment.parts
    }
    return rendered("README.md", title=assignment.manifest.title, parts=parts)


def _as_assigned(section: str, assignment: Assignment, settings: Settings) -> str:
    """A section is about the parts whose files its heading names. It stays if one is assigned."""
    heading, newline, body = section.partition("\n")
    parts = parts_named(heading, assignment.parts)
    if not parts:
        return section
    if not any(part in settings.points for part in parts):
        return ""
    points = sum(settings.points.get(part, 0) for part in parts)
    worth = "(1 point)" if points == 1 else f"({points:g} points)"
    return POINTS.sub(worth, heading, count=1) + newline + body


def _checking(assignment: Assignment, settings: Settings) -> str:
    manifest = assignment.manifest
    libraries = [Requirement(line).name for line in manifest.requires]
    modules = [f"`{name}`" for name in [*manifest.given_modules, *libraries]]
    return rendered(
        "checking.md",
        needs_torch=needs_torch(manifest),
        first=next(check for check in assignment.outline.checks if check.part in settings.points),
        has_experiments=has_experiments(manifest),
        importable=listing(["each other", *modules, "the standard library", "your own helpers"]),
    )
