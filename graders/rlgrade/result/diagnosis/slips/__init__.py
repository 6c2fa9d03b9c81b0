"""Recognising the slips of a first course in the source that a failing name can run.

Each rule takes a Scene and yields what it finds. Right code has many of the same patterns, so a
rule speaks only where the failure is the one that its slip would bring about.
"""

from typing import NamedTuple

from rlgrade.result.diagnosis.slips import definitions
from rlgrade.result.diagnosis.slips.scene import Scene
from rlgrade.result.grading import Grading
from rlgrade.spec.failure import Failure

# Failures of any other kind say nothing about the name's own code.
KINDS = ("value", "chance", "breach", "raised", "not started", "absent", "hang")
# The surest come first.
RULES = [
    definitions.lost_name,
    definitions.lost_method,
]


class Slip(NamedTuple):
    cause: str  # Completes "Likely cause: …".
    line: str  # Such as "sums.py, line 14", or "" if that is not sure.


def slip_behind(grading: Grading, name: str, failure: Failure) -> Slip | None:
    """Find the slip that explains one failure of a name. No code of the submission's runs."""
    if failure.kind not in KINDS:
        return None
    scene = Scene(grading, name, failure)
    try:
        found = next((each for rule in RULES for each in rule(scene)), None)
        return Slip(found.cause, scene.place(found.node) if found.node else "") if found else None
    except RecursionError:  # Nested too deeply to be anybody's solution.
        return None
