"""The edits that the search tries. Each has a cost, and the cheapest are tried first.

A cost says how seldom an edit is the one that is needed: about 1 for another comparison, and 6 for
a product with something far-fetched.
"""

import ast
from collections.abc import Iterator

from rlgrade.search.edits import calls, inserts, operations, replacements, statements, wrappings
from rlgrade.search.edits.sites import Edit, Site
from rlgrade.search.pieces import Piece
from rlgrade.search.terms import Terms
from rlgrade.search.watching import Watch

EXPRESSION_RULES = [*operations.RULES, *replacements.RULES, *calls.RULES, *wrappings.RULES]
STATEMENT_RULES = [*statements.RULES, *inserts.RULES]


def edits_of(piece: Piece, watch: Watch, mentioned: set[str]) -> Iterator[Edit]:
    """Give every edit of the code that ran. An edit of other code could not mend the case."""
    terms = Terms(piece, watch, mentioned)
    for statement in ast.walk(piece.tree):
        if not isinstance(statement, ast.stmt):
            continue
        if statement not in watch.ran and statement is not piece.tree:
            continue
        site = Site(piece, watch, terms, statement)
        if statement is not piece.tree:
            for statement_rule in STATEMENT_RULES:
                yield from statement_rule(site)
        for expression in site.expressions():
            for rule in EXPRESSION_RULES:
                yield from rule(expression)
