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
class Pointer:
    """A line to look at, with the edit that repairs it if one is known."""

    place: str  # Such as "sums.py, line 3".
    change: str = ""  # The edit in words.
    edit: str = ""  # The old lines and the new.

    @property
    def caption(self) -> str:
        return f"One edit passes every visible case: {self.change}."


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
class Mark:
    """Why a line of code is known to matter."""

    sign: str  # One character.
    meaning: str


@dataclass(frozen=True)
class Line:
    number: int | None  # In its file or cell. None if the text only says what is left out.
    text: str
    marks: tuple[Mark, ...] = ()

    @property
    def signs(self) -> str:
        return "".join(mark.sign for mark in self.marks)

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


@dataclass(frozen=True)
class Excerpt:
    """One top-level statement, such as a function or a class."""

    name: str  # What it defines.
    source: str  # Its file or its cell.
    lines: list[Line]


@dataclass(frozen=True)
class Listing:
    """The student's definitions, each with the reference's. Either may lack a counterpart."""

    pairs: list[tuple[Excerpt | None, Excerpt | None]]

    @property
    def legend(self) -> list[Mark]:
        excerpts = [excerpt for pair in self.pairs for excerpt in pair if excerpt]
        marks = (mark for each in excerpts for line in each.lines for mark in line.marks)
        return list(dict.fromkeys(marks))


Block = Text | Cause | Pointer | Code | Quote | Table | Grids | Listing


@dataclass(frozen=True)
class Finding:
    """How one name differs, or why one file does not import."""

    name: str
    claim: str
    blocks: list[Block]
    hidden: bool = False
    also: list["Finding"] = field(default_factory=list)  # The name's other checks that fail.

    @property
    def has_hidden_case(self) -> bool:
        return any(each.hidden for each in [self, *self.also])


@dataclass(frozen=True)
class Diff:
    verdict: str
    findings: list[Finding] = field(default_factory=list)  # Root causes first.
    others: list[str] = field(default_factory=list)  # On names that need no more than a line.
    notes: list[Block] = field(default_factory=list)  # On what does not count as a difference.
    hidden_warning: str = HIDDEN
