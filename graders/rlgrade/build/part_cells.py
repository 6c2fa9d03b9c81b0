"""Cutting the parts' stubs into a notebook's cells, which all share one namespace."""

import ast
from typing import NamedTuple

from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of, short
from rlgrade.submission.effects import bound_at_top
from rlgrade.submission.source import DEFINITIONS, imported_name, is_main_block
from rlgrade.view.notebook import check_call

SET_UP_NAMES = ["check", "experiment"]
Meanings = dict[str, str]  # What each name stands for, written so that equal things are equal.


class Piece(NamedTuple):
    """A top-level statement, with the comments and the empty lines before it."""

    statement: ast.stmt
    text: str


def parts_in_cells(parts: list[str], assignment: Assignment) -> list[str]:
    """Choose those of these parts that can run one after another in the same namespace.

    The others give a name a second meaning, or import from a part that comes later.
    """
    namespace: Meanings = dict.fromkeys(SET_UP_NAMES, "the set-up's")
    chosen: list[str] = []
    for place, part in enumerate(parts):
        statements = ast.parse(assignment.outline.stubs[part]).body
        own = {
            name: meaning
            for statement in statements
            if not _only_repeats(statement, chosen) and not is_main_block(statement)
            for name, meaning in _meanings(statement, part, assignment).items()
        }
        clashes = any(namespace.get(name, meaning) != meaning for name, meaning in own.items())
        looks_ahead = any(_imports_from(statement, parts[place:]) for statement in statements)
        if not (clashes or looks_ahead):
            chosen.append(part)
            namespace |= own
    return chosen


def part_cells(part: str, in_cells: list[str], assignment: Assignment) -> list[str]:
    """Write a part's code cells: one for each definition, and a check after each graded one."""
    stub = assignment.outline.stubs[part]
    checks = {
        short(name): check_call(name, assignment.names)
        for name in assignment.names
        if part_of(name) == part and name not in assignment.outline.skipped
    }
    if part not in in_cells:
        return [f"%%writefile {part}.py\n{stub.rstrip()}", *checks.values()]
    cells = [""]
    for statement, text in _pieces(stub):
        if isinstance(statement, DEFINITIONS):
            cells += [text, checks.pop(statement.name, ""), ""]
        elif not _only_repeats(statement, in_cells) and not is_main_block(statement):
            cells[-1] += text
    return [cell.strip() for cell in [*cells, *checks.values()] if cell.strip()]


def _meanings(statement: ast.stmt, part: str, assignment: Assignment) -> Meanings:
    if isinstance(statement, ast.Import):
        return {imported_name(a): a.name if a.asname else imported_name(a) for a in statement.names}
    if isinstance(statement, ast.ImportFrom):
        names = [alias for alias in statement.names if alias.name != "*"]
        return {imported_name(alias): f"{statement.module}.{alias.name}" for alias in names}
    # Two stubs may read alike, and still be filled in differently.
    code = ast.unparse(statement)
    return {
        name: f"{part}.{name}"
        if f"{part}.{name}" in assignment.names or "NotImplementedError" in code
        else code
        for name in bound_at_top(statement)
    }


def _imports_from(statement: ast.stmt, parts: list[str]) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module in parts


def _only_repeats(statement: ast.stmt, in_cells: list[str]) -> bool:
    """Recognise an import of names that the cells of another part define already."""
    aliases = getattr(statement, "names", [])
    return _imports_from(statement, in_cells) and not any(alias.asname for alias in aliases)


def _pieces(stub: str) -> list[Piece]:
    """Cut a file into pieces. Its docstring becomes a comment, which a cell does not echo."""
    tree, lines = ast.parse(stub), stub.split("\n")
    ends = [statement.end_lineno for statement in tree.body[:-1]]
    pieces = [
        Piece(statement, "".join(f"{line}\n" for line in lines[start:end]))
        for statement, start, end in zip(tree.body, [0, *ends], [*ends, None], strict=True)
    ]
    if docstring := ast.get_docstring(tree):
        comment = "".join(f"# {line}".rstrip() + "\n" for line in docstring.split("\n"))
        pieces[0] = Piece(tree.body[0], comment)
    return pieces
