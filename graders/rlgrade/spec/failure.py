"""Why a case failed."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

FailureKind = Literal[
    "value",  # A wrong answer.
    "chance",  # Draws with the wrong chances.
    "breach",  # A broken rule, such as a changed argument.
    "raised",
    "not started",
    "absent",  # The file does not define the name.
    "no import",  # The file is missing, or does not import.
    "hang",
    "crash",
    "skipped",  # Because of what happened in another check of the name.
    "deadline",
    "trouble",  # The machine stopped the worker at every try, and there is no later one.
    "no library",  # At home, a large library that the part needs does not load.
]


class Variable(NamedTuple):
    """Something that the student's line reads, as it was when the line raised."""

    source: str  # Such as "total", "self.items" or "rows[i]".
    type: str  # Its class's name, such as "int", "NoneType", "ndarray", "method" or "module".
    text: str  # Its value in brief. It is empty for a module, and for whatever can be called.
    shape: tuple[int, ...] | None = None  # An array's or a tensor's, or a container's length.
    dtype: str = ""  # An array's or a tensor's, such as "float32".
    origin: str = ""  # For None: the call whose result it was given, such as "items.sort()".


Ending = Literal["only return", "one of several", "ran off the end", "no return", "empty"]


class Return(NamedTuple):
    """How the call ended whose result is wrong."""

    function: str  # Such as "total" or "Stack.pop".
    ending: Ending
    place: str  # Of the `return`, or of the `def` if none ran.
    code: str  # That line.
    value: str  # In brief.


@dataclass(eq=False)
class Failure(Exception):
    """Judges and workers raise this."""

    kind: FailureKind
    message: str = ""
    label: str = ""  # The first part of the answer that is wrong, or the stub that was reached.
    expected: Any = None
    got: Any = None
    cause: str = ""  # Completes "Likely cause: …", where whoever raises this knows it.
    exception: str = ""  # The type of the exception that the code raised.
    error: str = ""  # That exception's type and text.
    trace: str = ""  # The student's own frames.
    last_line: tuple[str, int] | None = None  # The file and the line of the innermost of them.
    statement: str = ""  # The one on that line, with `pass` for any block under it.
    expression: str = ""  # The operation in it that raised. Python 3.10 does not tell.
    variables: tuple[Variable, ...] = ()  # Those of that line.
    missing: str = ""  # The name that a NameError, an AttributeError or an ImportError lacks.
    owner: str = ""  # The class of the object that lacks an attribute, such as "list" or "module".
    suggestion: str = ""  # A name like the missing one, which does exist.
    changed: str = ""  # The argument that the call changed, if that is the breach.
    is_wrong_form: bool = False  # Whether the breach is an answer of the wrong type or shape.
    is_exact: bool = False  # Whether the chances in `got` are exact, rather than frequencies.
    returned: Return | None = None
    lines_run: frozenset[tuple[str, int]] = frozenset()  # Behind a wrong answer, if known.
    printed: str = ""
    figure: float | None = None  # For the leaderboard.

    @property
    def ran_out_of_memory(self) -> bool:
        return self.exception == "MemoryError"


class Breach(Exception):
    """A probe saw a rule of the assignment broken. Both texts are for the student."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause  # Completes "Likely cause: …".
