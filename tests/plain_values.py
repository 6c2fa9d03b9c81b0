"""Hypothesis strategies for any plain data: all that may leave a worker."""

from hypothesis import strategies as st

from rlgrade.probe import wire

TAGS = [wire.PAIRS, wire.SET, wire.COMPLEX, wire.CALL, wire.OPAQUE]
TEXTS = st.text(st.characters(exclude_categories=["Cs"])) | st.sampled_from([*TAGS, "\ud800", "1"])
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.integers(-(10**400), 10**400),
    st.floats(),
    st.complex_numbers(),
    TEXTS,
)
# A NaN equals nothing, so a set could hold two, and nothing could be looked up by it.
SIMPLE_KEYS = SCALARS.filter(lambda key: key == key)
KEYS = SIMPLE_KEYS | st.tuples(SIMPLE_KEYS, st.integers() | st.tuples(TEXTS))
PLAIN = st.recursive(
    SCALARS | st.sets(KEYS, max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


def spelt(value):
    """Write a value so that only its very copy reads alike: 1 is not True, and NaN is NaN."""
    if isinstance(value, set):
        return f"set({sorted(map(spelt, value))})"
    if isinstance(value, list | tuple | dict):
        items = value.items() if isinstance(value, dict) else value
        return f"{type(value).__name__}({', '.join(map(spelt, items))})"
    return f"{type(value).__name__}({value!r})"
