"""Slips in calling: no brackets, or a name that no longer means the function."""

import ast
import builtins
from collections.abc import Iterator

from rlgrade.result.diagnosis import sentences
from rlgrade.result.diagnosis.slips.flow import simple
from rlgrade.result.diagnosis.slips.scene import Found, Scene, for_wrong_answers, leaves
from rlgrade.result.diagnosis.syntax import (
    assignments,
    container,
    every,
    is_assigned,
    is_call_of,
    last_name,
    methods_of,
    parameters,
    uses_of,
    variable,
    variables_assigned,
)
from rlgrade.spec.answers import Opaque

# Methods of Python's own types, and of arrays and tensors, that are no object's data as well.
USUAL_METHODS = {
    *(name for kind in (str, list, dict, set) for name in dir(kind) if not name.startswith("_")),
    *("all", "any", "argmax", "argmin", "item", "max", "mean", "min", "sum", "tolist", "random"),
    *("backward", "clone", "detach", "flatten", "step", "zero_grad"),
}
CODE_TYPES = ("builtin_function_or_method", "method", "function")
MET_CODE = rf"^(Type|Attribute)Error.*'({'|'.join(CODE_TYPES)})'"
CODE_OBJECTS = {f"<{name} object>" for name in CODE_TYPES}


def not_called(scene: Scene) -> Iterator[Found]:
    """A function or a method stands where its result was meant."""
    met_code = scene.raised(MET_CODE) or any(map(_is_code, leaves(scene.got)))
    for function in scene.functions:
        suspects = _used_as_values(function, scene) if met_code else []
        if scene.is_wrong_answer or scene.is_endless:
            suspects += [each.value for each in every(ast.Expr, function)]
            suspects += filter(_is_never_data, _tested(function))
        for node in suspects:
            if _names_code(node, function, scene):
                name = last_name(node)
                yield Found(
                    node, f"`{name}` is named but not called. It needs brackets: `{name}(…)`."
                )


def _is_code(value: object) -> bool:
    return isinstance(value, Opaque) and value in CODE_OBJECTS


def _tested(function: ast.FunctionDef) -> Iterator[ast.expr]:
    """Find what is taken as true or false, or is tested for equality."""
    for node in every(ast.AST, function):
        match node:
            case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.UnaryOp(ast.Not(), test):
                yield test
            case ast.BoolOp(_, values) | ast.comprehension(ifs=values):
                yield from values
            case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn()], [right]):
                yield from (left, right)


def _used_as_values(function: ast.FunctionDef, scene: Scene) -> list[ast.expr]:
    """Find what is returned or kept, and all but the callees on the line that raised."""
    callees = {
        last_name(call.func) for _, call in scene.each(ast.Call) if isinstance(call.func, ast.Name)
    }
    kept = [value for target, value in assignments(function) if variable(target) not in callees]
    kept += [each.value for each in every(ast.Return, function) if each.value]
    kept += [
        arg for call in every(ast.Call, function) if is_call_of("append", call) for arg in call.args
    ]
    if not scene.stopped_in(function):
        return kept
    # `f[x]` has brackets of the wrong kind, which the exception tells by itself.
    passed = [call.func for call in every(ast.Call, function)]
    passed += [keyword.value for keyword in every(ast.keyword, function)]
    passed += [each.value for each in every(ast.Subscript, function)]
    return [
        *(each for each in every(ast.Attribute, *scene.stopped_at) if each not in passed),
        *kept,
    ]


def _is_never_data(node: ast.expr) -> bool:
    """A library's object may have data with a method's name, such as `count` or `values`."""
    name = last_name(node)
    is_a_test = name.startswith("is") or name in ("lower", "upper", "strip", "any", "all")
    return is_a_test or name not in USUAL_METHODS or variable(node) == f"self.{name}"


def _names_code(node: ast.expr, function: ast.FunctionDef, scene: Scene) -> bool:
    """Say whether an expression is a function or a method, and not a variable or a property."""
    name, definitions = last_name(node), [*scene.uses.definitions.values(), *scene.given_classes]
    if isinstance(node, ast.Name):
        functions = [each for each in scene.reached.values() if isinstance(each, ast.FunctionDef)]
        is_local = name in {*parameters(function), *variables_assigned(function)}
        return not is_local and name in [each.name for each in functions]
    classes = every(ast.ClassDef, *definitions)
    methods = [each for cls in classes if (each := methods_of(cls).get(name))]
    if not isinstance(node, ast.Attribute) or not (methods or name in USUAL_METHODS):
        return False
    fields = variables_assigned(*(each for cls in classes for each in simple(cls.body)))
    attributes = {each.attr for each in every(ast.Attribute, *definitions) if is_assigned(each)}
    return name not in fields | attributes and not any(each.decorator_list for each in methods)


def hidden_function(scene: Scene) -> Iterator[Found]:
    """A variable has the name of a function that the code goes on to call."""
    if not scene.raised("object is not callable|^UnboundLocalError"):
        return
    called = {variable(call.func) for call in every(ast.Call, *scene.stopped_at)}
    functions = {*vars(builtins), *(name for _, name in scene.uses.definitions)}
    for function in filter(scene.stopped_in, scene.functions):
        for name in sorted(called & functions):
            if scene.raised("^UnboundLocalError") and not scene.raised(f"'{name}'"):
                continue
            targets: list[ast.stmt | ast.expr] = [*filter(is_assigned, uses_of(name, function))]
            if name in parameters(function) and name in vars(builtins):
                targets.insert(0, function)
            for target in targets:
                yield Found(target, f"the {sentences.hidden(name)}")


def generator_for_an_array(scene: Scene) -> Iterator[Found]:
    """`np.argmax(f(x) for x in items)`, which is always 0."""
    for _, call in (
        scene.each(ast.Call) if scene.is_wrong_answer or scene.raised("generator") else []
    ):
        match call:
            case ast.Call(ast.Attribute(ast.Name("np" | "numpy"), name), [ast.GeneratorExp()]) if (
                name in ("argmax", "argmin", "array", "max", "mean", "min", "prod")
            ):
                yield Found(
                    call,
                    f"`np.{name}` takes a generator for a single object. Put `[` and `]` around "
                    "it, to make a list.",
                )


@for_wrong_answers
def dict_for_numbers(scene: Scene) -> Iterator[Found]:
    """A dict is passed to a given function whose annotation asks for floats."""
    given = {each.name: each.args.args for each in scene.given if isinstance(each, ast.FunctionDef)}
    for function, call in scene.each(ast.Call):
        for argument, parameter in zip(call.args, given.get(variable(call.func), []), strict=False):
            wanted = ast.unparse(parameter.annotation) if parameter.annotation else ""
            if wanted not in ("Iterable[float]", "Sequence[float]", "list[float]"):
                continue
            name = variable(argument)
            values = [
                value for each, value in assignments(function) if name == variable(each) != ""
            ]
            if all(_makes_a_dict(each, scene) for each in values or [argument]):
                yield Found(argument, sentences.keys_for_values(ast.unparse(argument)))


def _makes_a_dict(value: ast.expr, scene: Scene) -> bool:
    declared = every(ast.FunctionDef, *scene.stubs.values(), *scene.given)
    makers = [each.name for each in declared if each.returns and container(each.returns) == "dict"]
    is_made_by_a_call = any(is_call_of(name, value) for name in ["dict", *makers])
    return is_made_by_a_call or isinstance(value, ast.Dict | ast.DictComp)
