"""Reading a submission's file as a list of top-level statements, without running it."""

import __future__

import ast
import contextlib
import functools
import marshal
import re
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any

# A file's path in the submission, and the position of one of its statements.
Place = tuple[str, int]

UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
MAX_JOINED = 8  # Unindented pieces that one statement may span, as `try` and `except` do.
MAX_PIECES = 2000
MAX_NOTEBOOK_LINES = 200  # Each one costs a parse of the file.
# Such as `!pip install x`, `%matplotlib inline`, `files = !ls`, `pip install x` and `np.sum?`.
NOTEBOOK_LINE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?P<indent>[ \t]*)"
    rb"(?:[!%?]|[\w, ]+=[ \t]*[!%]|[\w.]+\?+\s*$|(?:pip3?|conda|cd|ls|mkdir)[ \t]+[^\s=(])"
)

_QUIETING = threading.Lock()  # All threads share the filters of warnings.


@dataclass(frozen=True)
class Source:
    """A file's top level. Some statements are cut into pieces, so that each can fail alone."""

    statements: list[ast.stmt]
    notebook_lines: list[int]  # Lines that only a notebook can run. They are left out.


@dataclass(frozen=True)
class Compiled:
    """A Source that is ready to run, in a form that can be sent to a worker."""

    marshalled: bytes
    notebook_lines: list[int]

    @classmethod
    def of(cls, source: Source, path: str = "") -> "Compiled":
        codes, flags = [], 0
        for statement in source.statements:
            codes.append(compiled(statement, path, flags))
            flags |= codes[-1].co_flags & LAZY_ANNOTATIONS
        return cls(marshal.dumps(codes), source.notebook_lines)

    def codes(self, path: str) -> list[CodeType]:
        """Return the code of each statement, as that of the file at this path."""
        return [_moved(code, path) for code in marshal.loads(self.marshalled)]


def _moved(value: Any, path: str) -> Any:
    """Return some code, or one of its constants, as if it had been compiled here."""
    if isinstance(value, frozenset):  # Its order must not depend on another process's hash seed.
        return frozenset(sorted(value, key=repr))
    if isinstance(value, CodeType):
        constants = tuple(_moved(each, path) for each in value.co_consts)
        return value.replace(co_filename=path, co_consts=constants)
    return value


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    with _QUIETING, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def read_source(content: bytes, path: str) -> Source:
    """Parse a file. Raise SyntaxError for any error but a notebook's line at the top level."""
    tree, forgiven = parse_past_magics(content.splitlines(keepends=True), path)
    for number, first_error in forgiven.items():
        if _is_in_a_definition(tree, number):
            raise first_error
    awaiting = [each for each in tree.body if _awaits(each)] if b"await" in content else []
    statements = [piece for each in tree.body if each not in awaiting for piece in _pieces(each)]
    return Source(statements, sorted([*forgiven, *(each.lineno for each in awaiting)]))


def parse_past_magics(lines: list[bytes], path: str) -> tuple[ast.Module, dict[int, SyntaxError]]:
    """Parse lines, putting `pass` in place of those that only a notebook can run.

    Return the tree, and the error that each such line gave.
    """
    forgiven: dict[int, SyntaxError] = {}
    while True:
        try:
            with _quietly():
                return ast.parse(b"".join(lines), path), forgiven
        except SyntaxError as error:
            number = error.lineno or 0
            if len(forgiven) == MAX_NOTEBOOK_LINES or not _blank_notebook_line(lines, number):
                raise
            forgiven[number] = error


@functools.lru_cache(64)
def _whole(source: bytes) -> Source | None:
    try:
        return read_source(source, "")
    except UNREADABLE:
        return None


@functools.lru_cache(64)
def parse(source: bytes) -> list[ast.stmt]:
    """Parse a file. If it has syntax errors, keep the top-level statements that have none."""
    if whole := _whole(source):
        return whole.statements
    pieces = re.split(rb"(?m)^(?=[A-Za-z_@])", source)[:MAX_PIECES]
    statements, start = [], 0
    while start < len(pieces):
        for end in range(start + 1, start + 1 + MAX_JOINED):
            try:
                statements += read_source(b"".join(pieces[start:end]), "").statements
            except UNREADABLE:
                continue
            start = end - 1
            break
        start += 1
    return statements


