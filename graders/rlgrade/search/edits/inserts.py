"""Edits that supply a missing statement."""

import ast
import itertools
import re
from collections.abc import Iterator

from rlgrade.search.edits.helpers import helpers_at
from rlgrade.search.edits.sites import Edit, Site
from rlgrade.search.kinds import AMOUNTS, unlikeness
from rlgrade.search.terms import Term

# Methods that take no argument, and are called for their effect.
ACTIONS = ("zero_grad", "backward", "step", "clear", "reverse", "sort")
EMPTY_ANSWERS = ("0", "[]", "None", "False", "()", "''")
EMPTY = {"sequence": "[]", "dict": "{}", "set": "set()", "int": "0", "float": "0.0"}


def inserted(at: Site) -> Iterator[Edit]:
    """Put a new statement after this one and, if it opens its block, also before it."""
    if at.text.startswith("elif "):
        return
    places: list[tuple[int, ast.AST, list[Term]]] = []
    if at.node is at.block[0]:
        places.append((at.start, at.node, at.terms))
    if at.node in at.watch.after:
        inside = [node for node in ast.walk(at.node) if isinstance(node, ast.stmt)]
        places.append((at.stop, max(inside, key=lambda node: node.lineno), at.terms_after))
    for place, neighbour, terms in places:
        is_last = place == at.stop and at.node is at.block[-1]
        is_first = place == at.start and at.parent is at.piece.tree
        variables = [term for term in terms if re.fullmatch(r"(self\.)?\w+", term.text)]
        found = [*_updates(at, variables, terms), *_actions(at, variables), *_copies(at)]
        found += _exits(at, variables, is_last)
        found += _openings(variables) if is_first else []
        following = "".join(at.piece.lines[place : place + 1])
        for cost, text in found:
            # Of the places that would do, the end of a block is the usual one, but for this call.
            if not ("zero_grad" in text and "backward" in following):
                cost += 0.25 if is_last or is_first else 1
            yield Edit(cost, f"add `{text}`", at.piece, neighbour, place, place, [at.indent + text])


def _updates(at: Site, variables: list[Term], terms: list[Term]) -> Iterator[tuple[float, str]]:
    """A variable that a loop should carry on, or that a method should keep, is left as it was."""
    loops = [node for node in at.enclosing() if isinstance(node, ast.For | ast.While)]
    read = {at.piece.text(node) for loop in loops for node in _named_in(loop, ast.Load)}
    changed = {at.piece.text(node) for loop in loops for node in _named_in(loop, ast.Store)}
    simple = [each for each in at.block if isinstance(each, ast.Assign)]
    just_set = {at.piece.text(node) for each in simple for node in _named_in(each, ast.Store)}
    for old in variables:
        if old.text in just_set or not (old.text in read or old.text.startswith("self.")):
            continue
        is_stuck = old.text in read - changed and old.text in at.all_terms.assigned
        base = 1.5 if is_stuck else 2.5
        if old.kind == "int":
            yield from ((base + 0.5, f"{old.text} {sign} 1") for sign in ("+=", "-="))
        if old.kind in EMPTY:
            yield 3.5 if old.kind in AMOUNTS else 2.5, f"{old.text} = {EMPTY[old.kind]}"
        for new in terms:
            if unlikeness(old.value, new.value) == 0:
                yield base + new.cost, f"{old.text} = {new.text}"
            if old.kind in AMOUNTS - {"int"} and new.kind == "float":
                for sign in ("*=", "+="):
                    yield base + 0.5 + new.cost, f"{old.text} {sign} {new.text}"
            if isinstance(old.value, list):
                yield 3.5 + new.cost, f"{old.text}.append({new.text})"


def _named_in(tree: ast.AST, use: type) -> Iterator[ast.AST]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, use):
            yield node


def _copies(at: Site) -> Iterator[tuple[float, str]]:
    """Do once more what the function does elsewhere, as after the last turn of a loop."""
    for node in ast.walk(at.piece.tree):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr) and node not in at.block:
            yield 3, at.piece.text(node)


def _actions(at: Site, variables: list[Term]) -> Iterator[tuple[float, str]]:
    """Call a method for its effect. That belongs where the object's other methods are called."""
    written = "\n".join(at.piece.lines)
    for term, action in itertools.product(variables, ACTIONS):
        if callable(getattr(type(term.value), action, None)):
            cost = 1.5 if f"{term.text}." in written and term.kind in ("object", "tensor") else 3
            yield cost, f"{term.text}.{action}()"
    for cost, function, parameters in at.remembered(helpers_at):
        if all(any(term.text == name for term in variables) for name in parameters):
            yield 1.25 + cost + 1.5 * bool(parameters), f"{function}({', '.join(parameters)})"


def _exits(at: Site, variables: list[Term], is_last: bool) -> Iterator[tuple[float, str]]:
    word = "break" if at.is_in_a_loop else "return"
    for term in variables:
        if term.kind == "flag":
            yield 1.5 + term.cost, f"if {term.text}: {word}"
            yield 2.5 + term.cost, f"if not {term.text}: {word}"
    if is_last:
        yield 2, word
        is_the_end = at.parent is at.piece.tree
        for text in [*(term.text for term in variables), "True", "False", "0"]:
            yield 1.5 if is_the_end else 4.5, f"return {text}"
        for term in variables if is_the_end else []:
            yield 2.5, f"return len({term.text})"


def _openings(variables: list[Term]) -> Iterator[tuple[float, str]]:
    """Deal with an empty argument, or keep the caller's as it was."""
    for term in variables:
        if term.kind in ("sequence", "text", "dict") and not term.value:
            for answer in EMPTY_ANSWERS:
                yield 2, f"if not {term.text}: return {answer}"
        if term.kind in ("sequence", "array", "dict"):
            yield 2.5, f"{term.text} = {term.text}.copy()"
        if term.kind == "int" and term.value < 0:
            yield 2.5, f"{term.text} = abs({term.text})"


RULES = [inserted]
