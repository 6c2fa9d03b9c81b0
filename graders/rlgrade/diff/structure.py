"""Finding the one place where code differs from the reference's, if there is only one.

Code that fails, and is the reference's but for one place, has its fault in that place. Of two
places, either may be harmless, so nothing is known and nothing is marked.
"""

import ast
import copy
import difflib
import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from rlgrade.diff.definitions import Definition, FileLine, Pair
from rlgrade.diff.statements import Flattener, Statement, Token, Variable
from rlgrade.submission.source import DEFINITIONS

MAX_STATEMENTS = 3  # That are added or missing. More are another way to do it, and not a slip.
MIN_SHARED = 0.6  # Of the tokens, if a statement is the whole body of a function.
Names = dict[Variable, Variable]  # The reference's variable for each of the student's.
Key = tuple[object, ...]


class Place(NamedTuple):
    """Statements that differ. One side has none if the other has added them."""

    ours: list[Statement]
    theirs: list[Statement]
    is_moved: bool = False  # They are the same, but in another block or another order.


class Difference(NamedTuple):
    ours: set[FileLine]
    theirs: set[FileLine]
    is_moved: bool


def only_difference(pairs: list[Pair]) -> Difference | None:
    if not any(ours for ours, _ in pairs):  # The name is imported from a library.
        return None
    try:
        ours, theirs = _flattened(pairs)
    except RecursionError:  # Nested too deeply to be the reference's code.
        return None
    names: Names = {}
    start = _same_at_start(ours, theirs, names)
    end = _same_at_start(ours[start:][::-1], theirs[start:][::-1], names)
    places = _places(ours, theirs, start, end, names)
    if len(places) != 1:
        return None
    (place,) = places
    if place.is_moved:
        return Difference(_lines(place.ours), _lines(place.theirs), is_moved=True)
    if not _is_a_slip(place, ours, names):
        return None
    return Difference(*_changed_lines(place, names), is_moved=False)


def _flattened(pairs: list[Pair]) -> tuple[list[Statement], list[Statement]]:
    """Flatten both sides, with their definitions and methods in the same order."""
    ours, theirs = [a for a, _ in pairs if a], [b for _, b in pairs if b]
    shared = set(_defined_names(ours)) & set(_defined_names(theirs))
    order = [name for name in _defined_names(theirs) if name in shared]

    def flat(side: list[Definition]) -> list[Statement]:
        flattener = Flattener(side, shared)
        return [each for one in side for each in flattener.statements(_in_order(one, order))]

    return flat(ours), flat(theirs)


def _defined_names(definitions: list[Definition]) -> list[str]:
    classes = [each.node for each in definitions if isinstance(each.node, ast.ClassDef)]
    methods = [node.name for each in classes for node in each.body if isinstance(node, DEFINITIONS)]
    return [each.name for each in definitions] + methods


def _in_order(definition: Definition, order: list[str]) -> Definition:
    """Sort a class's methods. Whatever `order` does not name comes first."""
    if not isinstance(definition.node, ast.ClassDef):
        return definition
    ranks = {name: rank for rank, name in enumerate(order)}
    node = copy.copy(definition.node)
    node.body = sorted(node.body, key=lambda each: ranks.get(getattr(each, "name", ""), -1))
    return replace(definition, node=node)


def _same_at_start(ours: list[Statement], theirs: list[Statement], names: Names) -> int:
    """Count the leading statements that are the same, and add their variables to `names`."""
    for count, (left, right) in enumerate(zip(ours, theirs, strict=False)):
        if not _match(left, right, names):
            return count
    return min(len(ours), len(theirs))


def _match(ours: Statement, theirs: Statement, names: Names) -> bool:
    """Tell whether two are the same but for renaming. If so, add their variables to `names`."""
    if len(ours.tokens) != len(theirs.tokens):
        return False
    found = dict(names)
    for (left, _), (right, _) in zip(ours.tokens, theirs.tokens, strict=True):
        if isinstance(left, Variable) and isinstance(right, Variable):
            if left not in found and right not in found.values():
                found[left] = right
            if found.get(left) != right:
                return False
        elif left != right:
            return False
    names.update(found)
    return True


