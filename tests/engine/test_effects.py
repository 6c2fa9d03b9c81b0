"""What a top-level statement is taken to bind."""

import ast

import pytest

from rlgrade.submission.effects import bound_at_top


@pytest.mark.parametrize(
    "code, names",
    [
        ("a, *b = c", "a b"),
        ("import a.b, c as d", "a d"),
        ("for a in b:\n  if a:\n    from c import d", "a d"),
        ("a = [(b := c) for c in d]", "a b"),
        ("def a(b):\n  import c\n  d = b", "a"),
        ("try:\n  class A:\n    b = 1\n    def c(self): pass\nfinally:\n  d = 1", "A d"),
    ],
)
def test_only_names_of_the_top_level_count(code, names):
    assert bound_at_top(ast.parse(code).body[0]) == set(names.split())
