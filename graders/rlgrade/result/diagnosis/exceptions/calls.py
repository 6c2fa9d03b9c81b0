"""A call that cannot be made, and values that cannot be unpacked."""

import ast
import builtins

from rlgrade.common.text import counted
from rlgrade.result.diagnosis import sentences
from rlgrade.result.diagnosis.exceptions.crash import Crash, Found, Rule, a, bare, only
from rlgrade.result.diagnosis.exceptions.lookups import DICTS
from rlgrade.result.diagnosis.syntax import quote

CONTAINERS = ("list", "tuple", "dict", "defaultdict", "ndarray", "Tensor")
NOT_AS_HANDED_OUT = (
    "the `def` of `{}` does not take the arguments that it is called with. Its parameters must be "
    "those of the handout."
)


def _not_callable(crash: Crash, found: Found) -> str:
    kind = bare(found[1])
    callee = crash.one_of_type(kind, [call.func for call in crash.suspects(ast.Call)])
    if not callee:
        return f"{a(kind)} is called as if it were a function."
    cause = crash.misuse(callee, kind, "cannot be called")
    if isinstance(callee, ast.Name) and hasattr(builtins, callee.id):
        return f"{cause} The {sentences.hidden(callee.id)}"
    if kind in CONTAINERS and any(call.args for call in crash.suspects(ast.Call)):
        return f"{cause} An index goes in square brackets."
    return cause


def _signature(crash: Crash, found: Found, problem: str) -> str:
    function = found[1].rpartition("<locals>.")[2]
    if not crash.failure.last_line:
        return NOT_AS_HANDED_OUT.format(function)
    return f"`{function}` {problem}."


def _too_few(crash: Crash, found: Found) -> str:
    if crash.failure.last_line and crash.failure.error.endswith("argument: 'self'"):
        method = bare(found[1])
        return f"`{method}` is called on a class, not on an object. Making one takes brackets."
    return _signature(crash, found, f"is called with {counted(int(found[2]), 'argument')} too few")


def _too_many(crash: Crash, found: Found) -> str:
    extra = counted(int(found[3]) - int(found[2]), "argument")
    is_method = "." in found[1].rpartition("<locals>.")[2]
    note = ", counting the object itself, which is passed as `self`" if is_method else ""
    return _signature(crash, found, f"gets {extra} more than its `def` takes{note}")


def _unknown_keyword(crash: Crash, found: Found) -> str:
    return _signature(crash, found, f"has no parameter called `{found[2]}`")


def _given_twice(crash: Crash, found: Found) -> str:
    return _signature(crash, found, f"is given `{found[2]}` twice, by position and by name")


def _wrong_number(crash: Crash, found: Found) -> str:
    return f"`{bare(found[1])}` takes {found[2]}, but is given {found[3]}."


def _wrong_way(crash: Crash, found: Found) -> str:
    way = "position" if found[2] == "keyword" else "name"
    return f"`{bare(found[1])}` takes its arguments only by {way}."


def _on_the_type(crash: Crash, found: Found) -> str:
    method, kind = found[1], found[2]
    if not any(ast.unparse(each.func) == f"{kind}.{method}" for each in crash.suspects(ast.Call)):
        return ""
    return f"`{method}` is called on the type `{kind}` itself, and not on {a(kind)}."


def _unpacking(crash: Crash) -> tuple[ast.Tuple, str] | None:
    """Find the line's one list of names to unpack into, and say where its values come from."""
    sources = {}
    for node in ast.walk(crash.statement):
        if isinstance(node, ast.Assign):
            sources[node.targets[0]] = quote(node.value)
        elif isinstance(node, ast.For | ast.comprehension):
            member = "a key" if crash.type_of(node.iter) in DICTS else "an item"
            sources[node.target] = f"{member} of {quote(node.iter)}"
    targets = [node for node in ast.walk(crash.statement) if _is_a_list_of_names(node)]
    if len(targets) == 1 and isinstance(targets[0], ast.Tuple) and targets[0] in sources:
        return targets[0], sources[targets[0]]
    return None


def _is_a_list_of_names(node: ast.AST) -> bool:
    return isinstance(node, ast.Tuple | ast.List) and isinstance(node.ctx, ast.Store)


def _wrong_count(crash: Crash, found: Found) -> str:
    unpacking = _unpacking(crash)
    if crash.expression or not unpacking or len(unpacking[0].elts) != int(found[1]):
        return ""  # It is a library that unpacks.
    names, source = unpacking
    has = counted(int(found[2]), "value") if found[2] else f"more than {found[1]} values"
    return f"{source} has {has}, but is unpacked into the {found[1]} names {quote(names)}."


def _not_a_sequence(crash: Crash, found: Found) -> str:
    unpacking = _unpacking(crash)
    if crash.expression or not unpacking:
        return ""
    names, source = unpacking
    return f"{source} is {a(found[1])}, which cannot be unpacked into {quote(names)}."


def _empty(crash: Crash, found: Found) -> str:
    calls = [call for call in crash.suspects(ast.Call) if ast.unparse(call.func) == found[1]]
    call = only(calls)
    what = quote(call.args[0]) if call and call.args else f"what `{found[1]}` is given"
    return f"{what} is empty here, and so has no `{found[1]}`."


def _not_a_number(crash: Crash, found: Found) -> str:
    return f"`{found[1]}` is given the text {found[2]}, which it cannot read as a number."


SIGNATURES: list[Rule] = [
    (r"^TypeError: (\S+)\(\) missing (\d{1,3}) required positional argument", _too_few),
    (
        r"^TypeError: (\S+)\(\) takes (?:from \d+ to )?(\d{1,3}) positional \w+ but (\d{1,3})",
        _too_many,
    ),
    (r"^TypeError: (\S+)\(\) got an unexpected keyword argument '(\w+)'", _unknown_keyword),
    (r"^TypeError: (\S+)\(\) got multiple values for argument '(\w+)'", _given_twice),
    (
        r"^TypeError: \w+\(\) takes no arguments$",
        "the class has no `__init__` to take its arguments.",
    ),
    (
        r"^TypeError: __init__\(\) should return None",
        "`__init__` returns a value, which it may not.",
    ),
]
RULES: list[Rule] = [
    (r"^TypeError: '([\w.]+)' object is not callable", _not_callable),
    (r"^TypeError: (\S+)\(\) takes (.{1,30} arguments?) \((\d+) given\)", _wrong_number),
    (r"^TypeError: (\S+) expected (.{1,30} arguments?), got (\d+)", _wrong_number),
    (r"^TypeError: (\S+)\(\) takes no (keyword|positional) arguments", _wrong_way),
    (r"^TypeError: descriptor '(\w+)' for '(\w+)' objects", _on_the_type),
    (r"^ValueError: .* to unpack \(expected (\d{1,3})(?:, got (\d{1,9}))?\)", _wrong_count),
    (r"^TypeError: cannot unpack non-iterable ([\w.]+) object", _not_a_sequence),
    (r"^ValueError: (max|min)\(\) (?:arg is an empty|iterable argument is empty)", _empty),
    (r"^ValueError: invalid literal for (int)\(\) with base 10: (.{1,40})$", _not_a_number),
    (r"^ValueError: could not convert string to (float): (.{1,40})$", _not_a_number),
]