def _places(
    ours: list[Statement], theirs: list[Statement], start: int, end: int, names: Names
) -> list[Place]:
    """Find all that differs, given how many statements agree at the start and at the end."""
    left, right = ours[start : len(ours) - end], theirs[start : len(theirs) - end]
    partners = dict(zip(ours[:start], theirs, strict=False))
    partners |= zip(ours[::-1][:end], theirs[::-1], strict=False)
    our_keys = [_key(each.tokens, names) for each in left]
    their_keys = [_key(each.tokens, _own(names)) for each in right]
    places = []
    for tag, i, i_end, j, j_end in _matcher(our_keys, their_keys).get_opcodes():
        if tag != "equal":
            places.append(Place(left[i:i_end], right[j:j_end]))
            continue
        for mine, other in zip(left[i:i_end], right[j:j_end], strict=True):
            if _match(mine, other, names):
                partners[mine] = other
            else:
                places.append(Place([mine], [other]))
    if len(places) == 2 and (moved := _as_one_move(places, names)):
        partners |= zip(moved.ours, moved.theirs, strict=True)
        others = [each for each in _in_other_blocks(ours, partners, []) if each not in moved.ours]
        return places if others else [moved]
    strays = _in_other_blocks(ours, partners, places)
    if not strays:
        return places
    is_one_run = len({(each.parent, partners[each].parent) for each in strays}) == 1
    groups = [strays] if is_one_run else [[each] for each in strays]
    return places + [Place(each, [partners[one] for one in each], True) for each in groups]


def _as_one_move(places: list[Place], names: Names) -> Place | None:
    """Join the statements that are missing in one place with the same ones, added in another."""
    added, missing = sorted(places, key=lambda place: len(place.theirs))
    if added.theirs or missing.ours or len(added.ours) != len(missing.theirs):
        return None
    if _same_at_start(added.ours, missing.theirs, names) < len(added.ours):
        return None
    return Place(added.ours, missing.theirs, is_moved=True)


def _in_other_blocks(
    ours: list[Statement], partners: dict[Statement, Statement], places: list[Place]
) -> list[Statement]:
    """Find statements that fell out of a block or into one. A head on one side only is no block."""
    heads = dict(partners)
    for place in places:
        changed = ([each for each in side if each.is_head] for side in (place.ours, place.theirs))
        heads |= zip(*changed, strict=False)
    their_heads = {theirs: theirs for theirs in heads.values()}

    def block_of(statement: Statement, known: dict[Statement, Statement]) -> Statement | None:
        parent = statement.parent
        while parent and parent not in known:
            parent = parent.parent
        return known[parent] if parent else None

    return [
        each
        for each in ours
        if each in partners and block_of(each, heads) is not block_of(partners[each], their_heads)
    ]


def _is_a_slip(place: Place, ours: list[Statement], names: Names) -> bool:
    """Tell a small change from a function that is written in another way."""
    if not (place.ours and place.theirs):
        return len(place.ours + place.theirs) <= MAX_STATEMENTS
    if len(place.ours) > 1 or len(place.theirs) > 1:  # Some of them may be harmless.
        return False
    (mine,), (other,) = place.ours, place.theirs
    is_alone = [each for each in ours if each.parent is mine.parent] == [mine]
    if not (is_alone and mine.parent and mine.parent.is_definition):
        return True
    left, right = _key(mine.tokens, names), _key(other.tokens, _own(names))
    shared = sum(block.size for block in _matcher(left, right).get_matching_blocks())
    return shared >= MIN_SHARED * max(len(left), len(right))


def _changed_lines(place: Place, names: Names) -> tuple[set[FileLine], set[FileLine]]:
    """Find a place's lines. Of one statement on several lines, take only those that differ."""
    if not (place.ours and place.theirs):
        return _lines(place.ours), _lines(place.theirs)
    (ours,), (theirs,) = place.ours, place.theirs
    left, right = _key(ours.tokens, names), _key(theirs.tokens, _own(names))
    start = _equal_at_start(left, right)
    end = _equal_at_start(left[start:][::-1], right[start:][::-1])

    def lines(side: Statement) -> set[FileLine]:
        changed = side.tokens[start : max(len(side.tokens) - end, start + 1)] or side.tokens
        return {(side.path, token.line) for token in changed}

    return lines(ours), lines(theirs)


def _equal_at_start(ours: Key, theirs: Key) -> int:
    pairs = zip(ours, theirs, strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _lines(statements: list[Statement]) -> set[FileLine]:
    return {(each.path, token.line) for each in statements for token in each.tokens}


def _own(names: Names) -> Names:
    """Give the `names` with which the reference's side stays as it is."""
    return {theirs: theirs for theirs in names.values()}


def _key(tokens: Iterable[Token], names: Names) -> Key:
    """Spell tokens in the reference's variables. Those that are not matched yet are all alike."""
    return tuple(names.get(each) if isinstance(each, Variable) else each for each, _ in tokens)


def _matcher(ours: Iterable[object], theirs: Iterable[object]) -> difflib.SequenceMatcher[object]:
    return difflib.SequenceMatcher(None, list(ours), list(theirs), autojunk=False)
