"""Thinning out a kernel's history, in which each rerun of a cell has repeated its imports."""

import ast
from collections.abc import Collection, Iterable, Iterator

from rlgrade.submission.cells import Cell, Statement, read_cell
from rlgrade.submission.effects import bound_at_top
from rlgrade.submission.source import IMPORTS, is_star_import


def without_repeated_imports(cells: Iterable[Cell], parts: Collection[str]) -> Iterator[Cell]:
    """Blank each import that changes nothing. Hundreds of them would slow every check."""
    bound_by: dict[str, bytes] = {}  # For each name, the statement that last gave it a value.
    for cell in cells:
        repeated, needed = set[int](), set[int]()
        for statement in read_cell(cell).statements:
            node, names = statement.node, bound_at_top(statement.node)
            if is_star_import(node) or isinstance(node, ast.Delete):
                bound_by.clear()
            is_repeat = (
                isinstance(node, IMPORTS)
                and not node.col_offset
                and getattr(node, "module", "") not in parts  # A part may have changed since.
                and all(bound_by.get(name) == statement.code for name in names)
            )
            (repeated if is_repeat else needed).update(_line_numbers(statement))
            bound_by.update(dict.fromkeys(names, statement.code))
        yield _blanked(cell, repeated - needed)


def _line_numbers(statement: Statement) -> range:
    node = statement.node
    return range(statement.line, statement.line + (node.end_lineno or 0) - node.lineno + 1)


def _blanked(cell: Cell, numbers: set[int]) -> Cell:
    if not numbers:
        return cell
    lines = enumerate(cell.text.split("\n"), cell.first_line)
    return cell._replace(text="\n".join("" if n in numbers else line for n, line in lines))
