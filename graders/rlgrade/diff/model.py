"""What a diff says, as plain data. The terminal and the page render these same records."""

from dataclasses import dataclass, field

HIDDEN = "Fails a hidden case only. Do not pass this case or its numbers on to students."


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Cause:
    text: str


@dataclass(frozen=True)
class Code:
    """Python that the grader wrote."""

    title: str
    text: str


@dataclass(frozen=True)
class Quote:
    """What the submission raised or printed."""

    title: str
    text: str


@dataclass(frozen=True)
class Row:
    cells: list[str]
    differs: bool = False


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[Row]


@dataclass(frozen=True)
class Cell:
    text: str
    heat: float  # From −1 to 1, on a scale that the grids beside it share.
    differs: bool


@dataclass(frozen=True)
class Grid:
    title: str
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]


@dataclass(frozen=True)
class Grids:
    """Arrays side by side."""

    title: str
    grids: list[Grid]


@dataclass(frozen=True)
class Line:
    number: str = ""  # Empty for a file's name, a gap or padding.
    text: str = ""


@dataclass(frozen=True)
class Listing:
    """The student's lines beside the reference's, each pair with whether they differ."""

    rows: list[tuple[Line, Line, bool]]


Block = Text | Cause | Code | Quote | Table | Grids | Listing


@dataclass(frozen=True)
class Finding:
    """How one name differs, or why one file does not import."""

    name: str
    claim: str
    blocks: list[Block]
    hidden: bool = False


@dataclass(frozen=True)
class Diff:
    verdict: str
    findings: list[Finding] = field(default_factory=list)  # Root causes first.
    others: list[str] = field(default_factory=list)  # On names that need no more than a line.
    notes: list[Block] = field(default_factory=list)  # On what does not count as a difference.
    hidden_warning: str = HIDDEN