def first_line(statement: ast.stmt) -> int:
    """Find where a statement starts, which may be at a decorator."""
    return min(each.lineno for each in [statement, *getattr(statement, "decorator_list", [])])


def compiled(statement: ast.stmt, path: str = "", flags: int = 0) -> CodeType:
    module = ast.Module([statement], [])
    return compile(module, path, "exec", flags, dont_inherit=True, optimize=0)


def compile_error(statement: ast.stmt) -> BaseException | None:
    """Find a syntax error that parsing does not, such as a `return` outside a function."""
    with _quietly():
        try:
            compiled(statement)
        except UNREADABLE as error:
            return error
    return None


def compiles(statement: ast.stmt) -> bool:
    return compile_error(statement) is None


@functools.lru_cache(64)
def compiled_if_sound(source: bytes) -> Compiled | None:
    """Compile a file, unless it has a syntax error."""
    whole = _whole(source)
    with _quietly(), contextlib.suppress(*UNREADABLE):
        return Compiled.of(whole) if whole else None
    return None


def has_syntax_error(source: bytes) -> bool:
    return compiled_if_sound(source) is None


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


def _awaits(node: ast.AST) -> bool:
    """Find an `await` outside any function, as a notebook allows."""
    if isinstance(node, DEFINITIONS):
        return False
    return isinstance(node, ast.Await) or any(map(_awaits, ast.iter_child_nodes(node)))


def _pieces(statement: ast.stmt) -> list[ast.stmt]:
    """Cut an import into one for each name, and an `if` around definitions into its statements."""
    if isinstance(statement, ast.If) and not is_main_block(statement) and _defines(statement):
        return _pieces_of_if(statement)
    return one_for_each_name(statement)


def one_for_each_name(statement: ast.stmt) -> list[ast.stmt]:
    """Cut an import of several names into one for each. Any other statement stays whole."""
    pieces: list[ast.stmt]
    if isinstance(statement, ast.Import):
        pieces = [ast.Import([alias]) for alias in statement.names]
    elif isinstance(statement, ast.ImportFrom):
        module, level = statement.module, statement.level
        pieces = [ast.ImportFrom(module, [alias], level) for alias in statement.names]
    else:
        return [statement]
    return [ast.copy_location(piece, statement) for piece in pieces]


def _defines(block: ast.If) -> bool:
    return any(isinstance(node, (*DEFINITIONS, *IMPORTS)) for node in ast.walk(block))


def _pieces_of_if(block: ast.If) -> list[ast.stmt]:
    """Keep the test's outcome in a variable, and put each statement under an `if` of its own."""
    outcome = f"_if_of_line_{block.lineno}"

    def written(code: str, at: ast.stmt) -> Any:
        (statement,) = ast.parse(code).body
        for node in ast.walk(statement):
            ast.copy_location(node, at)
        return statement

    tested = written(f"{outcome} = True if ... else False", block)
    tested.value.test = block.test
    pieces = [written(f"{outcome} = None", block), tested]  # If the test fails, no branch runs.
    for wanted, branch in [(True, block.body), (False, block.orelse)]:
        for inner in (piece for statement in branch for piece in _pieces(statement)):
            guarded = written(f"if {outcome} is {wanted}: pass", inner)
            guarded.body = [inner]
            pieces.append(guarded)
    return pieces


def is_main_block(statement: ast.stmt) -> bool:
    """Recognise `if __name__ == "__main__":`, which an import does not run."""
    return isinstance(statement, ast.If) and "'__main__'" in ast.dump(statement.test)


def is_import(statement: ast.stmt) -> bool:
    """Recognise an import, also one that stands alone under an `if`."""
    while isinstance(statement, ast.If) and len(statement.body) == 1 and not statement.orelse:
        statement = statement.body[0]
    return isinstance(statement, IMPORTS)


def is_star_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*"


def imported_name(alias: ast.alias) -> str:
    """Return the name that an import binds: `a` for `import a.b`."""
    return alias.asname or alias.name.partition(".")[0]
