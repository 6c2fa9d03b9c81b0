"""Finding the top-level statements by which a demo may have changed how the definitions behave."""

import ast

from rlgrade.submission.imports import module_at, top_module_at
from rlgrade.submission.source import DEFINITIONS, is_import, is_main_block, is_star_import, parse
from rlgrade.submission.toplevel import Identity, TopLevel, identity_of
from rlgrade.submission.uses import Node


def demo_statements(top_level: TopLevel, modules: set[str]) -> dict[Identity, int]:
    """Find those of some modules, each with its line."""
    found = {}
    for path, source in top_level.files.items():
        if path.endswith(".py") and top_module_at(path) in modules:
            overwriting = _overwriting(top_level, path)
            for position, statement in enumerate(parse(source)):
                is_script = _acts(statement) and top_level.is_script((path, position))
                if is_script or statement in overwriting:
                    found[identity_of(path, statement)] = statement.lineno
    return found


def _acts(statement: ast.stmt) -> bool:
    """Say whether a statement does more on import than to give something a name."""
    if is_main_block(statement) or isinstance(statement, DEFINITIONS):
        return False
    return any(
        isinstance(node, ast.Call | ast.Delete)
        or (isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store))
        for node in ast.walk(statement)
    )


def _overwriting(top_level: TopLevel, path: str) -> list[ast.stmt]:
    """Find what follows a definition, and changes a constant or a library's name.

    `for TOLERANCE in …`, `F = torch.eye(3)` and a late `from numpy import *` are such.
    """
    uses, found = top_level.uses, []
    constants: set[Node] = set()
    follows_a_definition = False
    for statement in parse(top_level.files[path]):
        if isinstance(statement, DEFINITIONS):
            follows_a_definition = True
        elif not is_main_block(statement):
            changed = uses.changed_by(module_at(path), statement) & top_level.needed
            redefines = any(
                node in uses.definitions or ".".join(node) in top_level.names for node in changed
            )
            overwrites = changed & constants and not redefines and not is_import(statement)
            if follows_a_definition and (overwrites or is_star_import(statement)):
                found.append(statement)
            constants |= changed
    return found
