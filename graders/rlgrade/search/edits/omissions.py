"""Edits that supply what a formula or a condition has left out: a factor, a term or a test."""

import ast
import itertools
from collections.abc import Iterator

from rlgrade.search.edits.sites import Edit, Expression
from rlgrade.search.kinds import AMOUNTS, ARRAYS, NUMBERS, unlikeness
from rlgrade.search.terms import Term


def scaled(at: Expression) -> Iterator[Edit]:
    """Supply a factor. A product gets it once, as a whole, and not at each of its factors."""
    if not _is_an_amount(at) or at.is_under(ast.Mult, ast.Div):
        return
    counters = [term for term in at.site.terms_of("int") if term.text.isidentifier()]
    for term in at.site.terms_of(*AMOUNTS):
        base = 1.25 + _doubt(at) + term.cost
        if term.kind in ARRAYS and at.kind in NUMBERS:
            base += 1
        for cost, factor in _factors(term, counters):
            yield at.followed_by(base + cost, factor)


def _factors(term: Term, counters: list[Term]) -> Iterator[tuple[float, str]]:
    if term.kind == "int":
        yield from [(1.5, f"* {term.text}"), (0.75, f"/ {term.text}")]
    else:
        yield from [(0, f"* {term.text}"), (1.75, f"/ {term.text}"), (2.5, f"* (1 - {term.text})")]
    if isinstance(term.value, float) and 0 <= term.value <= 1:
        yield from ((0.5 + each.cost / 2, f"* {term.text} ** {each.text}") for each in counters)


def switched_off(at: Expression) -> Iterator[Edit]:
    """Make a value 0 under a condition, without working it out."""
    if not (_is_an_amount(at) or (at.has_raised and at.is_a_call)):
        return
    for term in at.site.terms_of("flag"):
        for cost, condition in [(2, term.text), (3.5, f"not {term.text}")]:
            start = f"0 if {condition} else"
            cost += term.cost + _doubt(at)
            yield at.becomes(cost, f"`{start} x` for `x`", f"{start} {at.text}")


def raised_to_a_power(at: Expression) -> Iterator[Edit]:
    if at.kind == "float" and isinstance(at.node, ast.Name | ast.Attribute):
        for term in at.site.terms_of("int"):
            yield at.followed_by(2 + term.cost, f"** {term.text}")


def shifted(at: Expression) -> Iterator[Edit]:
    """Supply a term of a sum."""
    if not _is_an_amount(at) or at.is_under(ast.Add):
        return
    for term in at.site.terms_of(*AMOUNTS):
        cost = 2 + term.cost + _doubt(at) / 2 + unlikeness(at.value, term.value) / 2
        yield at.followed_by(cost, f"- {term.text}")
        yield at.followed_by(cost + 0.25, f"+ {term.text}")


def conditioned(at: Expression) -> Iterator[Edit]:
    """Make a condition depend on a flag too, or on two things of one name being equal."""
    if not at.is_a_condition and at.kind != "flag":
        return
    for term in at.site.terms_of("flag"):
        for join in ("and", "or", "and not", "or not"):
            yield at.followed_by(1.25 + term.cost, f"{join} {term.text}")
    for one, other in itertools.combinations(at.site.terms, 2):
        if one.last_name == other.last_name:
            yield at.followed_by(1.5 + one.cost, f"and {one.text} == {other.text}")


def _is_an_amount(at: Expression) -> bool:
    return at.kind in AMOUNTS and not isinstance(at.parent, ast.Attribute)


def _doubt(at: Expression) -> float:
    """Rate how seldom an amount in this place lacks a factor. An index hardly ever does."""
    if isinstance(at.parent, ast.Subscript | ast.Tuple | ast.Slice) and at.kind != "float":
        return 3
    return 1.5 if at.kind == "int" or isinstance(at.parent, ast.Call | ast.Compare) else 0


RULES = [scaled, switched_off, raised_to_a_power, shifted, conditioned]
