"""What a class keeps with a report, so that a regrade need not run all of it again."""

from dataclasses import dataclass, field
from typing import Any

# How a report would read under other settings: the fields of each check's result that would differ.
# None says that only a run can tell.
Wording = dict[str, dict[str, Any]] | None


@dataclass(frozen=True)
class Basis:
    """None of this tells anything of a hidden case: each digest covers the secret seed."""

    # For each part whose results stand by themselves, a digest of all that they came from.
    digests: dict[str, str] = field(default_factory=dict)
    # The containers in which the names of those parts answer, for a loan to copy.
    forms: dict[str, list[str]] = field(default_factory=dict)
    seconds: float = 0.0  # Of the deadline, the most that a whole grading would have used.
    ran: list[str] = field(default_factory=list)  # The parts that the latest grading ran.

    # For each name that may pay for the shared base class, the checks that its slip costs.
    mended: dict[str, list[str]] = field(default_factory=dict)
    if_payer: dict[str, Wording] = field(default_factory=dict)
    # The same as `mended`, for each slip in a student's own helper. Another payer takes a run.
    shared: list[dict[str, list[str]]] = field(default_factory=list)

    # These leave out a name for which nothing else would change.
    users: dict[str, list[str]] = field(default_factory=dict)  # The failed names that need it.
    if_skipped: dict[str, Wording] = field(default_factory=dict)
    if_switched: dict[str, Wording] = field(default_factory=dict)  # To extra credit, or from it.
