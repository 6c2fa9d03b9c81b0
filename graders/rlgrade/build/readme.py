"""The handout's README: the author's text or a default one, fitted to the course's settings."""

import re

from packaging.requirements import Requirement

from rlgrade.build.files import rendered
from rlgrade.build.requirements import needs_torch
from rlgrade.common.text import listing
from rlgrade.result.experiments import has_experiments
from rlgrade.result.points import assigned_names, points_of
from rlgrade.result.selection import given_parts
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of, parts_of, short
from rlgrade.spec.settings import Settings

CHECKING_HEADING = re.compile(r"(?im)^#+ .*checking your work")
POINTS = re.compile(r"\([\d.]+ points?\)")


def course_readme(text: str | None, assignment: Assignment, settings: Settings) -> str:
    """Keep the assigned parts' sections, with their points, and say how to check one's work."""
    remarks = _remarks(assignment, settings, is_authored=text is not None)
    text = _default_readme(assignment, settings) if text is None else text
    introduction, *sections = re.split(r"(?m)^(?=## )", text)
    sections = [_as_assigned(section, assignment, settings) for section in sections]
    for part, remark in remarks.items():
        _add_remark(sections, part, remark)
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


def _default_readme(assignment: Assignment, settings: Settings) -> str:
    assigned = assigned_names(assignment, settings)
    parts = {part: _in_prose(assigned, part) for part in settings.points}
    return rendered("README.md", title=assignment.manifest.title, parts=parts)


def _as_assigned(section: str, assignment: Assignment, settings: Settings) -> str:
    """A section is about the parts whose files its heading names. It stays if one is assigned."""
    heading, newline, body = section.partition("\n")
    parts = parts_named(heading, assignment.parts)
    if not parts:
        return section
    if not any(part in settings.points for part in parts):
        return ""
    names = [name for name in assigned_names(assignment, settings) if part_of(name) in parts]
    extra = [name for name in names if name in settings.extra]
    points = points_of([name for name in names if name not in extra], assignment, settings)
    worth = "1 point" if points == 1 else f"{points:g} points"
    if extra:
        worth += f", and {points_of(extra, assignment, settings):g} of extra credit"
    return POINTS.sub(f"({worth})", heading, count=1) + newline + body


def _remarks(assignment: Assignment, settings: Settings, is_authored: bool) -> dict[str, str]:
    """Say of each part which names need not be written. An author's text may ask for them."""
    solved = assignment.outline.solved
    kinds = {
        "Extra credit": settings.extra,
        "Given with the solution, for no points": [n for n in settings.skip if n in solved],
        "Not assigned": [n for n in settings.skip if n not in solved and is_authored],
    }
    return {
        part: " ".join(
            f"**{kind}:** {_in_prose(names, part)}."
            for kind, names in kinds.items()
            if part in parts_of(names)
        )
        for part in parts_of(name for names in kinds.values() for name in names)
    }


def _add_remark(sections: list[str], part: str, remark: str) -> None:
    """Put a remark under the first heading that names its part, or else under a new one."""
    for place, section in enumerate(sections):
        heading, _, body = section.partition("\n")
        if parts_named(heading, [part]):
            sections[place] = f"{heading}\n\n{remark}\n\n" + body.lstrip("\n")
            return
    sections.append(f"\n## {part}.py\n\n{remark}\n")


def _in_prose(names: list[str], part: str) -> str:
    return listing(f"`{short(name)}`" for name in names if part_of(name) == part)


def _checking(assignment: Assignment, settings: Settings) -> str:
    manifest = assignment.manifest
    libraries = [Requirement(line).name for line in manifest.requires]
    modules = [f"`{name}`" for name in [*manifest.given_modules, *libraries]]
    return rendered(
        "checking.md",
        needs_torch=needs_torch(manifest),
        first=assignment.checks_of(assigned_names(assignment, settings)[0])[0],
        has_experiments=has_experiments(manifest),
        importable=listing(["each other", *modules, "the standard library", "your own helpers"]),
    )
