"""What each check is worth."""

from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings


def points_by_check(assignment: Assignment, settings: Settings) -> dict[str, float]:
    """Share each part's points among its checks by weight, in hundredths that add up exactly."""
    points = {}
    for part, total in settings.points.items():
        checks = assignment.checks_of(part)
        whole, so_far, given = sum(check.weight for check in checks), 0.0, 0
        for check in checks:
            so_far += check.weight
            due = round(100 * total * so_far / whole)
            points[check.id], given = (due - given) / 100, due
    return points
