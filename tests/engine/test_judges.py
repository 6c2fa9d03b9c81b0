"""Properties of plain data, of its way out of a worker, and of how it is compared and shown."""

import copy
import dataclasses
import json
import math
import pickle
from collections import OrderedDict, deque
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from plain_values import KEYS, PLAIN, spelt
from rlgrade.common.text import printable
from rlgrade.judge.compare import agree
from rlgrade.probe.unchanged import unchanged
from rlgrade.probe.wire import decode, encode
from rlgrade.result.values import rounded, show
from rlgrade.spec.answers import Call, Opaque, TupleItems, plain, spell

ANSWERS = arrays.arrays(
    float, arrays.array_shapes(min_dims=0, max_side=3), elements=st.floats(-1e6, 1e6)
)
INF, NAN = math.inf, math.nan


@dataclasses.dataclass
class Point:
    x: float
    y: tuple


def sent(value):
    """Return a student's answer as the judge gets it."""
    return decode(encode({"answer": plain(value)}))["answer"]


def stored(value):
    """Return the reference's answer as the judge gets it."""
    return pickle.loads(pickle.dumps(plain(value)))


@given(ANSWERS, st.sampled_from([-1, 1]))
def test_the_tolerance_is_the_contracts(answer, sign):
    allowed = 1e-4 * max(1, np.abs(answer).max())
    for factor, right in [(0.99, True), (1.01, False), (np.nan, False)]:
        off = answer.copy()
        off.flat[0] += sign * factor * allowed
        assert agree(off.tolist(), answer.tolist()) == right
    assert not agree([answer.tolist()], answer.tolist())


@given(ANSWERS)
def test_every_allowed_container_reads_the_same(answer):
    for form in (answer, answer.tolist(), np.asfortranarray(answer).reshape(answer.shape)):
        assert json.loads(json.dumps(plain(form))) == answer.tolist()


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ((1, range(2), deque([np.True_])), TupleItems([1, [0, 1], [True]])),
        (OrderedDict({(np.int64(1), "a"): np.float32(0.5)}), {(1, "a"): 0.5}),
        (frozenset([np.str_("a")]), {"a"}),
        (np.array([1j]), [1j]),
        (Fraction(1, 4), 0.25),
        (Point(1.0, (2,)), {"x": 1.0, "y": TupleItems([2])}),
        ([object()], [Opaque("<object object>")]),
        ({"\0set": Call("add", {"value": "2"})}, {"\0set": Call("add", {"value": "2"})}),
    ],
)
def test_an_object_arrives_as_the_plain_data_that_it_holds(value, expected):
    assert spelt(sent(value)) == spelt(expected)


@given(PLAIN)
def test_plain_data_stays_as_it_is_all_the_way_to_the_judge(value):
    assert spelt(plain(value)) == spelt(sent(value)) == spelt(value)
    assert b"\n" not in encode({"answer": value})


@given(PLAIN)
@example(complex(NAN, INF))
def test_any_answer_agrees_with_its_copy_in_the_key(value):
    assert agree(sent(value), stored(value)) is True


@given(PLAIN, KEYS)
def test_no_answer_agrees_with_one_that_holds_more_or_less(value, key):
    value = stored(value)
    for one, other in [([value], value), ([value, value], [value]), ({key: value}, {})]:
        assert not agree(sent(one), other) and not agree(sent(other), one)


@given(PLAIN, KEYS, st.floats(-1e6, 1e6), st.sampled_from([float, complex]))
def test_a_number_is_held_to_the_tolerance_wherever_it_lies(beside, key, number, kind):
    def holding(share):
        off = kind(number + share * 1e-4 * max(1, abs(number)))
        return [copy.deepcopy(beside), {key: [off, "text"]}]

    assert agree(sent(holding(0.9)), stored(holding(0)))
    assert not agree(sent(holding(1.1)), stored(holding(0)))


@given(st.integers() | st.integers(-(10**400), 10**400))
@example(2**53)
@example(2**63)
def test_an_int_must_be_exact_however_large(number):
    for around in (lambda n: n, lambda n: [n, 1], lambda n: [n, -1], lambda n: {"n": n}):
        assert not agree(sent(around(number + 1)), stored(around(number)))


def test_that_holds_for_an_int_too_long_to_write_in_decimal():
    assert agree(sent(10**5000), stored(10**5000))
    assert not agree(sent(10**5000 + 1), stored(10**5000))


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (0.99999, True),
        ("1", 1),
        ("a ", "a"),
        (None, 0),
        (NAN, 0.0),
        (0.0, NAN),
        (-INF, INF),
        (1e308, INF),
        ([INF, 1.1], [INF, 1.0]),
        (1j, -1j),
        pytest.param(10**400, 1j, id="huge"),
        (complex(NAN, 1), complex(NAN, 2)),
        ({"1": 0}, {1: 0}),
        ({(1, 2): 0}, {(2, 1): 0}),
        ({1, 2}, [1, 2]),
        ([], {}),
    ],
)
def test_answers_that_differ_do_not_agree(got, expected):
    assert not agree(sent(got), stored(expected))


@given(PLAIN, PLAIN | ANSWERS.map(plain))
def test_any_two_answers_can_be_compared_and_shown_safely(got, expected):
    assert isinstance(agree(got, expected), bool)
    text = show("Got: ", got, expected)
    assert text == printable(text) and len(text.encode()) < 5000


@given(PLAIN)
def test_equal_wrong_answers_are_written_alike_so_that_they_can_be_grouped(value):
    assert rounded({"": sent(value)}) == rounded({"": stored(value)})


def test_only_rounding_is_left_out_of_that():
    assert rounded({"": [0.1 + 0.2, -0.0]}) == rounded({"": [0.3, 0]}) != rounded({"": [0.31, 0]})


@given(ANSWERS)
def test_an_argument_may_be_off_by_rounding_only(answer):
    small = np.asarray(answer / 1e6)
    assert unchanged(small, np.asarray(small + 1e-13))
    assert not unchanged(small, np.asarray(small + 1e-10))
    assert not unchanged([small], [small, small])


def test_equal_values_are_spelt_alike():
    assert spell(np.int64(2)) == spell(2.0) == spell(np.array(2)) == spell(2) != spell("2")
    assert spell((np.str_("a"), np.int64(0))) == spell(("a", 0))
    assert spell(-0.0) == spell(0)
