"""Importing a submission's files one statement at a time, so that one that fails stops no other."""

import ast
import builtins
import importlib.machinery
import os
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from types import CodeType, ModuleType
from typing import Any

from rlgrade.probe.libraries import Libraries
from rlgrade.submission.helpers import LENT
from rlgrade.submission.source import (
    DEFINITIONS,
    IMPORTS,
    LAZY_ANNOTATIONS,
    Compiled,
    Place,
    compiled,
    imported_name,
    parse,
    read_source,
)


def _ignore(*_: Any) -> None:
    pass


@dataclass(frozen=True)
class Watcher:
    """Whoever wants to know how the imports go. A statement may hang, or end the process."""

    running: Callable[[Place | None], None] = _ignore
    failed: Callable[[Place, BaseException], None] = _ignore
    left_out: Callable[[str, list[int]], None] = _ignore  # A file's notebook lines.


@dataclass(frozen=True)
class Statement:
    """One top-level statement, ready to run."""

    place: Place
    file: bytes
    code: CodeType
    namespace: dict[str, Any]

    @property
    def node(self) -> ast.stmt:
        """Its syntax, which is parsed only when something has gone wrong."""
        return parse(self.file)[self.place[1]]


@dataclass
class Importer:
    """Takes over the importing of the files in one folder."""

    folder: str
    files: dict[str, bytes]
    graded: Collection[str]  # Such as "sums.mean".
    importable: Collection[str]  # The libraries and the given modules.
    skipped: Collection[Place]
    watcher: Watcher
    compiled: dict[str, Compiled] = field(default_factory=dict)  # Some of the files.
    running: Place | None = None
    failures: list[tuple[Statement, BaseException]] = field(default_factory=list)

    def install(self) -> None:
        self.libraries = Libraries(self.folder, self.importable)
        sys.path_hooks.insert(0, self._finder)
        sys.path_importer_cache.pop(self.folder, None)

    def _relative(self, path: str) -> str:
        """Return "tools/" for the folder of that name, and "" for the submission's own."""
        full = os.path.join(os.path.realpath(path), "")
        return full.removeprefix(os.path.join(self.folder, "")).replace(os.sep, "/")

    def _finder(self, entry: str) -> importlib.machinery.FileFinder:
        """Claim a folder of the submission's, as a hook in `sys.path_hooks` does."""
        inside = self._relative(entry)
        if not any(path.startswith(inside) for path in self.files):
            raise ImportError(entry)
        loader: Any = self._loader
        return importlib.machinery.FileFinder(os.path.realpath(entry), (loader, [".py"]))

    def _loader(self, name: str, full_path: str) -> importlib.machinery.SourceFileLoader:
        loader: Any = importlib.machinery.SourceFileLoader(name, full_path)
        path = self._relative(full_path).removesuffix("/")
        if path in self.files:
            loader.exec_module = lambda module: self._run_file(module, path, full_path)
        return loader

    def _run_file(self, module: ModuleType, path: str, full_path: str) -> None:
        namespace, importing = vars(module), self.running
        if not path.startswith(LENT):  # The grader's own files use NumPy in any assignment.
            namespace["__builtins__"] = self.libraries.builtins
        statements = self._compile(path, full_path, namespace)
        callables = dict(vars(builtins))
        for statement in statements:
            if statement.place not in self.skipped:
                self._run(statement)
                callables |= {name: value for name, value in namespace.items() if callable(value)}
        self._undo_overwriting(module, callables, statements)
        if importing is None:
            self._settle_failures()
        self._announce(importing)

    def _compile(self, path: str, full_path: str, namespace: dict[str, Any]) -> list[Statement]:
        """Compile all of a file first, since a syntax error anywhere costs all of it."""
        file = self.files[path]
        ready = self.compiled.get(path) or Compiled.of(read_source(file, full_path), full_path)
        if ready.notebook_lines:
            self.watcher.left_out(path, ready.notebook_lines)
        return [
            Statement((path, position), file, code, namespace)
            for position, code in enumerate(ready.codes(full_path))
        ]

    def _announce(self, place: Place | None) -> None:
        self.running = place
        self.watcher.running(place)

    def _run(self, statement: Statement) -> None:
        self._announce(statement.place)
        try:
            try:
                exec(statement.code, statement.namespace)
            except (NameError, AttributeError, TypeError):
                if not isinstance(statement.node, DEFINITIONS):
                    raise
                # A definition can do without its annotations, which may name a missing library.
                code = compiled(statement.node, statement.code.co_filename, LAZY_ANNOTATIONS)
                exec(code, statement.namespace)
        except MemoryError:  # What filled the memory is still there, so this process is lost.
            raise
        except BaseException as error:
            self.failures.append((statement, error))

    def _settle_failures(self) -> None:
        """Try once more what two files that import each other may have held up. Report the rest."""
        first, self.failures = self.failures, []
        for statement, error in first:
            name = _name_held_up(statement.node, error)
            if name and name not in statement.namespace:
                self._run(statement)
            else:
                self.failures.append((statement, error))
        for statement, error in self.failures:
            self.watcher.failed(statement.place, error)
        self.failures = []

    def _undo_overwriting(
        self, module: ModuleType, callables: dict[str, Any], statements: list[Statement]
    ) -> None:
        """Bring back a function whose name a script took, as `sum = 0` does."""
        for name, value in list(vars(module).items()):
            if callable(callables.get(name)) and not callable(value) and not name.startswith("__"):
                if f"{module.__name__}.{name}" in self.graded or _is_called(name, statements):
                    setattr(module, name, callables[name])


def _name_held_up(node: ast.stmt, error: BaseException) -> str:
    """Return the name that a failed statement may yet define, once the imports are complete."""
    if isinstance(node, IMPORTS):
        return imported_name(node.names[0])
    if isinstance(node, ast.Assign) and isinstance(error, NameError):
        return getattr(node.targets[0], "id", "")
    return node.name if isinstance(node, DEFINITIONS) else ""


def _is_called(name: str, statements: list[Statement]) -> bool:
    """Say whether one of a file's definitions calls a name."""
    definitions = (each.node for each in statements if isinstance(each.node, DEFINITIONS))
    calls = (node for each in definitions for node in ast.walk(each) if isinstance(node, ast.Call))
    return any(isinstance(call.func, ast.Name) and call.func.id == name for call in calls)
