"""A variable or an attribute that is not there."""

import ast
import collections
import math
import sys

import numpy as np

from rlgrade.result.diagnosis.exceptions.crash import Crash, Found, Rule, a, bare
from rlgrade.result.diagnosis.syntax import quote

LIBRARIES = {"np", "numpy", "torch", "nn", *sys.stdlib_module_names}
SIZED = ("list", "tuple", "str", "dict", "set")
LENGTHS = ("len", "length", "size")


def _undefined(crash: Crash, found: Found) -> str:
    name, near = crash.failure.missing, crash.failure.suggestion
    if name == "self":
        return "this function has no parameter called `self`."
    if near.startswith("self."):
        return f"`{name}` is not defined here, but `{near}` is."
    if name in LIBRARIES and any(ast.unparse(each.value) == name for each in _attributes(crash)):
        return f"`{name}` is used, but this file does not import it."
    if near:
        return f"`{name}` is not defined, but `{near}` is."
    is_called = any(ast.unparse(call.func) == name for call in crash.suspects(ast.Call))
    for module in (math, collections):
        if is_called and hasattr(module, name):
            return f"`{name}` is not defined. `{module.__name__}` has one, which needs importing."
    return f"nothing called `{name}` is defined where this line runs." if name else ""


def _attributes(crash: Crash) -> list[ast.Attribute]:
    return [node for node in ast.walk(crash.statement) if isinstance(node, ast.Attribute)]


def _unset(crash: Crash, found: Found) -> str:
    return (
        f"`{found[1]}` has no value yet when this line reads it: none of the function's lines that "
        "set it has run."
    )


def _not_exported(crash: Crash, found: Found) -> str:
    near = crash.failure.suggestion
    return f"`{found[2]}` defines no `{found[1]}`{f', but it has `{near}`' if near else ''}."


def _no_attribute(crash: Crash, found: Found) -> str:
    name, kind, near = crash.failure.missing, crash.failure.owner, crash.failure.suggestion
    if not name:
        return ""
    instead = f" It has `{near}`." if near else ""
    if not crash.failure.last_line:
        return f"the check needs `.{name}`, which {_an_object(kind)} does not have.{instead}"
    owners = [each.value for each in _attributes(crash) if each.attr == name]
    owner = crash.one_of_type(kind, owners)
    if not owner:  # The lookup is in a library, or there are several.
        return f"`.{name}` is asked of {_an_object(kind)}, which does not have it.{instead}"
    if kind in ("module", "type"):
        return f"{quote(owner)} has no `{name}`.{instead}"
    if ast.unparse(owner) == "self":
        return f"`self.{name}` is read, but this `{kind}` has not been given one.{instead}"
    cause = crash.misuse(owner, kind, f"has no `.{name}`")
    if kind in SIZED and name in LENGTHS:
        return f"{cause} Its length is `len({ast.unparse(owner)})`."
    if kind in ("list", "tuple") and hasattr(np.ndarray, name):
        return f"{cause} That needs an array."
    return cause if bare(kind) in ("NoneType", "function") else cause + instead


def _an_object(kind: str) -> str:
    return "None" if kind == "NoneType" else f"{a(kind)} object"


RULES: list[Rule] = [
    (r"^(?:UnboundLocal|Name)Error: .*(?:local|free) variable '(\w+)'", _unset),
    (r"^NameError", _undefined),
    (r"^ImportError: cannot import name '(\w+)' from '([\w.]+)'", _not_exported),
    (
        r"^AttributeError: can't set attribute|^FrozenInstanceError|has no setter",
        "this line assigns to a field that cannot be changed.",
    ),
    (r"^AttributeError", _no_attribute),
]
