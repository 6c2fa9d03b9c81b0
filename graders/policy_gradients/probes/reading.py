"""Reading answers of a form that several parts share."""

from typing import Any

from rlgrade import Labelled, plain
from rlgrade.spec.answers import number, wrong_form

DECIMALS = 9


def pair(answer: Any, first: str, second: str) -> Labelled:
    """Label the two items of an answer."""
    if not (isinstance(plain(answer), list) and len(answer) == 2):
        raise wrong_form(f"the pair ({first}, {second})", answer)
    return Labelled({first: answer[0], second: answer[1]})


def drawn_number(answer: Any) -> float:
    """Read a random number. Without its last digits, it is the same however it was summed."""
    return round(float(number(answer)), DECIMALS)
