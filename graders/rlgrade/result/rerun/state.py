"""Whether one call into some files may leave anything behind for the next."""

import ast
import functools
import re

from rlgrade.submission.effects import bound_at_top, defined, stored_into
from rlgrade.submission.source import DEFINITIONS, IMPORTS, imported_name, parse

# Such as `lru_cache`, `np.random.seed`, `np.seterr`, `setattr` and `torch.set_grad_enabled`.
LASTING = re.compile(r"cache|seed|^set(?!default$).|^use_|filterwarnings|simplefilter|^__class__$")
CHANGEABLE = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp, ast.Call)


@functools.lru_cache(64)
def may_keep_state(source: bytes) -> bool:
    statements = parse(source)
    variables, others = set(), set()
    for statement in statements:
        if isinstance(statement, IMPORTS):
            others.add(imported_name(statement.names[0]))
        elif isinstance(statement, DEFINITIONS):
            others |= defined(statement)
        elif _is_changeable(statement):
            variables |= set(bound_at_top(statement))
    return bool(variables) or any(
        others & set(stored_into(statement)) or any(map(_lasts, ast.walk(statement)))
        for statement in statements
    )


def _lasts(node: ast.AST) -> bool:
    match node:
        case ast.Global() | ast.Nonlocal():
            return True
        case ast.Call(ast.Name(word) | ast.Attribute(attr=word)):
            return bool(LASTING.search(word))
        case ast.arguments():
            return any(_is_changeable(each) for each in node.defaults + node.kw_defaults if each)
        case ast.FunctionDef():
            return any(LASTING.search(ast.unparse(each)) for each in node.decorator_list)
        case ast.ClassDef():
            return any(
                _is_changeable(each) for each in node.body if not isinstance(each, DEFINITIONS)
            )
    return False


def _is_changeable(node: ast.AST) -> bool:
    """Say whether an expression or a statement may make something that can change in place."""
    match node:
        case ast.Subscript(ast.Name("Callable")):  # Its list is part of a type.
            return False
        case ast.If(test) if "'__main__'" in ast.dump(test):
            return False
    return isinstance(node, CHANGEABLE) or any(map(_is_changeable, ast.iter_child_nodes(node)))
