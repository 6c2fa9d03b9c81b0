"""Edits that mend a mix-up of a container, an item and its position."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from rlgrade.search.edits.sites import Edit, Expression
from rlgrade.search.kinds import ARRAYS
from rlgrade.search.terms import fields_of

MAX_ITEMS = 100  # That are looked through.


def field_taken(at: Expression) -> Iterator[Edit]:
    for name in fields_of(at.value):
        yield at.becomes(3, f"`x.{name}` for `x`", f"{at.text}.{name}")


def item_taken(at: Expression) -> Iterator[Edit]:
    """Take an item or a slice, where the whole was used."""
    is_a_target = isinstance(at.node, ast.Subscript) and not at.is_read
    if not (is_a_target or at.kind in ARRAYS | {"sequence", "dict"}):
        return
    kinds = ["int", "text", "sequence"] if at.kind == "dict" else ["int"]
    for term in at.site.terms_of(*kinds):
        for cost, index in [(2.75, term.text), (3.5, f"{term.text}:"), (3.75, f":{term.text}")]:
            yield at.becomes(cost + term.cost, f"`x[{index}]` for `x`", f"{at.text}[{index}]")


def default_given(at: Expression) -> Iterator[Edit]:
    if isinstance(at.node, ast.Subscript) and at.has_raised:
        text = f"{at.text_of(at.node.value)}.get({at.text_of(at.node.slice)}, 0)"
        yield at.becomes(1.5, "`get` with a default", text)


def looked_up(at: Expression) -> Iterator[Edit]:
    """Take the item at a position in place of the position, or the other way round."""
    if not at.is_read or at.is_called:
        return
    is_an_index = isinstance(at.parent, ast.Subscript) and at.parent.slice is at.node
    for whole in at.site.terms_of("sequence", "dict", "array"):
        if "[" in whole.text:
            continue
        if at.kind == "int" or (whole.kind == "dict" and is_an_index):
            cost = whole.cost + (2 if at.parent is at.site.node or is_an_index else 3.5)
            yield at.becomes(cost, f"`{whole.text}[x]` for `x`", f"{whole.text}[{at.text}]")
        if whole.kind == "sequence" and at.kind in ("int", "text") and _has(whole.value, at.value):
            cost, method = whole.cost + (1.5 if is_an_index else 2.5), f"{whole.text}.index"
            yield at.becomes(cost, f"`{method}(x)` for `x`", f"{method}({at.text})")


def _has(items: Any, value: Any) -> bool:
    first = itertools.islice(items, MAX_ITEMS)
    return any(type(item) is type(value) and item == value for item in first)


RULES = [field_taken, item_taken, default_given, looked_up]
