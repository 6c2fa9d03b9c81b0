"""An iteration that stops too soon. A check says how to tell one, and when to stop instead."""

from rlgrade.common.errors import AuthorError
from rlgrade.judge.runs import CheckRun
from rlgrade.key.key import Key

TOO_SOON = "the errors are those of an iteration that stops too soon."


def stopped_early(run: CheckRun, key: Key) -> bool:
    """Put a check to its own test for an early stop."""
    if not (run.failure and run.check.stopped_early):
        return False
    outcomes = list(zip(key.cases(run.check), run.failures, strict=False))
    try:
        return bool(run.check.stopped_early.load()(outcomes))
    except Exception as error:
        raise AuthorError(f"stopped_early of {run.check.id} raised {error!r}.") from error


def when_to_stop(runs: list[CheckRun]) -> str:
    """Give the advice of a name's checks, if they have any."""
    return next((run.check.when_to_stop for run in runs if run.check.when_to_stop), "")
