"""Turning the edit that passed into a Repair of the student's file."""

import ast
import textwrap

from rlgrade.search.edits.sites import Edit
from rlgrade.search.edits.wrappings import NUMPY
from rlgrade.spec.repair import Repair


def repair_from(edit: Edit, files: dict[str, bytes], has_a_rival: bool) -> Repair:
    piece = edit.piece
    tidy = ast.unparse(ast.parse("\n".join(edit.applied())))
    before, after = _differing(piece.lines, [line for line in tidy.split("\n") if line])
    lines = files[piece.path].splitlines()
    first, last = piece.written.lineno - 1, piece.written.end_lineno or 0
    indent = lines[first][: piece.written.col_offset].decode() if piece.function else ""
    if not piece.function:  # Other statements may share a constant's line.
        first = last
    lines[first:last] = [textwrap.indent(tidy, indent).encode()]
    return Repair(
        path=piece.path,
        line=edit.line,
        before=before,
        after=after.replace(NUMPY, "np"),
        change=edit.change,
        source=b"\n".join([*lines, b""]).decode("utf-8-sig", "replace"),
        has_a_rival=has_a_rival,
    )


def _differing(old: list[str], new: list[str]) -> tuple[str, str]:
    """Drop the lines that both begin or end with. At least one old line stays, to show where."""
    while len(old) > 1 and new and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    while len(old) > 1 and new and old[0] == new[0]:
        old, new = old[1:], new[1:]
    margin = min(len(line) - len(line.lstrip()) for line in [*old, *new])
    return "\n".join(line[margin:] for line in old), "\n".join(line[margin:] for line in new)
