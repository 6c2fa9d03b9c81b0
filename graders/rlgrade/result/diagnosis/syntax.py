"""Small questions about a piece of syntax."""

import ast
import difflib
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar, cast

from rlgrade.submission.effects import remembered
from rlgrade.submission.source import DEFINITIONS

Kind = TypeVar("Kind", bound=ast.AST)
LONGEST_QUOTE = 60
# These change their object, and return None.
IN_PLACE_METHODS = {
    *("add", "append", "clear", "discard", "extend"),
    *("insert", "remove", "reverse", "sort", "update"),
}
NEAR = 0.8  # How alike two names must be for one to pass for a misspelling of the other.


@remembered
def _walked(root: ast.AST) -> list[ast.AST]:
    found, waiting = [], [root]
    while waiting:
        found.append(node := waiting.pop())
        waiting += reversed(list(ast.iter_child_nodes(node)))
    return found


@remembered
def _of_kind(kind: type, root: ast.AST) -> list[Any]:
    return [node for node in _walked(root) if isinstance(node, kind)]


def every(kind: type[Kind], *roots: ast.AST) -> list[Kind]:
    """List the nodes of one kind in some code, from the top down."""
    return [node for root in roots for node in _of_kind(cast(Any, kind), root)]


def own(kind: type[Kind], root: ast.AST) -> Iterator[Kind]:
    """Find the nodes of one kind in some code, but not in the functions that it defines."""
    for child in ast.iter_child_nodes(root):
        if isinstance(child, kind):
            yield child
        if not isinstance(child, (*DEFINITIONS, ast.Lambda)):
            yield from own(kind, child)


@remembered
def variable(node: ast.AST | None) -> str:
    """Write a variable such as `a` or `self.a`. Any other expression gives ""."""
    if isinstance(node, ast.Attribute) and (owner := variable(node.value)):
        return f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST | None) -> str:
    """Return `f` for `f`, and for `a[0].f`."""
    return node.attr if isinstance(node, ast.Attribute) else variable(node)


def called(call: ast.Call) -> str:
    """Return "zeros" for `np.zeros(3)`."""
    return last_name(call.func)


def container(node: ast.AST) -> str:
    """Write `self.a` for `self.a[i][j]`, and for `self.a`."""
    while isinstance(node, ast.Subscript):
        node = node.value
    return variable(node)


def uses_of(name: str, *roots: ast.AST) -> list[ast.expr]:
    """List the places where some code reads or assigns a variable."""
    return [node for node in every(ast.expr, *roots) if name and variable(node) == name]


def is_assigned(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def variables_read(*roots: ast.AST) -> set[str]:
    """Find the variables that some code reads, also as `a += 1` does."""
    read = [node for node in every(ast.expr, *roots) if not is_assigned(node)]
    updated = [node.target for node in every(ast.AugAssign, *roots)]
    return set(map(variable, [*read, *updated])) - {""}


def variables_assigned(*roots: ast.AST) -> set[str]:
    return {variable(node) for node in every(ast.expr, *roots) if is_assigned(node)} - {""}


def assignments(*roots: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Find the target and the value of each plain assignment."""
    for node in every(ast.stmt, *roots):
        if isinstance(node, ast.Assign):
            yield from ((target, node.value) for target in node.targets)
        elif isinstance(node, ast.AnnAssign) and node.value:
            yield node.target, node.value


def parameters(function: ast.FunctionDef) -> list[str]:
    return [each.arg for each in every(ast.arg, function.args)]


def methods_of(cls: ast.ClassDef) -> dict[str, ast.FunctionDef]:
    return {each.name: each for each in cls.body if isinstance(each, ast.FunctionDef)}


def is_stub(definition: ast.FunctionDef | ast.ClassDef) -> bool:
    """Say whether a definition does nothing, or only raises NotImplementedError."""
    for statement in definition.body:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Raise() if uses_of("NotImplementedError", statement):
                pass
            case ast.FunctionDef() if is_stub(statement):
                pass
            case _:
                return False
    return True


def quote(node: ast.AST) -> str:
    """Write some code between backticks, on one line, and cut short if it is long."""
    text = ast.unparse(node).partition("\n")[0]
    return f"`{text}`" if len(text) <= LONGEST_QUOTE else f"`{text[:LONGEST_QUOTE]}…`"


def nearest(name: str, others: Iterable[str]) -> str:
    """Find another name that differs from this one by a typo, by case or by underscores."""

    def letters(text: str) -> str:
        return text.replace("_", "").lower()

    by_letters = {letters(other): other for other in sorted(others) if other != name}
    found = difflib.get_close_matches(letters(name), by_letters, n=1, cutoff=NEAR)
    return by_letters[found[0]] if found else ""


def is_call_of(name: str, node: ast.AST) -> bool:
    """Recognise a call of a function or a method, also as a statement."""
    call = node.value if isinstance(node, ast.Expr) else node
    return isinstance(call, ast.Call) and last_name(call.func) == name
