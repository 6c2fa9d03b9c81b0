"""A call that gets the wrong thing in one of its places.

The exception then comes from deep in a library, and its text points elsewhere. So these rules go by
the call's arguments, and come before those that go by the text.
"""

import ast

from rlgrade.result.diagnosis import sentences
from rlgrade.result.diagnosis.exceptions.crash import Crash, Found, Rule, only
from rlgrade.result.diagnosis.exceptions.lookups import DICTS
from rlgrade.result.diagnosis.syntax import called, every, quote, variable

MAKERS = ("zeros", "ones", "empty")


def _call_of(crash: Crash, *names: str) -> ast.Call | None:
    return only(call for call in crash.suspects(ast.Call) if called(call) in names and call.args)


def _holds(crash: Crash, node: ast.expr, dtype: str) -> bool:
    known = crash.variable(node)
    return bool(known and known.dtype.startswith(dtype))


def _class_for_object(crash: Crash, found: Found) -> str:
    """A field that is read from its class has no value among the line's variables."""
    callees = [node.func for node in crash.parts() if isinstance(node, ast.Call)]
    for node in crash.parts():
        if isinstance(node, ast.Attribute) and crash.type_of(node.value) == "type":
            if not (crash.variable(node) or node in callees or node.attr == crash.failure.missing):
                return (
                    f"{quote(node.value)} is the class itself, so {quote(node)} holds no value. "
                    f"Read `.{node.attr}` from an object of that class."
                )
    return ""


def _shape_in_pieces(crash: Crash, found: Found) -> str:
    call = _call_of(crash, *MAKERS)
    if not call or len(call.args) < 2 or isinstance(call.args[0], ast.Tuple | ast.List):
        return ""
    sizes = ", ".join(map(ast.unparse, call.args))
    return f"`{called(call)}` takes a shape as one tuple: `{ast.unparse(call.func)}(({sizes}))`."


def _array_for_shape(crash: Crash, found: Found) -> str:
    call = _call_of(crash, *MAKERS)
    if not (call and _holds(crash, call.args[0], "float")):
        return ""
    return f"`{called(call)}` takes a shape, but {quote(call.args[0])} is an array of floats."


def _chances_by_position(crash: Crash, found: Found) -> str:
    call = _call_of(crash, "choice")
    if not call or call.keywords:
        return ""
    for argument, parameter in zip(call.args[1:], ("size", "replace"), strict=False):
        names = every(ast.Name, argument) if isinstance(argument, ast.Name | ast.BinOp) else []
        if any(_holds(crash, each, "float") or crash.type_of(each) == "list" for each in names):
            return f"`choice` takes {quote(argument)} for its `{parameter}`. Chances go in `p=…`."
    return ""


def _targets_first(crash: Crash, found: Found) -> str:
    call = _call_of(crash, "cross_entropy", "nll_loss")
    match call.args if call else []:
        case [first, second] if _holds(crash, first, "int") and _holds(crash, second, "float"):
            return f"the arguments are swapped: {quote(second)} goes first, then {quote(first)}."
    return ""


def _number_for_axis(crash: Crash, found: Found) -> str:
    call = _call_of(crash, "mean", "sum", "max", "min")
    if not (call and len(call.args) == 2 and variable(call.func).startswith(("np.", "numpy."))):
        return ""
    if not crash.type_of(call.args[1]).startswith("float"):
        return ""
    return (
        f"{quote(call.func)} takes {quote(call.args[1])} for an axis. The numbers go in one list."
    )


def _key_by_position(crash: Crash, found: Found) -> str:
    call = _call_of(crash, "max", "min")
    for argument in call.args[1:] if call else []:
        if isinstance(argument, ast.Lambda) or crash.type_of(argument) == "function":
            return f"{quote(argument)} is taken for a value to compare. It needs `key=` before it."
    return ""


def _keys_for_values(crash: Crash, found: Found) -> str:
    """Arithmetic within a call meets text or tuples, and the only argument with items is a dict."""
    calls = crash.suspects(ast.Call)
    sized = [each for call in calls for each in call.args if crash.shape_of(each)]
    argument = only(sized)
    if not (crash.expression and argument and crash.type_of(argument) in DICTS):
        return ""
    return sentences.keys_for_values(ast.unparse(argument))


def _value_for_factory(crash: Crash, found: Found) -> str:
    if not _call_of(crash, "defaultdict"):
        return ""
    return "`defaultdict` takes a function that makes the default, such as `float`, not the value."


RULES: list[Rule] = [
    (r"^(Type|Value|Attribute)Error", _class_for_object),
    (r"^TypeError: Cannot interpret .* as a data type", _shape_in_pieces),
    (r"^TypeError: .*integer", _array_for_shape),
    (r"^TypeError: .*integer|truth value of an array", _chances_by_position),
    (r"^(Runtime|NotImplemented|Value|Index)Error", _targets_first),
    (r"^TypeError: .*integer", _number_for_axis),
    (r"^TypeError: '[<>]' not supported", _key_by_position),
    (r"^TypeError: (unsupported operand|'[<>]=?' not supported).*'(str|tuple)'", _keys_for_values),
    (r"^TypeError: first argument must be callable", _value_for_factory),
]
