"""An index or a key that does not fit what it is used on."""

import ast

from rlgrade.common.text import counted
from rlgrade.result.diagnosis import sentences
from rlgrade.result.diagnosis.exceptions.crash import Crash, Found, Rule, a, bare, only
from rlgrade.result.diagnosis.syntax import called, quote

SEQUENCES = ("list", "tuple", "str", "range", "deque")
ARRAYS = ("ndarray", "Tensor", "Parameter")
DICTS = ("dict", "defaultdict", "OrderedDict", "Counter")


def _failed(crash: Crash, kinds: tuple[str, ...]) -> ast.Subscript | None:
    """Find the lookup that raised. The others in a container of these kinds have values."""
    nodes = [node for node in crash.suspects(ast.Subscript) if not crash.variable(node)]
    sure = [node for node in nodes if _family(crash, node.value) is kinds]
    unsure = [node for node in nodes if not crash.type_of(node.value)]
    return only(sure or unsure)


def _family(crash: Crash, node: ast.expr) -> tuple[str, ...]:
    for family in (SEQUENCES, ARRAYS, DICTS):
        if crash.type_of(node) in family:
            return family
    return SEQUENCES if crash.shape_of(node) else ()  # Such as a named tuple.


def _indices(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _out_of_range(crash: Crash, found: Found) -> str:
    node = _failed(crash, SEQUENCES)
    if not node:
        return ""
    shape, index = crash.shape_of(node.value), crash.variable(node.slice)
    if not shape:
        return f"the index in {quote(node)} is out of range."
    if not shape[0]:
        return f"{quote(node.value)} is empty here, so there is no {quote(node)}."
    asked = f"asks for index {index.text}, but" if index else "is out of range:"
    length = counted(shape[0], "character" if found[1] == "string" else "item")
    return (
        f"{quote(node)} {asked} {quote(node.value)} has {length}, so its last index is "
        f"{shape[0] - 1}."
    )


def _out_of_bounds(crash: Crash, found: Found) -> str:
    index, axis, size = found.groups()
    node = _failed(crash, ARRAYS)
    if node and (shape := crash.shape_of(node.value)):
        return (
            f"{quote(node)} asks for index {index} on axis {axis}, but {quote(node.value)} has "
            f"shape {shape}."
        )
    return f"index {index} is used on an axis of length {size}."


def _too_many_indices(crash: Crash, found: Found) -> str:
    node = _failed(crash, ARRAYS)
    shape = crash.shape_of(node.value) if node else None
    if node and shape is not None:
        return f"{quote(node)} has too many indices: {quote(node.value)} has shape {shape}."
    return "an array is given more indices than it has axes."


def _indexed_number(crash: Crash, found: Found) -> str:
    values = [node.value for node in crash.suspects(ast.Subscript)]
    node = only(each for each in values if not crash.shape_of(each))
    return f"{quote(node) if node else 'what is indexed'} is a single number, and takes no index."


def _bad_index(crash: Crash, found: Found) -> str:
    """A sequence's error gives the index's type."""
    container, kind = found[1].replace("string", "str"), bare(found[2] or "")
    node = _failed(crash, SEQUENCES)
    if not node:
        return f"an index of {a(container)} on this line is {a(kind) if kind else 'not an int'}."
    kind = kind or crash.type_of(node.slice)
    if isinstance(node.slice, ast.Tuple):
        return f"{quote(node.value)} is {a(container)}, whose index cannot have a comma in it."
    if container == "tuple" and kind == "str" and crash.type_of(node.value) not in ("", "tuple"):
        return f"{quote(node.value)} is a named tuple, whose fields are read with a dot."
    if not kind:
        return f"the index in {quote(node)} is not an int."
    cause = f"{crash.is_a(node.slice, kind)}, but an index of {quote(node.value)} must be an int."
    return cause + _on_division(node.slice)


def _bad_array_index(crash: Crash, found: Found) -> str:
    node = _failed(crash, ARRAYS)
    for index in _indices(node) if node else []:
        known = crash.variable(index)
        if not (node and known):
            continue
        if known.dtype.startswith(("float", "<U", "object")):
            return f"{quote(index)} holds {known.dtype}, but indices must be ints."
        if not known.type.startswith(("int", "uint", "bool", "None", "list", *ARRAYS)):
            return (
                f"{crash.is_a(index, known.type)}, but an index of the array {quote(node.value)} "
                f"must be an int.{_on_division(index)}"
            )
    return f"an index in {quote(node)} is not an int." if node else ""


def _on_division(node: ast.AST) -> str:
    is_divided = any(isinstance(each, ast.Div) for each in ast.walk(node))
    return f" {sentences.SLASH}" if is_divided else ""


def _bad_slice(crash: Crash, found: Found) -> str:
    node = only(each for each in crash.suspects(ast.Subscript) if isinstance(each.slice, ast.Slice))
    return f"a bound in {quote(node)} is not an int.{_on_division(node.slice)}" if node else ""


def _not_an_int(crash: Crash, found: Found) -> str:
    argument = crash.argument_of_type(found[1])
    call = next((call for call in crash.suspects(ast.Call) if argument in call.args), None)
    if not (argument and call):
        return f"{a(found[1])} is given where an int is needed."
    cause = f"{crash.is_a(argument, found[1])}, but `{called(call)}` needs an int."
    return cause + _on_division(argument)


def _no_key(crash: Crash, found: Found) -> str:
    node = _failed(crash, DICTS)
    if not node:
        return f"the key {found[1]} is looked up, but is not there."
    cause = f"{quote(node.value)} has no key {found[1]}"
    updates = [each for each in crash.statement.body if isinstance(each, ast.AugAssign)]
    if any(quote(each.target) == quote(node) for each in updates):
        return f"{cause} yet, so there is no old value to update."
    return f"{cause} when {quote(node)} is read."


def _not_in_list(crash: Crash, found: Found) -> str:
    calls = crash.suspects(ast.Call)
    call = only(each for each in calls if called(each) in ("index", "remove") and each.args)
    if not (call and isinstance(call.func, ast.Attribute)):
        return ""
    known = crash.variable(call.args[0])
    value = f", which is {known.text}," if known and known.text not in ("", known.source) else ""
    return f"{quote(call.args[0])}{value} is not in {quote(call.func.value)}."


def _nothing_to_pop(crash: Crash, found: Found) -> str:
    call = only(each for each in crash.suspects(ast.Call) if called(each).startswith("pop"))
    if not (call and isinstance(call.func, ast.Attribute)):
        return ""
    if "empty" in found[0]:
        return f"{quote(call.func.value)} is empty here, so there is nothing to pop."
    return f"{quote(call)} asks for a position that {quote(call.func.value)} does not have."


def _not_indexable(crash: Crash, found: Found) -> str:
    node = crash.one_of_type(found[1], [each.value for each in crash.suspects(ast.Subscript)])
    known = crash.variable(node) if node else None
    if node and known and not known.text and bare(known.type) not in ("module", "type", "function"):
        return f"{quote(node)} cannot be indexed. It is called, with round brackets."
    return crash.misuse(node, found[1], "cannot be indexed")


def _not_changeable(crash: Crash, found: Found) -> str:
    targets = [each for each in crash.suspects(ast.Subscript) if not isinstance(each.ctx, ast.Load)]
    whole = [each.value for each in targets or crash.suspects(ast.Subscript)]
    return crash.misuse(
        crash.one_of_type(found[1], whole),
        found[1],
        "has no items to assign to"
        if found[1] not in ("str", "tuple")
        else "cannot be changed in place",
    )


def _unhashable(crash: Crash, found: Found) -> str:
    if found[1] == "slice":
        return "a dict is sliced, as only a list or an array can be."
    keys = [index for node in crash.suspects(ast.Subscript) for index in _indices(node)]
    key = only(each for each in keys if crash.type_of(each) == bare(found[1]))
    problem = "cannot be a dict's key or a member of a set"
    if key:
        return crash.misuse(key, found[1], problem)
    bracket = {"list": "[", "dict": "{", "set": "{"}.get(found[1])
    tuples = [each for each in crash.variables.values() if each.type == "tuple"]
    holders = [each for each in tuples if bracket and bracket in each.text]
    if len(holders) == 1:
        return (
            f"`{holders[0].source}` is `{holders[0].text}`. With {a(found[1])} in it, it {problem}."
        )
    return f"a key is or holds {a(found[1])}, which {problem}."


RULES: list[Rule] = [
    (r"^IndexError: pop from an? empty|pop from empty|^IndexError: pop index", _nothing_to_pop),
    (r"^IndexError: (\w+) (?:object |assignment )?index out of range", _out_of_range),
    (
        r"index (-?\d+) is out of bounds for (?:axis|dimension) (\d+) with size (\d+)",
        _out_of_bounds,
    ),
    (r"^IndexError: too many indices", _too_many_indices),
    (r"^IndexError: invalid index (to scalar|of a 0-dim)", _indexed_number),
    (r"^TypeError: slice indices must be integers", _bad_slice),
    (r"^TypeError: (\w+) indices must be integers(?: or slices)?(?:, not '?([\w.]+))?", _bad_index),
    (r"^IndexError: (only integers, slices|(arrays|tensors) used as indices)", _bad_array_index),
    (r"^TypeError: new\(\): invalid data type 'str'", _bad_array_index),
    (r"^TypeError: '([\w.]+)' object cannot be interpreted as an integer", _not_an_int),
    (r"^KeyError: (.{1,80})$", _no_key),
    (r"^ValueError: .*not in (list|tuple)|^ValueError: substring not found", _not_in_list),
    (r"^TypeError: '([\w.]+)' object is not subscriptable", _not_indexable),
    (r"^TypeError: '([\w.]+)' object does not support item assignment", _not_changeable),
    (r"^TypeError: .*unhashable type: '([\w.]+)'", _unhashable),
]
