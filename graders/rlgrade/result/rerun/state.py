"""Whether one call into some files may leave anything behind for the next."""

import ast
import functools
import re

from rlgrade.submission.effects import defined, stored_into
from rlgrade.submission.source import DEFINITIONS, IMPORTS, imported_name, is_main_block, parse

# Such as `lru_cache`, `np.random.seed`, `np.seterr`, `setattr` and `torch.set_grad_enabled`.
LASTING = re.compile(r"cache|seed|^set(?!default$).|^use_|filterwarnings|simplefilter")
CHANGEABLE = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp, ast.Call)


@functools.lru_cache(64)
def may_keep_state(source: bytes) -> bool:
    try:
        return _keeps_state([each for each in parse(source) if not is_main_block(each)])
    except RecursionError:  # It is nested too deeply to tell.
        return True


def _keeps_state(statements: list[ast.stmt]) -> bool:
    shared = {imported_name(each.names[0]) for each in statements if isinstance(each, IMPORTS)}
    shared = shared.union(["cls"], *map(defined, statements))
    return _has_variables(statements) or any(
        (isinstance(statement, DEFINITIONS) and not shared.isdisjoint(stored_into(statement)))
        or any(map(_lasts, ast.walk(statement)))
        for statement in statements
    )


def _has_variables(body: list[ast.stmt]) -> bool:
    """Say whether a file or a class may hold something that can be changed in place."""
    return any(_is_changeable(each) for each in body if not isinstance(each, DEFINITIONS))


def _lasts(node: ast.AST) -> bool:
    match node:
        case ast.Global() | ast.Nonlocal():
            return True
        case ast.Attribute(ast.Call(ast.Name("type")) | ast.Attribute(attr="__class__")):
            return isinstance(node.ctx, ast.Store)
        case ast.Call(ast.Name(word) | ast.Attribute(attr=word)):
            return bool(LASTING.search(word))
        case ast.arguments():
            return any(_is_changeable(each) for each in node.defaults + node.kw_defaults if each)
        case ast.FunctionDef():
            return any(LASTING.search(ast.unparse(each)) for each in node.decorator_list)
        case ast.ClassDef():
            return _has_variables(node.body)
    return False


def _is_changeable(node: ast.AST) -> bool:
    match node:
        case ast.Subscript(ast.Name("Callable")):  # Its list is part of a type.
            return False
    return isinstance(node, CHANGEABLE) or any(map(_is_changeable, ast.iter_child_nodes(node)))
