"""The edits that the search tries. Each has a cost, and the cheapest are tried first.

A cost says how seldom an edit is the one that is needed: about 1 for another comparison, and 6 for
a product with something far-fetched.
"""

import ast
from collections.abc import Iterator

from rlgrade.search.edits import (
    calls,
    helpers,
    inserts,
    lookups,
    omissions,
    operations,
    replacements,
    statements,
    wrappings,
)
from rlgrade.search.edits.sites import Edit, Site
from rlgrade.search.pieces import Piece
from rlgrade.search.terms import Terms
from rlgrade.search.watching import Watch

EXPRESSION_RULES = [
    rule
    for module in (operations, replacements, calls, wrappings, omissions, lookups, helpers)
    for rule in module.RULES
]
STATEMENT_RULES = [*statements.RULES, *inserts.RULES, replacements.two_exchanged]


def sites_of(piece: Piece, watch: Watch) -> Iterator[Site]:
    """Give the statements that ran. An edit of any other could not mend the case."""
    terms = Terms(piece, watch)
    statements = [node for node in ast.walk(piece.tree) if isinstance(node, ast.stmt)]
    ran = [statement for statement in statements[1:] if watch.ever_ran(statement)]
    for statement in [piece.tree, *ran] if ran or not piece.function else []:
        yield Site(piece, watch, terms, statement)


def edits_at(site: Site) -> Iterator[Edit]:
    for statement_rule in STATEMENT_RULES if site.node is not site.piece.tree else []:
        yield from statement_rule(site)
    for expression in site.expressions():
        for rule in EXPRESSION_RULES:
            for edit in rule(expression):
                yield edit
                if expression.twins:
                    yield expression.with_its_twins(edit)
