"""Edits that supply a missing statement."""

import ast
import itertools
import re
from collections.abc import Iterator

from rlgrade.search.edits.sites import Edit, Site
from rlgrade.search.kinds import AMOUNTS, unlikeness
from rlgrade.search.terms import Term

# Methods that take no argument, and are called for their effect.
ACTIONS = ("zero_grad", "backward", "step", "clear", "reverse", "sort")
EMPTY_ANSWERS = ("0", "[]", "None", "False", "()")


def inserted(at: Site) -> Iterator[Edit]:
    """Put a new statement after this one and, if it opens its block, also before it."""
    if at.text.startswith("elif "):
        return
    places = [(at.start, at.terms)] if at.node is at.block[0] else []
    if at.node in at.watch.after:
        places.append((at.stop, at.terms_after))
    for place, terms in places:
        is_last = place == at.stop and at.node is at.block[-1]
        is_first = place == at.start and at.parent is at.piece.tree
        variables = [term for term in terms if re.fullmatch(r"(self\.)?\w+", term.text)]
        found = [
            *_updates(at, variables, terms),
            *_actions(variables),
            *_exits(at, variables, is_last),
        ]
        found += _empty_cases(variables) if is_first else []
        for cost, text in found:
            cost += 0 if is_last or is_first else 1
            yield Edit(cost, f"add `{text}`", at.piece, at.node, place, place, [at.indent + text])


def _updates(at: Site, variables: list[Term], terms: list[Term]) -> Iterator[tuple[float, str]]:
    """A variable that a loop should carry on, or that a method should keep, is left as it was."""
    read = _read_in_loop(at)
    for old in variables:
        if old.text not in read and not old.text.startswith("self."):
            continue
        if old.kind == "int":
            yield from ((2.5, f"{old.text} {sign} 1") for sign in ("+=", "-="))
        if empty := {
            "sequence": "[]",
            "dict": "{}",
            "set": "set()",
            "int": "0",
            "float": "0.0",
        }.get(old.kind):
            yield 2.5 if old.kind not in AMOUNTS else 3.5, f"{old.text} = {empty}"
        for new in terms:
            if new.cost > 2:
                continue
            if unlikeness(old.value, new.value) == 0:
                yield 2 + new.cost, f"{old.text} = {new.text}"
            if old.kind in AMOUNTS - {"int"} and new.kind == "float":
                yield from (
                    (2.5 + new.cost, f"{old.text} {sign} {new.text}") for sign in ("*=", "+=")
                )
            if isinstance(old.value, list):
                yield 3.5 + new.cost, f"{old.text}.append({new.text})"


def _read_in_loop(at: Site) -> set[str]:
    loops = [node for node in at.enclosing() if isinstance(node, ast.For | ast.While)]
    return {node.id for loop in loops for node in ast.walk(loop) if isinstance(node, ast.Name)}


def _actions(variables: list[Term]) -> Iterator[tuple[float, str]]:
    for term, action in itertools.product(variables, ACTIONS):
        if callable(getattr(type(term.value), action, None)):
            yield (
                3 if term.kind in ("sequence", "array", "dict") else 1.5,
                f"{term.text}.{action}()",
            )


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
            yield 1.5 if is_the_end else 4, f"return {text}"
        for term in variables if is_the_end else []:
            yield 2.5, f"return len({term.text})"


def _empty_cases(variables: list[Term]) -> Iterator[tuple[float, str]]:
    for term in variables:
        if term.kind in ("sequence", "text", "dict") and not term.value:
            for answer in EMPTY_ANSWERS:
                yield 2, f"if not {term.text}: return {answer}"
        if term.kind in ("sequence", "array", "dict"):
            yield 2.5, f"{term.text} = {term.text}.copy()"


RULES = [inserted]
