"""How each kind of check shows a wrong answer, unless it has a view of its own."""

from rlgrade.diff.answers import MAX_ROWS, is_array, side_by_side
from rlgrade.diff.arrays import grids
from rlgrade.diff.gradients import gradient_view
from rlgrade.diff.model import Block, Row, Table, Text
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.smallest import FailingCase
from rlgrade.result.values import chances_of, text
from rlgrade.spec.failure import Failure


def usual_view(rerunner: Rerunner, failing: FailingCase) -> list[Block]:
    failure, tolerance = failing.failure, failing.case.tolerance
    match failing.check.kind:
        case "random":
            return [_chance_table(failure)]
        case "gradient":
            return gradient_view(rerunner, failing)
        case "trace":
            return _trace_view(failure, tolerance)
        case "value":
            return side_by_side(failure.got, failure.expected, tolerance, failure.label)


def _chance_table(failure: Failure) -> Table:
    """Set the student's chances or frequencies beside the right ones, the largest gaps first."""
    shares, chances = failure.got, failure.expected

    def gap(event: str) -> float:
        return abs(shares.get(event, 0) - chances.get(event, 0))

    events = sorted({*chances, *shares} - {failure.label}, key=lambda event: (-gap(event), event))
    rows = []
    for event in [failure.label, *events][:MAX_ROWS]:
        right, got = chances_of(event, failure)
        rows.append(Row([text(event), got, right], differs=event == failure.label))
    if failure.is_exact:
        return Table(["Event", "Student's exact chance", "Right chance"], rows)
    return Table(["Event", "Student's frequency", "Exact chance"], rows)


def _trace_view(failure: Failure, tolerance: float) -> list[Block]:
    """Show the first snapshot that differs, and those before it. Later ones only follow from it."""
    got, labels = failure.got, list(failure.expected)
    place = labels.index(failure.label)
    so_far = {label: failure.expected[label] for label in labels[: place + 1]}
    blocks: list[Block] = [Text(f"First difference: {failure.label}.")]
    before = labels[place - 1]
    if place and is_array(got[before]) and is_array(so_far[before]):
        blocks.append(grids(before, got[before], so_far[before], tolerance))
    return blocks + side_by_side(got, so_far, tolerance, failure.label)
