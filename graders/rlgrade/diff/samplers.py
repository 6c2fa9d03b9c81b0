"""A note on random functions that are right, but do not make the reference's draws."""

from collections import Counter
from typing import Any

from rlgrade.spec.check import part_of
from rlgrade.spec.failure import Failure
from rlgrade.checks import checks_of
from rlgrade.judge.frequencies import frequencies
from rlgrade.result.grading import Grading, in_threads
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.model import Block, Row, Table, Text

DRAWS = 500
MAX_ROWS = 8  # Shared among the names, though each gets one.


def sampler_notes(grading: Grading, passed: list[str]) -> list[Block]:
    """Compare the frequencies of those names that draw in an order of their own."""
    found = [
        rows for rows in in_threads(lambda name: _rows(grading, name), passed, grading.threads) if rows
    ]
    if not found:
        return []
    shown = [row for rows in found for row in rows[: max(1, MAX_ROWS // len(found))]]
    return [
        Text(
            "Right, but drawing in another order than the reference, so that one seed gives "
            f"other results. That is allowed. Frequencies over {DRAWS} draws, in which a gap of "
            f"{DRAWS**-0.5:.3f} from the exact chance is ordinary:"
        ),
        Table(["Name", "Student", "Reference", "Exact", "Event"], shown),
    ]


def _rows(grading: Grading, name: str) -> list[Row]:
    """Tabulate the first case whose draws differ, its least certain events first."""
    cases = [
        (check, case)
        for check in checks_of(name)
        if check.judge is frequencies
        for case in grading.harness.key.cases(check)
        if min(case.truth.values()) < 0.99
    ]
    with Rerunner(grading, part_of(name)) as rerunner:
        try:
            for check, case in cases:
                if rerunner.ask(check, case) == case.answer:
                    continue
                longer = rerunner.case(check, case.args | {"count": DRAWS})
                ours, theirs = _counts(rerunner.ask(check, longer)), _counts(longer.answer)
                events = sorted(case.truth, key=lambda event: abs(case.truth[event] - 0.5))
                shares = {e: (ours[e] / DRAWS, theirs[e] / DRAWS, case.truth[e]) for e in events}
                return [Row([name, *(f"{p:.3f}" for p in shares[e]), e]) for e in events]
        except Failure:  # The name has passed, so a note on it is not worth an error.
            pass
    return []


def _counts(answer: Any) -> Counter[str]:
    return Counter(str(event) for events in answer["draws"] for event in events)
