"""Causes that are plain from one failure: from its exception, or from how its call ended."""

import re

from rlgrade.result.diagnosis.exceptions import cause_of_exception
from rlgrade.spec.check import Check
from rlgrade.spec.failure import Failure


def explain_error(failure: Failure, check: Check | None = None) -> str:
    """Give the cause that a failure shows by itself, if any. A check's own patterns come first."""
    patterns = check.error_causes if check and failure.error else ()
    authors = (cause for pattern, cause in patterns if re.search(pattern, failure.error))
    return (
        _from_ending(failure) or failure.cause or next(authors, "") or cause_of_exception(failure)
    )


def _from_ending(failure: Failure) -> str:
    if not failure.returned:
        return ""
    name, ending = f"`{failure.returned.function}`", failure.returned.ending
    is_none_wrong = failure.kind != "value" or failure.got.get(failure.label, "") is None
    if ending == "empty" and (is_none_wrong or "." not in name):
        return f"{name} has an empty body, so it does nothing and returns None."
    if ending == "no return" and is_none_wrong:
        return f"{name} has no `return`, so it returns None."
    if ending == "ran off the end" and is_none_wrong:
        return f"on this case {name} ends without reaching a `return`, so it returns None."
    if failure.returned.value == "None" and is_none_wrong:
        return f"the `return` of {name} that ran gives None."
    if failure.kind == "raised":
        return f"what {name} returns has the wrong type or shape, so it cannot be used."
    return ""
