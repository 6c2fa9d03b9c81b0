"""Which calls are made only for their results."""

import ast

from rlgrade.result.diagnosis.slips.flow import returns_a_value
from rlgrade.result.diagnosis.slips.scene import Scene
from rlgrade.result.diagnosis.syntax import every, is_assigned, last_name, variable

BUILTINS = "abs float int len list max min range reversed round set sorted str sum tuple".split()
METHODS = """
    capitalize join lower lstrip replace rstrip split strip title upper
    difference intersection union
    astype clamp clip copy detach flatten mean reshape round squeeze sum transpose unsqueeze
""".split()
# A list's `append`, `insert` and `sort` change it, but NumPy's functions of those names do not.
LIBRARY_FUNCTIONS = """
    abs append array asarray cat concatenate delete exp flip hstack insert log maximum minimum
    sort sqrt stack vstack where
""".split()
ACTIONS = (ast.Raise, ast.Assert, ast.Global, ast.Nonlocal, ast.AugAssign, ast.Delete)


def is_pure(call: ast.Call, scene: Scene) -> bool:
    """Say whether a call surely gives a new value, and changes nothing."""
    name = last_name(call.func)
    if any(keyword.arg in ("out", "inplace", "copy") for keyword in call.keywords):
        return False
    if functions := [each for each in scene.functions if each.name == name]:
        return variable(call.func) in (name, f"self.{name}") and all(map(_only_returns, functions))
    if not isinstance(call.func, ast.Attribute):
        return name in BUILTINS and not every(ast.Call, *call.args)
    is_a_library = variable(call.func.value) in scene.libraries
    return name in METHODS or (is_a_library and name in LIBRARY_FUNCTIONS)


def _only_returns(function: ast.FunctionDef) -> bool:
    calls = [call for call in every(ast.Call, function) if variable(call.func) != function.name]
    callees = {last_name(call.func) for call in calls}
    parts = [*every(ast.Attribute, function), *every(ast.Subscript, function)]
    acts = any(isinstance(each, ACTIONS) for each in every(ast.stmt, function))
    if acts or any(map(is_assigned, parts)) or callees - {*BUILTINS, *METHODS}:
        return False
    return returns_a_value(function)
