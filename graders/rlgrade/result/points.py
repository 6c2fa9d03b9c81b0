"""Which names count in a course, and what each check is worth."""

from collections.abc import Collection, Mapping

from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import Check, part_of
from rlgrade.spec.settings import Settings


def assigned_names(assignment: Assignment, settings: Settings) -> list[str]:
    """List the names that earn points, extra credit included, in the assignment's order."""
    return [
        name
        for name in assignment.names
        if part_of(name) in settings.points and name not in settings.skip
    ]


def points_by_check(assignment: Assignment, settings: Settings) -> dict[str, float]:
    """Give the points of each check of the assigned names.

    A part's points are first shared among all of its checks. So a name that is skipped, or that
    has points of its own, changes nothing for the others.
    """
    points: dict[str, float] = {}
    for part_or_name, total in [*settings.points.items(), *settings.name_points.items()]:
        points |= _shares(total, assignment.checks_of(part_or_name))
    assigned = assigned_names(assignment, settings)
    return {c.id: points[c.id] for c in assignment.outline.checks if c.name in assigned}


def points_of(names: list[str], assignment: Assignment, settings: Settings) -> float:
    """Add up what these assigned names are worth."""
    points = points_by_check(assignment, settings)
    return round(sum(points[check.id] for name in names for check in assignment.checks_of(name)), 2)


def total_points(assignment: Assignment, settings: Settings) -> float:
    """Return what a score is out of. Extra credit is no part of that."""
    required = [name for name in assigned_names(assignment, settings) if name not in settings.extra]
    return points_of(required, assignment, settings)


def dearest(
    mended: Mapping[str, Collection[str]], points: dict[str, float], extra: Collection[str]
) -> str:
    """Choose the name that pays for a shared mistake, given the checks that it costs each one.

    Extra credit pays only if it costs no other name anything.
    """
    required = [name for name in mended if mended[name] and name not in extra]
    return max(required or mended, key=lambda name: round(sum(points[c] for c in mended[name]), 2))


def _shares(total: float, checks: list[Check]) -> dict[str, float]:
    """Share points among checks by weight, in hundredths that add up exactly."""
    points = {}
    whole, so_far, given = sum(check.weight for check in checks), 0.0, 0
    for check in checks:
        so_far += check.weight
        due = round(100 * total * so_far / whole)
        points[check.id], given = (due - given) / 100, due
    return points
