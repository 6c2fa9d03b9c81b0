"""What is said of wrong numbers is what can be seen in them, and no guess at why."""

import warnings

import pytest

from rlgrade.result.diagnosis.relations import relation, tendency
from rlgrade.spec.failure import Failure


class AnyCase:
    tolerance, factors = 1e-6, {}


def outcomes(*pairs, label=""):
    return [
        (AnyCase, Failure("value", label=label, got={label: got}, expected={label: right}))
        for got, right in pairs
    ]


@pytest.mark.parametrize("got", [[], [1.0], [[]]])
def test_empty_answers_bring_no_warning_from_numpy(got):
    failed = outcomes((got, [] if got else [2.0]), ([9.0, 1.0, 5.0], [1.5, 2.5, 4.0]))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert relation(failed) == tendency(failed) == ""


def test_zeros_and_near_misses_are_only_described():
    right = [1.5, 2.5, 4.0]
    assert relation(outcomes(([0.0] * 3, right))) == "the answer is 0 throughout."
    assert tendency(outcomes(([1.51, 2.5, 4.0], right))).endswith("that is not close enough.")


def test_a_label_keeps_its_own_backticks():
    failed = outcomes(([-1.5, -2.5, -4.0], [1.5, 2.5, 4.0]), label="`a` at the end")
    assert relation(failed) == "`a` at the end has the wrong sign."
