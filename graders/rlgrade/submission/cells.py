"""What one cell of a notebook does, read without running it."""

import ast
import functools
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from rlgrade.submission import places
from rlgrade.submission.source import (
    UNREADABLE,
    compile_error,
    first_line,
    is_main_block,
    one_for_each_name,
    parse_past_magics,
)

CELL_MAGIC = re.compile(rb"\s*%%(?P<name>\w+)(?P<words>.*)")
WRITING = (b"writefile", b"file")
RUNNING = (b"time", b"capture", b"prun")  # The magics whose cell runs as any other does.
TIMED = re.compile(rb"^(?P<before>\s*(?:[\w, ]+=\s*)?)%time[ \t]+")
RUN = re.compile(rb"^%run[ \t]+(?:-\w[ \t]+)*(?:\./)?(?P<module>\w+)\.py\s*$")
DEFINED = re.compile(rb"(?m)^[ \t]?(?:def|class)[ \t]+(\w+)")


class Cell(NamedTuple):
    label: str  # Such as "cell 7".
    text: str
    first_line: int = 1  # In an exported script, the cells share its label and its line numbers.


class Statement(NamedTuple):
    """A statement at the top level of a cell."""

    node: ast.stmt
    label: str
    line: int
    code: bytes

    @property
    def marked(self) -> bytes:
        return places.marked(self.label, self.line, self.code)


class Broken(NamedTuple):
    """Code that Python cannot read."""

    names: list[str]  # Those that it seems meant to define.
    why: str  # Such as "cell 7, line 2 has a syntax error (invalid syntax)".


class Written(NamedTuple):
    """What a `%%writefile` cell writes."""

    path: str
    marked: bytes
    appends: bool


@dataclass(frozen=True)
class Contents:
    statements: list[Statement] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)
    written: Written | None = None


@functools.lru_cache(4096)
def read_cell(cell: Cell) -> Contents:
    """Read a cell as IPython would. One with a syntax error does nothing at all."""
    lines = cell.text.encode(errors="replace").splitlines(keepends=True)
    start = next((n for n, line in enumerate(lines) if line.strip()[:1] not in b"#"), len(lines))
    if magic := CELL_MAGIC.match(b"".join(lines[start : start + 1])):
        body = b"".join(lines[start + 1 :])
        body_line = cell.first_line + start + 1
        if magic["name"] in WRITING:
            return _writing(magic["words"].decode(), places.marked(cell.label, body_line, body))
        if magic["name"] in RUNNING:
            return read_cell(Cell(cell.label, body.decode(), body_line))
        return Contents()
    lines = _as_python(lines, start)
    try:
        tree, _ = parse_past_magics(lines, "")
    except UNREADABLE as error:
        return Contents(broken=[_broken(cell, b"".join(lines), error)])
    contents = Contents()
    for node in _top_level(tree.body):
        statement = _statement(cell, lines, node)
        if fault := compile_error(node):
            contents.broken.append(_broken(cell, statement.code, fault))
        else:
            contents.statements.append(statement)
    return contents


def _writing(words: str, marked: bytes) -> Contents:
    options = {"-a", "--append"} & set(words.split())
    path = " ".join(word for word in words.split() if word not in options).strip("'\"")
    return Contents(written=Written(path.replace("\\", "/"), marked, appends=bool(options)))


def _as_python(lines: list[bytes], start: int) -> list[bytes]:
    """Take off the indent of a cell that was pasted with one, and spell out two magics."""
    first = b"".join(lines[start : start + 1])
    indent = first[: len(first) - len(first.lstrip())]
    lines = [TIMED.sub(rb"\g<before>", line.removeprefix(indent)) for line in lines]
    return [RUN.sub(rb"from \g<module> import *\n", line) for line in lines]


def _top_level(nodes: list[ast.stmt]) -> list[ast.stmt]:
    """List what runs. In a notebook, so does the body of `if __name__ == "__main__":`."""
    found = []
    for node in nodes:
        if isinstance(node, ast.If) and is_main_block(node):
            found += _top_level(node.body)
        else:
            found += one_for_each_name(node)
    return found


def _statement(cell: Cell, lines: list[bytes], node: ast.stmt) -> Statement:
    first = first_line(node)
    own = lines[first - 1 : node.end_lineno]
    shares_a_line = node.col_offset or own[-1][node.end_col_offset :].lstrip().startswith(b";")
    is_rewritten = shares_a_line or isinstance(node, ast.Import | ast.ImportFrom)
    code = ast.unparse(node).encode(errors="replace") if is_rewritten else b"".join(own)
    return Statement(node, cell.label, cell.first_line + first - 1, code)


def _broken(cell: Cell, code: bytes, error: BaseException) -> Broken:
    line = cell.first_line + (getattr(error, "lineno", None) or 1) - 1
    reason = getattr(error, "msg", None) or "Python cannot read it"
    names = [name.decode() for name in DEFINED.findall(code)]
    return Broken(names, f"{cell.label}, line {line} has a syntax error ({reason})")
