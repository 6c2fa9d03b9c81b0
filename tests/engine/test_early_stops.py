"""A check's own test for an iteration that stops too soon."""

import pytest

from rlgrade import Part
from rlgrade.rl.sweeps import stopped_early


def test_the_test_needs_advice_to_go_with_it():
    with pytest.raises(ValueError, match="roots.newton: when_to_stop"):
        Part("roots").value("newton", "finds a root", stopped_early=stopped_early)


def test_the_test_must_be_one_that_students_get():
    with pytest.raises(ValueError, match="stopped_early= takes no lambda"):
        Part("roots").value(
            "newton", "finds a root", stopped_early=lambda outcomes: True, when_to_stop="Later."
        )
