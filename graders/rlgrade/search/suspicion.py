"""What the code around an edit adds to its cost, or takes off."""

import ast
from collections import Counter

from rlgrade.search.edits.sites import Edit, Site
from rlgrade.search.terms import WORD


def cost_of_site(site: Site) -> float:
    """Rate how seldom the mistake is in such a statement. Of two alike, the later goes first."""
    node, watch = site.node, site.watch
    cost = -site.start / 1000
    if watch.passing_run and node not in watch.passing_run and node is not site.piece.tree:
        cost -= 0.75
    if site.piece.function and not watch.always_ran(node):
        cost += 0.75
    if getattr(site.piece.tree, "name", "") == "__init__":
        cost += 0.5
    if isinstance(node, ast.Pass):
        cost -= 1.5
    # A sign or a factor could go in several lines. It most often belongs to a formula, or to a
    # line that only gives a value a new name.
    value = getattr(node, "value", None)
    if isinstance(node, ast.Assign) and isinstance(value, ast.Name):
        cost -= 0.625
    elif isinstance(value, ast.Subscript) or _has_arithmetic(value):
        cost -= 0.25
    return cost


def _has_arithmetic(value: ast.expr | None) -> bool:
    return value is not None and any(isinstance(node, ast.BinOp) for node in ast.walk(value))


def leaves_a_variable_unread(edit: Edit) -> bool:
    """Students seldom work out something that the right code does not use."""
    old = Counter(WORD.findall(" ".join(edit.piece.lines[edit.start : edit.stop])))
    lost = old - Counter(WORD.findall(" ".join(edit.lines)))
    return any(edit.piece.reads.get(word) == count for word, count in lost.items())
