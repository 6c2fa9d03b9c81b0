"""Reading a submission's file as a list of top-level statements, without running it."""

import ast
import re
import warnings
from dataclasses import dataclass

# A file's path in the submission, and the position of one of its statements.
Place = tuple[str, int]

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
MAX_NOTEBOOK_LINES = 200  # Each one costs a parse of the file.
# Such as `!pip install x`, `%matplotlib inline`, `files = !ls`, `pip install x` and `np.sum?`.
NOTEBOOK_LINE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?P<indent>[ \t]*)"
    rb"(?:[!%?]|[\w, ]+=[ \t]*[!%]|[\w.]+\?+\s*$|(?:pip3?|conda|cd|ls|mkdir)[ \t]+[^\s=(])"
)


@dataclass(frozen=True)
class Source:
    """A file's top level. Each import statement brings in one name, so that it fails alone."""

    statements: list[ast.stmt]
    notebook_lines: list[int]  # Lines that only a notebook can run. They are left out.


def read_source(content: bytes, path: str) -> Source:
    """Parse a file. Raise SyntaxError for any error but a notebook's line at the top level."""
    lines = content.splitlines(keepends=True)
    forgiven: dict[int, SyntaxError] = {}
    while True:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(b"".join(lines), path)
            break
        except SyntaxError as error:
            number = error.lineno or 0
            if len(forgiven) == MAX_NOTEBOOK_LINES or not _blank_notebook_line(lines, number):
                raise
            forgiven[number] = error
    for number, first_error in forgiven.items():
        if _is_in_a_definition(tree, number):
            raise first_error
    statements = [single for statement in tree.body for single in _one_name_each(statement)]
    return Source(statements, sorted(forgiven))


def _blank_notebook_line(lines: list[bytes], number: int) -> bool:
    """Put `pass` in place of a line, if it is a notebook's. Say whether it was."""
    match = NOTEBOOK_LINE.match(b"".join(lines[number - 1 : number]))
    if not match:
        return False
    last = number
    while last < len(lines) and lines[last - 1].rstrip().endswith(b"\\"):
        last += 1
    lines[number - 1 : last] = [match["indent"] + b"pass\n"] + [b"\n"] * (last - number)
    return True


def _is_in_a_definition(tree: ast.Module, number: int) -> bool:
    definitions = (node for node in ast.walk(tree) if isinstance(node, DEFINITIONS))
    return any(node.lineno <= number <= (node.end_lineno or 0) for node in definitions)


def _one_name_each(statement: ast.stmt) -> list[ast.stmt]:
    singles: list[ast.stmt]
    if isinstance(statement, ast.Import):
        singles = [ast.Import([alias]) for alias in statement.names]
    elif isinstance(statement, ast.ImportFrom):
        module, level = statement.module, statement.level
        singles = [ast.ImportFrom(module, [alias], level) for alias in statement.names]
    else:
        return [statement]
    return [ast.copy_location(single, statement) for single in singles]


def imported_name(alias: ast.alias) -> str:
    """Return the name that an import binds: `a` for `import a.b`."""
    return alias.asname or alias.name.partition(".")[0]
