"""One small edit of a submission, with which a failing name passes every visible case."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Repair:
    """Students are shown only its line. All its texts come from the submission."""

    path: str  # A key of the submission's files.
    line: int  # In that file. `places.origin` turns it into the line that the student knows.
    before: str  # The statement that is edited, or the first line of a block.
    after: str  # What stands there instead. It may have several lines, or none.
    # The edit in words that do not depend on a student's own variables, such as
    # "multiply by `rate`" or "`<` for `<=`". A class's mistakes are grouped by it.
    change: str
    source: str = ""  # The whole file, with the edit made. A class does not store it.
    # Whether an edit of another line is as likely, and would do as well. Students then get no line.
    has_a_rival: bool = False
