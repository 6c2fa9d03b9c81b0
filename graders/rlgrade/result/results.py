"""What grading finds. Every command renders these same records."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from rlgrade.result.basis import Basis
from rlgrade.spec.repair import Repair
from rlgrade.spec.settings import Hints

Status = Literal[
    "passed",
    "lent",  # Passed once the reference stood in for another name, which is at fault.
    "failed",
    "failed hidden",  # Passed every visible case, so staff may want to look.
    "not started",
    "not run",  # The overall deadline came first or, on a real clock, the machine failed.
]


@dataclass(frozen=True)
class Result:
    """The verdict on one check. Students may see every field, as far as `hints` allows."""

    check: str  # Such as "sums.mean[value]".
    name: str  # Such as "sums.mean".
    claim: str
    points: float
    status: Status
    detail: str = ""  # The failure in full, as plain text.
    cause: str = ""
    mistake: str = ""  # The catalogue's id, if the answers equal an entry's.
    answers: str = ""  # A digest that is equal for equal wrong answers to the visible cases.
    # Names that this one relies on, and fails because of. For a file that does not import, the
    # place of its error stands for its names.
    blamed: tuple[str, ...] = ()
    call: str = ""  # At home, the call that the detail holds, indented there, if it has one.
    is_extra: bool = False  # Extra credit: its points count in the score, and not in the total.
    line: str = ""  # Where the mistake is, such as "sums.py, line 14" or "cell 7, line 3".
    # What is not started, if that is not the whole name, such as "Stack.pop". It is not stored.
    stub: str = field(default="", compare=False)

    @property
    def passed(self) -> bool:
        return self.status in ("passed", "lent")

    @property
    def needs_work(self) -> bool:
        """Whether something is amiss. Nobody has to start on extra credit."""
        return not (self.passed or (self.is_extra and self.status == "not started"))

    @property
    def score(self) -> float:
        return self.points if self.passed else 0.0

    @property
    def output(self) -> str:
        """The detail and the diagnosis, as every report words them."""
        cause = f"Likely cause: {self.cause}" if self.cause else ""
        line = f"Look at: {self.line}" if self.line else ""
        return "\n\n".join(filter(None, [self.detail, cause, line]))


@dataclass(frozen=True)
class Report:
    """The verdicts on one submission."""

    results: list[Result]
    notes: list[str] = field(default_factory=list)  # About the submission as a whole.
    leaderboard: dict[str, float] = field(default_factory=dict)
    seconds: float = 0.0
    flags: list[str] = field(default_factory=list)  # What staff should look at, a line each.
    basis: Basis | None = None  # Only in a class, for its regrades.
    repairs: dict[str, Repair] = field(default_factory=dict)  # By name. Only staff may see them.

    @property
    def score(self) -> float:
        return round(sum(result.score for result in self.results), 2)

    @property
    def points(self) -> float:
        """What the score is out of."""
        return round(sum(result.points for result in self.results if not result.is_extra), 2)

    def for_students(self, hints: Hints) -> "Report":
        """Leave out the help that the course does not give."""
        withheld: dict[str, Any] = {} if hints == "line" else {"line": ""}
        if hints == "none":
            withheld |= {"cause": "", "mistake": ""}
        results = [replace(each, **withheld) for each in self.results]
        return replace(self, results=results, repairs={})
