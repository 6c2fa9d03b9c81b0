"""Seeing that each mistake costs points once."""

from rlgrade.result.grading import Grading
from rlgrade.result.lending import Lender
from rlgrade.result.sharing import charge_helpers_once


def settled(grading: Grading) -> Grading:
    """Settle every failed name, then the stubs' base class, and then the student's own helpers."""
    lender = Lender(grading)
    for name in grading.failed():
        lender.settle(name)
    lender.charge_base_once()
    charge_helpers_once(lender)
    return lender.grading
