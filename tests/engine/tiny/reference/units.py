"""The types that the parts share. This file is given."""

from typing import NamedTuple


class Reading(NamedTuple):
    value: float
    weight: float
