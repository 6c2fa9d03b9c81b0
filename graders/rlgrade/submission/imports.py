"""Which modules a file imports, read from its source without running it."""

import ast
import functools
import re
from collections.abc import Iterator

from rlgrade.common.graphs import follow
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.effects import remembered
from rlgrade.submission.source import IMPORTS, Compiled, compiled_if_sound, parse

IMPORTING_CALLS = ("import_module", "__import__")
OPTIMIZERS = "torch.optim"  # Their first use takes as long as torch does to load.


@functools.lru_cache(64)
def import_statements(source: bytes) -> list[ast.Import | ast.ImportFrom]:
    """List a file's imports, wherever they stand. A call such as `__import__("x")` is one too."""
    has_calls = any(name.encode() in source for name in IMPORTING_CALLS)
    return [each for statement in parse(source) for each in imports_in(statement, has_calls)]


@remembered
def imports_in(statement: ast.stmt, with_calls: bool = False) -> list[ast.Import | ast.ImportFrom]:
    found = []
    for node in _nodes([statement], expressions=with_calls):
        if isinstance(node, IMPORTS):
            found.append(node)
        elif isinstance(node, ast.Call) and (module := _imported_by_call(node)):
            found.append(ast.Import([ast.alias(module)]))
    return found


def _nodes(statements: list[ast.stmt], expressions: bool) -> Iterator[ast.AST]:
    """Walk the statements in order. Leaving their expressions out saves most of the time."""
    waiting: list[ast.AST] = list(reversed(statements))
    while waiting:
        node = waiting.pop()
        yield node
        children = list(ast.iter_child_nodes(node))[::-1]
        waiting += [child for child in children if expressions or not isinstance(child, ast.expr)]


def _imported_by_call(call: ast.Call) -> str:
    function = getattr(call.func, "attr", getattr(call.func, "id", ""))
    module = getattr(call.args[0], "value", None) if call.args else None
    return module if function in IMPORTING_CALLS and isinstance(module, str) else ""


def imported(files: dict[str, bytes], start: str) -> set[str]:
    """Find the top-level modules that one may import, directly or not, itself included."""

    def imported_by(module: str) -> set[str]:
        names = (name for source in sources(files, {module}) for name in _absolute_imports(source))
        return {name.partition(".")[0] for name in names}

    return follow([start], imported_by)


def _absolute_imports(source: bytes) -> Iterator[str]:
    for statement in import_statements(source):
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif statement.module and not statement.level:
            yield statement.module


def module_at(path: str) -> str:
    """Return "tools.maths" for "tools/maths.py", and "tools" for "tools/__init__.py"."""
    return path.removesuffix(".py").replace("/", ".").removesuffix(".__init__")


def top_module_at(path: str) -> str:
    return module_at(path).partition(".")[0]


def sources(files: dict[str, bytes], modules: set[str]) -> list[bytes]:
    """Return the source files of these modules and packages."""
    return [
        source
        for path, source in sorted(files.items())
        if path.endswith(".py") and top_module_at(path) in modules
    ]


def compiled_for(files: dict[str, bytes], parts: list[str]) -> dict[str, Compiled]:
    """Compile the files that these parts import, so that each of their workers need not."""
    modules = {module for part in parts for module in imported(files, part)}
    paths = [path for path in files if path.endswith(".py") and top_module_at(path) in modules]
    return {path: code for path in paths if (code := compiled_if_sound(files[path]))}


def large_libraries(assignment: Assignment) -> frozenset[str]:
    """List all that a worker may start with: what any part needs, and torch if it is allowed."""
    needed = {module for needs in assignment.manifest.needs.values() for module in needs}
    return frozenset(
        needed | ({"torch", OPTIMIZERS} if "torch" in assignment.outline.libraries else set())
    )


def libraries_for(
    assignment: Assignment, files: dict[str, bytes], parts: list[str]
) -> frozenset[str]:
    """Choose those of the large libraries that a worker for these parts should start with."""
    modules = {module for part in parts for module in imported(files, part)}
    needs = assignment.manifest.needs
    wanted = modules.union(*(needs[module] for module in modules & needs.keys()))
    if "torch" in wanted and any(
        re.search(rb"\boptim\b", each) for each in sources(files, modules)
    ):
        wanted.add(OPTIMIZERS)
    return large_libraries(assignment) & wanted
