"""The pieces of a submission that can be edited while it is loaded: functions and constants."""

import ast
import contextlib
import copy
import gc
import sys
from collections.abc import Collection, Iterator
from functools import cached_property
from types import FunctionType
from typing import Any

from rlgrade.search.steps import OutOfSteps, counted
from rlgrade.submission.imports import module_at
from rlgrade.submission.source import first_line, parse
from rlgrade.submission.uses import Node

INDENT = "    "
SWAPPED = ("__code__", "__defaults__", "__kwdefaults__")


class Piece:
    """A function, a method or a top-level constant, rewritten with one statement to a line."""

    def __init__(
        self,
        path: str,
        written: ast.stmt,
        namespace: dict[str, Any],
        function: FunctionType | None = None,
        owner: str = "",
    ) -> None:
        self.path, self.written, self.namespace = path, written, namespace
        self.function, self.owner = function, owner  # The live function, and its class's name.
        bare = _bare(written)
        self.lines = [line for line in ast.unparse(bare).split("\n") if line]
        self.tree = ast.parse("\n".join(self.lines)).body[0]
        # For each node, its line in the student's file.
        self.line_of = {
            node: getattr(original, "lineno", 0)
            for node, original in zip(ast.walk(self.tree), ast.walk(bare), strict=False)
        }

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    @cached_property
    def reads(self) -> dict[str, int]:
        """How often each of the piece's own variables is read."""
        names = [node for node in ast.walk(self.tree) if isinstance(node, ast.Name)]
        own = [node.arg for node in ast.walk(self.tree) if isinstance(node, ast.arg)]
        own += [node.id for node in names if isinstance(node.ctx, ast.Store)]
        read = [node.id for node in names if isinstance(node.ctx, ast.Load)]
        return {name: read.count(name) for name in own if name not in ("self", "_")}

    def text(self, node: Any) -> str:
        """Give the text of an expression."""
        line = self.lines[node.lineno - 1].encode()
        return line[node.col_offset : node.end_col_offset].decode()

    def install(self, lines: list[str]) -> bool:
        """Make the loaded submission run these lines in place of this piece, if it can."""
        try:
            self._install(lines)
        except (Exception, OutOfSteps):  # As for a `break` that has been moved out of its loop.
            return False
        return True

    def _install(self, lines: list[str]) -> None:
        if not self.function:
            self._run("\n".join(lines), self.namespace)
            return
        made: dict[str, Any] = {}
        if self.owner:  # `super()` and private names compile only in a class.
            self._run("\n ".join([f"class {self.owner}:", *counted(lines)]), made)
            made = dict(vars(made[self.owner]))
        else:
            self._run("\n".join(counted(lines)), made)
        new = next(value for value in made.values() if isinstance(value, FunctionType))
        # Whoever holds the function, as an import, a subclass or a decorator does, gets the edit.
        for name in SWAPPED:
            setattr(self.function, name, getattr(new, name))

    @contextlib.contextmanager
    def restored(self) -> Iterator[None]:
        """Put back at the end what is installed now."""
        saved = {name: getattr(self.function, name) for name in SWAPPED if self.function}
        yield
        for name, value in saved.items():
            setattr(self.function, name, value)
        if not self.function:
            self.install(self.lines)

    def _run(self, text: str, variables: dict[str, Any]) -> None:
        exec(compile(text, self.namespace["__file__"], "exec"), self.namespace, variables)


def pieces_of(files: dict[str, bytes], wanted: Collection[Node]) -> Iterator[tuple[Node, Piece]]:
    """Find the loaded pieces of these top-level names, and give each after its name."""
    live = _live_functions()
    for path in sorted(files):
        module = module_at(path)
        if not (path.endswith(".py") and module in sys.modules):
            continue
        namespace = vars(sys.modules[module])
        for statement in parse(files[path]):
            if (name := (module, name_of(statement))) not in wanted:
                continue
            if isinstance(statement, ast.Assign | ast.AnnAssign):
                yield name, Piece(path, statement, namespace)
            for owner, node in functions_in(statement):
                if function := live.get((id(namespace), node.name, first_line(node))):
                    yield name, Piece(path, node, namespace, function, owner)


def name_of(statement: ast.stmt) -> str:
    """Name a function, a class or a constant. A variable that a call makes is none of those."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            has_call = any(isinstance(node, ast.Call) for node in ast.walk(statement))
            return "" if has_call else name
    return ""


def functions_in(statement: ast.stmt, owner: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    """Give a function itself, or a class's methods, each after the name of its class."""
    if isinstance(statement, ast.FunctionDef):
        yield owner, statement
    elif isinstance(statement, ast.ClassDef):
        for inner in statement.body:
            yield from functions_in(inner, statement.name)


def _live_functions() -> dict[tuple[int, str, int], FunctionType]:
    """Find each function by its module's namespace, its name and its first line."""
    functions = [each for each in gc.get_objects() if type(each) is FunctionType]
    return {
        (id(each.__globals__), each.__code__.co_name, each.__code__.co_firstlineno): each
        for each in functions
    }


def _bare(statement: ast.stmt) -> ast.stmt:
    """Copy a statement without what does not bear on its answer, such as its docstrings."""
    statement = copy.deepcopy(statement)
    if isinstance(statement, ast.FunctionDef):
        statement.decorator_list = []
    for node in ast.walk(statement):
        if isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.copy_location(ast.Pass(), node)]
    return statement
