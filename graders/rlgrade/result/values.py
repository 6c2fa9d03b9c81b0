"""Showing answers to a person."""

from typing import Any

import numpy as np

from rlgrade.judge.judges import array
from rlgrade.common.text import printable

MAX_ENTRIES = 60
MAX_TEXT = 300


def text(value: Any) -> str:
    """Write a labelled value, cut to a readable size."""
    numbers = array(value)
    if numbers is None:
        written = value if isinstance(value, str) else repr(value)
        return printable(written[:MAX_TEXT]).replace("\n", " ") + "…" * (len(written) > MAX_TEXT)
    style: Any = {"float_kind": lambda number: f"{number + 0.0:.6g}"}
    numbers = np.where(abs(numbers) < 1e-9 * np.abs(numbers).max(initial=0), 0.0, numbers)
    return np.array2string(numbers, 88, separator=", ", formatter=style, threshold=MAX_ENTRIES)


def show(title: str, value: Any, other: Any = None) -> str:
    """Write a value after a title, with what it takes to tell it from `other`."""
    written = title + text(value).replace("\n", "\n" + " " * len(title))
    ours, theirs = array(value), array(other)
    if ours is None or theirs is None:
        return written
    if ours.shape != theirs.shape:
        return f"{written}    (shape {ours.shape})"
    if ours.size > MAX_ENTRIES:
        worst = np.unravel_index(np.argmax(np.abs(ours - theirs)), ours.shape)
        return f"{written}    ({ours[worst]:.6g} at {list(map(int, worst))})"
    return written


def show_chances(expected: dict[str, float], got: dict[str, float], wrong: str) -> str:
    """Tabulate events' chances and frequencies, with the one that failed first."""
    events = list(dict.fromkeys([wrong, *expected, *got]))[:10]
    rows = [f"{expected.get(e, 0):8.3f} {got.get(e, 0):7.3f}   {text(e)}" for e in events]
    return "\n".join(["Expected     Got   Event", *rows])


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
