"""Judging one case of a check."""

import dataclasses
import pickle

import numpy as np

from rlgrade.common.errors import AuthorError, CommandError
from rlgrade.judge.compare import close
from rlgrade.spec.arguments import call_with
from rlgrade.spec.check import Ask, Case, Check, Code, Judge
from rlgrade.spec.failure import Breach, Failure

NOT_ACCEPTED = "This answer is not accepted. The expected one is, and others may be."


def judge_of(check: Check) -> Judge:
    return check.judge.load() if check.judge else close


def verdict(check: Check, case: Case, ask: Ask, is_shown: bool = True) -> Failure | float | None:
    """Return why the case failed, or else the judge's figure if it gives one."""
    if check.probe.is_random and not is_shown:
        case = dataclasses.replace(case, is_shown=False)
    try:
        if check.accept:
            _require_accepted(check.accept, case, ask)
            return None
        return _judged(check, case, ask)
    except Failure as failure:
        return failure.with_traceback(None)
    except Breach as breach:
        return Failure("breach", str(breach), cause=breach.cause)


def _judged(check: Check, case: Case, ask: Ask) -> float | None:
    try:
        figure = judge_of(check)(case, ask)
    except (Failure, Breach, CommandError):
        raise
    except Exception as error:
        raise AuthorError(f"The judge of {check.id} raised {error!r}.") from error
    if isinstance(figure, bool):  # Its False would otherwise pass.
        raise AuthorError(
            f"The judge of {check.id} returned {figure}. A judge raises Failure for a wrong answer."
            " Pass a function that returns True or False as accept=."
        )
    return figure


def _require_accepted(accept: Code, case: Case, ask: Ask) -> None:
    got = ask()
    answer, expected = (each.get("", each) for each in (got, case.answer))
    known = pickle.loads(case.blob) | {"answer": answer, "expected": expected}
    try:
        said = call_with(accept.load(), known)
        is_boolean = isinstance(said, bool | np.bool_)
        if is_boolean and said:
            return
        error = "" if is_boolean else f" `{accept.name}` gave {said!r:.50}, not True or False."
    except Breach:
        raise
    except Exception as raised:  # It accepts the reference's, so this one has another form.
        error = f" Reading it raised {raised!r:.200}."
    label = next(iter(case.answer))
    raise Failure("value", NOT_ACCEPTED + error, label, expected=case.answer, got=got)
