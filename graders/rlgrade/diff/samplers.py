"""A note on random functions that are right, but do not make the reference's draws."""

from rlgrade.common.parallel import in_threads
from rlgrade.diff.model import Block, Row, Table, Text
from rlgrade.diff.reference import ReferenceRunner
from rlgrade.diff.rerunner import Rerunner
from rlgrade.judge.frequencies import count_events
from rlgrade.result.grading import Grading
from rlgrade.spec.check import Case, Check, Draws
from rlgrade.spec.failure import Failure

DRAWS = 500
MAX_ROWS = 8  # Shared among the names, though each gets one.
NEARLY_CERTAIN = 0.99


def sampler_notes(grading: Grading, reference: ReferenceRunner, passed: list[str]) -> list[Block]:
    """Compare the frequencies of those names that draw in an order of their own."""

    def rows_of(name: str) -> list[Row]:
        return _first_other_draws(Rerunner(grading, reference), name)

    found = list(filter(None, in_threads(rows_of, passed, grading.threads)))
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


def _first_other_draws(rerunner: Rerunner, name: str) -> list[Row]:
    """Tabulate the first case whose draws differ from the reference's."""
    grading = rerunner.grading
    cases = [
        (check, case)
        for check in grading.assignment.checks_of(name)
        if check.kind == "random"
        for case in grading.harness.key.cases(check)
        if min(case.truth.values()) < NEARLY_CERTAIN and not case.args["rng"].is_fine
    ]
    try:
        for check, case in cases:
            if rerunner.ask(check, case) != case.answer:
                return _frequencies(rerunner, check, case)
    except Failure:  # The name has passed, so a note on it is not worth an error.
        pass
    return []


def _frequencies(rerunner: Rerunner, check: Check, case: Case) -> list[Row]:
    """Give a row for each event, the least certain first."""
    rng, chances = Draws(case.args["rng"].seed, DRAWS), case.truth
    ours = count_events(case, rerunner.ask(check, case, rng=rng).get("draws"))
    theirs = count_events(case, rerunner.ask_reference(check, case.args | {"rng": rng})["draws"])
    rows = []
    for event in sorted(chances, key=lambda event: abs(chances[event] - 0.5)):
        shares = ours[event] / DRAWS, theirs[event] / DRAWS, chances[event]
        rows.append(Row([check.name, *(f"{share:.3f}" for share in shares), str(event)]))
    return rows
