"""Putting a class's adjustments on its grades, and keeping track of how they change."""

from dataclasses import replace

from rlgrade.classroom.adjustments.adjustment import Adjustment, adjusted, by_key, key_of
from rlgrade.classroom.history import Move, now
from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.record import Record


def with_adjustments(
    outcomes: list[Outcome], record: Record, new: list[Adjustment]
) -> list[Outcome]:
    """Adjust each grade. The `new` adjustments take the place of all that the record has."""
    before, after = by_key(record.adjustments), by_key(new)
    record.adjustments = new

    def with_own(outcome: Outcome) -> Outcome:
        own: list[Adjustment] = []
        earlier, latest = [], []
        for student in outcome.entry.students:
            key = key_of(student)
            own += after[key]
            log = record.adjustment_moves.get(key, [])
            earlier += [replace(move, who=(student.label,)) for move in log]
            if move := _move(outcome, before[key], after[key]):
                record.adjustment_moves[key] = [*log, move]
                latest.append(replace(move, who=(student.label,)))
        kept = len(outcome.moves) - outcome.moved
        past = sorted([*outcome.moves[:kept], *earlier], key=lambda move: move.when)
        return replace(
            outcome,
            adjustments=tuple(own),
            moves=(*past, *outcome.moves[kept:], *latest),
            moved=outcome.moved + len(latest),
        )

    return list(map(with_own, outcomes))


def _move(outcome: Outcome, old: list[Adjustment], new: list[Adjustment]) -> Move | None:
    if outcome.graded is None or adjusted(outcome.graded, old) == adjusted(outcome.graded, new):
        return None
    lines = [f"removed: {each}" for each in old if each not in new]
    lines += [f"adjusted: {each}" for each in new if each not in old]
    before, after = adjusted(outcome.graded, old), adjusted(outcome.graded, new)
    return Move(now(), before, after, "the adjustments changed", tuple(lines))
