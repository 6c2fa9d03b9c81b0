"""What a function does with its variables, as far as its source tells."""

import ast
from collections.abc import Iterator

from rlgrade.result.diagnosis.syntax import (
    IN_PLACE_METHODS,
    assignments,
    container,
    every,
    last_name,
    own,
    variable,
    variables_assigned,
    variables_read,
)
from rlgrade.submission.effects import remembered

Loop = ast.For | ast.While
CHANGING_METHODS = {*IN_PLACE_METHODS, "pop", "setdefault"}
CONTAINER_MAKERS = {
    "list",
    "dict",
    "set",
    "defaultdict",
    "Counter",
    "deque",
    "zeros",
    "ones",
    "zeros_like",
}


def blocks(*roots: ast.AST) -> Iterator[list[ast.stmt]]:
    """Find each run of statements that share an indent."""
    for node in every(ast.AST, *roots):
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, field, None), list) and block:
                yield block


def loops(root: ast.AST) -> list[Loop]:
    return [node for node in every(ast.stmt, root) if isinstance(node, Loop)]


def after(statement: ast.stmt, function: ast.FunctionDef) -> list[ast.stmt]:
    """List a function's statements that stand below the end of this one."""
    end = statement.end_lineno or 0
    return [each for each in every(ast.stmt, function) if each.lineno > end]


def changes(name: str, *roots: ast.AST) -> list[ast.expr]:
    """Find where code changes what a variable holds, as `a[i] = 0` and `a.append(0)` do."""
    found: list[ast.expr] = []
    for node in every(ast.expr, *roots):
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) if container(node) == name:
                found.append(node)
            case ast.Call(ast.Attribute(owner, method)) if method in CHANGING_METHODS:
                found += [node] if container(owner) == name else []
    return found if name else []


def is_new_container(node: ast.AST | None) -> bool:
    """Recognise an expression that makes a list, a dict, a set or an array."""
    match node:
        case ast.List() | ast.Dict() | ast.Set() | ast.ListComp() | ast.DictComp():
            return True
        case ast.BinOp(ast.List(), ast.Mult()) | ast.BinOp(_, ast.Mult(), ast.List()):
            return True
        case ast.Call(function):
            return last_name(function) in CONTAINER_MAKERS
    return False


def is_empty(node: ast.AST | None) -> bool:
    """Recognise what a sum or a collection starts from, such as 0, "" or []."""
    match node:
        case ast.Constant(value):
            return value in (0, "") and value is not False
        case ast.List([]) | ast.Tuple([]) | ast.Dict([]):
            return True
        case ast.Call(ast.Name("list" | "dict" | "set"), [], []):
            return True
    return False


def is_never_read(statement: ast.Assign, function: ast.FunctionDef) -> bool:
    """Say whether nothing can read the local variable that a statement has just set."""
    name = variable(statement.targets[0])
    if not isinstance(statement.targets[0], ast.Name) or len(statement.targets) > 1:
        return False
    if any(isinstance(each, ast.Global | ast.Nonlocal) for each in every(ast.stmt, function)):
        return False
    later: list[ast.AST] = [*after(statement, function), *every(ast.Lambda, function)]
    later += every(ast.FunctionDef, *function.body)
    for loop in loops(function):
        sets_it_anew = isinstance(loop, ast.For) and name in variables_assigned(loop.target)
        if statement in every(ast.Assign, loop) and not sets_it_anew:
            later.append(loop)
    return name not in variables_read(*later)


def additions(name: str, code: ast.AST) -> list[ast.stmt]:
    """Find the statements that build on what a variable holds."""
    found: list[ast.stmt] = []
    for statement in every(ast.stmt, code):
        match statement:
            case ast.AugAssign(target) if container(target) == name:
                found.append(statement)
            case ast.Assign([target], value) if variable(target) == name:
                found += [statement] if name in variables_read(value) else []
            case ast.Assign() | ast.Expr() if changes(name, statement):
                found.append(statement)
    return found


def simple(block: list[ast.stmt]) -> list[ast.stmt]:
    """Leave out the statements that have a block under them."""
    return [each for each in block if not hasattr(each, "body")]


def starts_before(loop: Loop, function: ast.FunctionDef) -> dict[str, ast.expr]:
    """Give the value that each variable is last set to above a loop."""
    above = [
        (target, value) for target, value in assignments(function) if target.lineno < loop.lineno
    ]
    return {variable(target): value for target, value in above if variable(target)}


def looped_over(loop: Loop) -> tuple[str, bool]:
    """Name the variable that a `for` loop runs over, and say whether it does so by index."""
    match getattr(loop, "iter", None):
        case ast.Call(ast.Name("range"), [*_, ast.Call(ast.Name("len"), [items])]):
            return variable(items), True
        case ast.Call(ast.Name("enumerate"), [items]):
            return variable(items), False
        case ast.Call(ast.Attribute(items, "items" | "keys"), []):
            return variable(items), False
        case items:
            return variable(items), False


def names_for(name: str, function: ast.FunctionDef) -> list[str]:
    """List a variable, and those that `a = b` makes the same object."""
    pairs = [{variable(target), variable(value)} for target, value in assignments(function)]
    return sorted({name}.union(*(pair for pair in pairs if name in pair)) - {""}) if name else []


@remembered
def returns_a_value(function: ast.FunctionDef) -> bool:
    return any(each.value for each in own(ast.Return, function))


def last_statements(block: list[ast.stmt]) -> list[ast.stmt]:
    """List the statements after which a block may end, with no `return` or `raise`."""
    last = block[-1]
    has_no_break = not every(ast.Break, last)
    match last:
        case ast.Return() | ast.Raise():
            return []
        case ast.While(ast.Constant()) if has_no_break:
            return []
        case ast.For(orelse=orelse) | ast.While(orelse=orelse) if orelse and has_no_break:
            return last_statements(orelse)
        case ast.If(_, body, orelse):
            return last_statements(body) + (last_statements(orelse) if orelse else [last])
        case ast.With(body=body):
            return last_statements(body)
        case ast.Try(body, handlers, orelse):
            branches = [orelse or body, *(handler.body for handler in handlers)]
            return [each for branch in branches for each in last_statements(branch)]
    return [last]
