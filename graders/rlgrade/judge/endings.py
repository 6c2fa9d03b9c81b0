"""Asking a worker how the call behind a failure went: which lines ran, and how it returned."""

from typing import Any, get_args

from rlgrade.common.errors import Trouble
from rlgrade.probe.client import MAX_VALUE, Allowance
from rlgrade.probe.supervisor import Supervisor
from rlgrade.spec.check import Case, Check
from rlgrade.spec.failure import Ending, Failure, Return

# This is only for the wording, so it gets little time, and none from the submission's deadline.
SECONDS = 1.0


def return_behind(failure: Failure, check: Check, case: Case, worker: Supervisor) -> Return | None:
    """Run a visible case again, and return how it ends if it fails as it did before."""
    match _ask("ask_how_it_returns", check, case, worker):
        case [answer, [str(function), ending, str(place), str(code), str(value)]]:
            # As text, since NaN does not equal itself.
            if repr(answer) == repr(failure.got) and ending in get_args(Ending):
                texts = (each[:MAX_VALUE] for each in (place, code, value))
                return Return(function[:MAX_VALUE], ending, *texts)
    return None


def lines_behind(
    failure: Failure, check: Check, case: Case, worker: Supervisor
) -> frozenset[tuple[str, int]]:
    """Run a visible case again, and return the lines that ran if it fails as it did before."""
    match _ask("ask_which_lines_run", check, case, worker):
        case [answer, [*lines]] if repr(answer) == repr(failure.got):
            return frozenset(filter(None, map(_line, lines)))
    return frozenset()


def _line(reply: Any) -> tuple[str, int] | None:
    match reply:
        case [str(path), int(number)]:
            return path, number
    return None


def _ask(question: str, check: Check, case: Case, worker: Supervisor) -> Any:
    request = question, check.probe, check.name, case.blob
    try:
        return worker.request(*request, allowance=Allowance(SECONDS), shown=False)
    except (Failure, Trouble):
        return None
