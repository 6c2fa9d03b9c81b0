"""Properties of the comparison of answers, and of what is shown of them."""

import json

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from rlgrade.judge.compare import agree
from rlgrade.spec.answers import plain, spell, unchanged
from rlgrade.common.text import printable
from rlgrade.result.values import rounded, show

ANSWERS = arrays.arrays(
    float, arrays.array_shapes(min_dims=0, max_side=3), elements=st.floats(-1e6, 1e6)
)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers(-(10**400), 10**400) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
)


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
    for form in (answer, answer.tolist(), torch.tensor(answer, requires_grad=True)):
        assert json.loads(json.dumps(plain(form))) == answer.tolist()


@given(ANYTHING, ANSWERS)
def test_no_reply_can_break_the_judge_or_the_report(got, answer):
    assert agree(got, answer.tolist()) in (True, False)
    text = show("Got: ", got, answer.tolist())
    assert text == printable(text) and text.encode()
    assert ascii(rounded(got))


@given(ANSWERS)
def test_an_argument_may_be_off_by_rounding_only(answer):
    small = np.asarray(answer / 1e6)
    assert unchanged(small, np.asarray(small + 1e-13))
    assert not unchanged(small, np.asarray(small + 1e-10))
    assert not unchanged([small], [small, small])


def test_equal_states_are_spelt_alike():
    assert spell(np.int64(2)) == spell(2.0) == spell(torch.tensor(2)) == spell(2) != spell("2")
    assert spell((np.str_("a"), np.int64(0))) == spell(("a", 0))
    assert spell(-0.0) == spell(0)
