"""Asking a worker how the call behind a failure returned."""

from typing import get_args

from rlgrade.common.errors import Trouble
from rlgrade.probe.client import MAX_VALUE, Allowance
from rlgrade.probe.supervisor import Supervisor
from rlgrade.spec.check import Case, Check
from rlgrade.spec.failure import Ending, Failure, Return

# This is only for the wording, so it gets little time, and none from the submission's deadline.
SECONDS = 1.0


def return_behind(failure: Failure, check: Check, case: Case, worker: Supervisor) -> Return | None:
    """Run a visible case again, and return how it ends if it fails as it did before."""
    request = "ask_how_it_returns", check.probe, check.name, case.blob
    try:
        reply = worker.request(*request, allowance=Allowance(SECONDS), shown=False)
    except (Failure, Trouble):
        return None
    match reply:
        case [answer, [str(function), ending, str(place), str(code), str(value)]]:
            # As text, since NaN does not equal itself.
            if repr(answer) == repr(failure.got) and ending in get_args(Ending):
                texts = (each[:MAX_VALUE] for each in (place, code, value))
                return Return(function[:MAX_VALUE], ending, *texts)
    return None
