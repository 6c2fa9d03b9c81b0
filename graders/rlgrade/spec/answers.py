"""A student's objects as plain data, which is all that leaves a worker."""

import dataclasses
import functools
import inspect
import math
from collections import deque
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from rlgrade.common.text import counted, with_article
from rlgrade.spec.failure import Breach

SCALARS = {float, int, str, bool, type(None)}
MAX_ENTRIES = 200_000  # Of one list or array, so that a reply stays within a few MB.
MAX_INT_BITS = 14_000  # Python refuses to write a longer int in decimal.
NO_RETURN = "a value is None, so a `return` is probably missing."
WRONG_FORM = "the answer has the wrong type or shape."
TYPE_LABEL = "type of the answer"  # For a check with `same_types`.


class Label(str):
    """The name of one thing that a probe saw, with facts for the diagnosis and for `diff`."""

    subject: str  # What it is a reading of, such as "the total" for "the total after item 3".
    step: int | None
    accumulates: bool  # Whether it is the reading before it, plus this step's update.

    def __new__(
        cls, text: str, subject: str = "", step: int | None = None, accumulates: bool = False
    ) -> "Label":
        label = super().__new__(cls, text)
        label.subject, label.step, label.accumulates = subject, step, accumulates
        return label


def subject_of(label: str) -> str:
    return label.subject if isinstance(label, Label) else label


class Labelled(dict[str, Any]):
    """What a probe returns when it has seen several things. Any other dict is one answer."""


@dataclasses.dataclass(frozen=True)
class Call:
    """A call or a record that a probe has written down, with each field as text."""

    name: str
    fields: dict[str, str]

    @functools.cached_property
    def text(self) -> str:
        return f"{self.name}({', '.join(self.fields.values())})"

    def __repr__(self) -> str:
        return self.text


class TupleItems(list[Any]):
    """A tuple, as a list. Its items are different things, so each is held to its own size."""


class Opaque(str):
    """Stands for an object that is not plain data, and so cannot be compared."""


ALREADY_PLAIN = {float, str, bool, type(None), Call}


def plain(value: Any) -> Any:
    """Copy numbers, text, booleans, None and containers of them.

    Tuples, arrays and tensors become lists, and a dataclass a dict of its fields. Anything else
    becomes its type's name.
    """
    if type(value) in ALREADY_PLAIN:
        return value
    if type(value) is list and ALREADY_PLAIN.issuperset(map(type, value)):  # The usual case.
        _refuse_huge(len(value))
        return value.copy()
    if hasattr(value, "shape") and hasattr(value, "tolist"):  # NumPy's and torch's.
        _refuse_huge(math.prod(value.shape))
        is_float = type(value) is np.ndarray and value.dtype == float
        return value.tolist() if is_float else plain(value.tolist())
    if isinstance(value, int):
        return int(value) if value.bit_length() < MAX_INT_BITS else hex(value)
    if isinstance(value, list | tuple | range | deque):
        _refuse_huge(len(value))
        items = list(map(plain, value))
        return TupleItems(items) if isinstance(value, tuple | TupleItems) else items
    if isinstance(value, Mapping):
        _refuse_huge(len(value))
        return {_plain_key(key): plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        _refuse_huge(len(value))
        return set(map(_plain_key, value))
    if isinstance(value, Label | Opaque):
        return value
    for kind, convert in [(str, str), (Real, float), (complex, complex)]:
        if isinstance(value, kind):
            return convert(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: plain(getattr(value, each.name)) for each in dataclasses.fields(value)}
    return Opaque(f"<{type(value).__name__} object>")


def _plain_key(key: Any) -> Any:
    return key if isinstance(key, Label) else frozen(plain(key))


def frozen(value: Any) -> Any:
    """Make plain data fit to be a dict's key, or a member of a set."""
    if isinstance(value, list):
        return tuple(map(frozen, value))
    if isinstance(value, dict):
        return tuple((key, frozen(item)) for key, item in value.items())
    if isinstance(value, set):
        return frozenset(value)
    return repr(value) if isinstance(value, Call) else value


def _refuse_huge(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise Breach(f"The answer has {entries:,} entries, far more than the right one.")


class WrongForm(Breach):
    """An answer is not the kind of thing that it should be."""

    def __init__(self, wanted: str, answer: Any, source: str = "") -> None:
        self.wanted, self.answer, self.source = wanted, answer, source
        origin, subject = (f" from `{source}`", f"`{source}`") if source else ("", "the code")
        cause = f"{subject} gives {_kind_of(answer)} where it should give {wanted}."
        super().__init__(
            f"Expected {wanted}{origin}, but got {_in_brief(answer)}.",
            NO_RETURN if answer is None else cause,
        )


def _kind_of(answer: Any) -> str:
    if hasattr(answer, "shape") and not isinstance(answer, np.generic):
        kind = "array" if isinstance(answer, np.ndarray) else type(answer).__name__.lower()
        return f"{with_article(kind)} of shape {tuple(answer.shape)}"
    if isinstance(answer, list | tuple | dict | set):
        return f"{with_article(type(answer).__name__)} of {counted(len(answer), 'item')}"
    if inspect.isroutine(answer):
        return "a function that has not been called"
    return "None" if answer is None else with_article(type(answer).__name__)


def _in_brief(answer: Any) -> str:
    text = f"{plain(answer)!r:.100}"
    return f"{_kind_of(answer)}: {text}" if getattr(answer, "shape", ()) else text


def wrong_form(wanted: str, answer: Any, source: str = "") -> Breach:
    """Return the Breach for an answer that is not what it should be, such as "a list".

    `source` is the method that gave it. A graded function is named without being told.
    """
    return WrongForm(wanted, answer, source)


def number(answer: Any, source: str = "") -> float:
    """Read an answer that must be a single number."""
    if isinstance(answer, float):  # Also NumPy's.
        return float(answer)
    value = plain(answer)
    if type(value) not in (int, float):
        raise wrong_form("a number", answer, source)
    return value


def numbers(answer: Any, source: str = "") -> np.ndarray:
    """Read a number, a list, an array or a tensor as a float64 array."""
    found = answer if type(answer) is np.ndarray else np.asarray(plain(answer))
    if found.dtype.kind not in "fiub":
        raise wrong_form("numbers", answer, source)
    return found.astype(float)


def spell(value: Any) -> str:
    """Write a small value so that equal ones read alike, such as 2, 2.0 and np.int64(2)."""
    if type(value) in (int, str, bool) or value is None:
        return repr(value)
    if isinstance(value, float | int):
        return f"{value + 0:.6g}"
    if isinstance(value, tuple):
        return f"({', '.join(map(spell, value))})"
    if getattr(value, "shape", None) == ():
        return spell(value.item())
    return f"<{type(value).__name__} object>"
