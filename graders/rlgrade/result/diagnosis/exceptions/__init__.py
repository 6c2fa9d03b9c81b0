"""Causes that are read from an exception's text, and from the variables of the line that raised.

Each sentence has to be true of every exception that its pattern matches. One that would be a guess
is left out: the traceback and the variables are shown in any case.
"""

import re

from rlgrade.result.diagnosis.exceptions import (
    arguments,
    arrays,
    calls,
    lookups,
    names,
    operands,
    outright,
)
from rlgrade.result.diagnosis.exceptions.crash import Crash
from rlgrade.spec.failure import Failure

# The first that has something to say gives the cause.
ANYWHERE = [*outright.RULES, *names.RULES, *calls.SIGNATURES]
# If the check's own code raised, these would speak of a line that the student never wrote.
ON_OWN_LINE = [*arguments.RULES, *calls.RULES, *lookups.RULES, *operands.RULES, *arrays.RULES]


def cause_of_exception(failure: Failure) -> str:
    for pattern, rule in ANYWHERE + ON_OWN_LINE if failure.last_line else ANYWHERE:
        if found := re.search(pattern, failure.error):
            if cause := rule if isinstance(rule, str) else rule(Crash(failure), found):
                return cause
    return ""
