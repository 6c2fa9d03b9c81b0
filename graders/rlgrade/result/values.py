"""Showing answers to a person."""

from typing import Any

import numpy as np

from rlgrade.common.text import printable
from rlgrade.judge.compare import NOTHING, array, holds_tuples, largest
from rlgrade.spec.answers import Opaque, TupleItems
from rlgrade.spec.check import Answer
from rlgrade.spec.failure import Failure

MAX_ENTRIES = 60
MAX_TEXT = 300
MAX_EVENTS = 10


def text(value: Any, quotes_text: bool = False) -> str:
    """Write a labelled value, cut to a readable size. A probe's own words need no quotes."""
    numbers = array(value)
    if numbers is None or (numbers.size <= MAX_ENTRIES and not _is_an_array_of_floats(value)):
        is_bare = isinstance(value, Opaque) or (isinstance(value, str) and not quotes_text)
        line = printable(value if is_bare else in_short(value)).replace("\n", " ")
        return line if len(line) <= MAX_TEXT else line[:MAX_TEXT] + "…"
    style: Any = {"float_kind": lambda number: f"{number + 0.0:.6g}"}
    numbers = np.where(abs(numbers) < 1e-9 * largest(numbers), 0.0, numbers)
    return np.array2string(numbers, 88, separator=", ", formatter=style, threshold=MAX_ENTRIES)


def _is_an_array_of_floats(value: Any) -> bool:
    return np.asarray(value).dtype.kind == "f" and not holds_tuples(value)


def in_short(value: Any) -> str:
    """Write plain data as Python does, but with short floats and with sets in order."""
    if isinstance(value, list):
        items = ", ".join(map(in_short, value[:MAX_TEXT]))
        if isinstance(value, TupleItems):
            return f"({items},)" if len(value) == 1 else f"({items})"
        return f"[{items}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {in_short(item)}" for key, item in value.items()) + "}"
    if isinstance(value, set) and value:
        return "{" + ", ".join(sorted(map(repr, value))) + "}"
    return f"{value + 0:.6g}" if isinstance(value, float | complex) else repr(value)


def show_pair(expected: Answer, got: Answer, label: str) -> list[str]:
    """Write the right value under a label, and then the student's."""
    right, given = expected[label], got.get(label, NOTHING)
    # Quotes tell "1" from 1, and show a space at the end.
    quotes_text = label in got and (not label or isinstance(given, str) != isinstance(right, str))
    return [
        show("Expected: ", right, given, quotes_text),
        show("Got:      ", given, right, quotes_text),
    ]


def show(title: str, value: Any, other: Any = None, quotes_text: bool = False) -> str:
    """Write a value after a title, with what it takes to tell it from `other`."""
    written = title + text(value, quotes_text).replace("\n", "\n" + " " * len(title))
    ours, theirs = array(value), array(other)
    if ours is None or theirs is None:
        return written
    if ours.shape != theirs.shape:
        return f"{written}    (shape {ours.shape})"
    if ours.size > MAX_ENTRIES:
        worst = np.unravel_index(np.argmax(np.abs(ours - theirs)), ours.shape)
        return f"{written}    ({ours[worst]:.6g} at {list(map(int, worst))})"
    return written


def show_chances(failure: Failure) -> str:
    """Tabulate the right chances and the code's, with the event that failed first."""
    lines = ["Expected     Got   Event"]
    for event in shown_events(failure.expected, failure.got, failure.label):
        right, got = chances_of(event, failure)
        lines.append(f"{right:>8} {got:>7}   {text(event)}")
    return "\n".join(lines)


def chances_of(event: str, failure: Failure) -> tuple[str, str]:
    """Write an event's right chance and the code's. A frequency has fewer digits that count."""
    digits = 4 if failure.is_exact else 3
    right, got = failure.expected.get(event, 0), failure.got.get(event, 0)
    return f"{right:.{digits}f}", f"{got:.{digits}f}"


def shown_events(expected: dict[str, float], got: dict[str, float], wrong: str) -> list[str]:
    return list(dict.fromkeys([wrong, *expected, *got]))[:MAX_EVENTS]


def rounded(answer: Any) -> str:
    """Write an answer so that those which are equal but for rounding read alike."""
    words = []
    for value in answer.values() if isinstance(answer, dict) else [answer]:
        numbers = array(value)
        if numbers is None:
            words.append(text(value))
        else:
            words += [f"{round(number, 4) + 0.0:.3g}" for number in numbers.ravel().tolist()]
    return " ".join(words)
