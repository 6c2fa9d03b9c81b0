"""Slips by which a value comes to be None, or an answer is not returned."""

import ast
import builtins
from collections.abc import Iterator

from rlgrade.result.diagnosis import sentences
from rlgrade.result.diagnosis.slips.flow import last_statements, returns_a_value
from rlgrade.result.diagnosis.slips.purity import is_pure
from rlgrade.result.diagnosis.slips.scene import Found, Scene
from rlgrade.result.diagnosis.syntax import (
    IN_PLACE_METHODS,
    assignments,
    every,
    is_call_of,
    is_stub,
    last_name,
    methods_of,
    own,
    quote,
    variable,
    variables_read,
)
from rlgrade.spec.check import short


def result_of_a_change(scene: Scene) -> Iterator[Found]:
    """The None that `sort`, `append` or `print` gives is taken for a result."""
    own_methods = {name for cls in scene.classes for name in methods_of(cls)}
    for function in scene.functions:
        kept_as = {value: variable(target) for target, value in assignments(function)}
        for call in _calls_for_a_value(function):
            if kept_as.get(call) and kept_as[call] not in variables_read(*scene.functions):
                continue
            match call.func:
                case ast.Name("print") if scene.met_none:
                    yield Found(
                        call, "`print` shows a value, but gives None. Use the value itself."
                    )
                case ast.Attribute(owner, name) if name not in own_methods:
                    is_a_library = variable(owner).partition(".")[0] in scene.libraries
                    if name != "shuffle" and (is_a_library or name not in IN_PLACE_METHODS):
                        continue
                    # Tensors have a `sort` and an `add` that do return something.
                    is_lost = kept_as.get(call) == variable(owner) and name not in ("sort", "add")
                    if scene.met_none or (is_lost and scene.may_come_from(variable(owner))):
                        yield Found(
                            call,
                            f"{sentences.gives_none(name)}, so {quote(call)} is None.",
                        )


def _calls_for_a_value(function: ast.FunctionDef) -> list[ast.Call]:
    """Find the calls whose results are used."""
    dropped = [each.value for each in every(ast.Expr, function)]
    dropped += [each.elt for each in dropped if isinstance(each, ast.ListComp)]
    dropped += [each.body for each in every(ast.Lambda, function)]
    return [call for call in every(ast.Call, function) if call not in dropped]


def no_return(scene: Scene) -> Iterator[Found]:
    """A function whose result is needed gives None, on every path or on this one."""
    for function in needed_results(scene) if scene.met_none else []:
        name, ends = function.name, last_statements(function.body)
        if returns_a_value(function) and any(map(_may_hold_none, scene.functions)):
            continue
        for last in ends:
            if is_call_of(name, last):
                yield Found(last, f"`{name}` calls itself, but does not `return` what that gives.")
        if prints := [last for last in ends if is_call_of("print", last)]:
            yield Found(prints[0] if len(ends) == 1 else None, _prints(function))
        match ends:
            case [ast.Expr(value)] if _is_a_result(value, scene):
                yield Found(value, f"{quote(value)} is worked out, but not returned.")
        if not returns_a_value(function):
            last = function.body[-1]
            cause = f"`{name}` has no `return` with a value, and so gives None."
            yield Found(last if isinstance(last, ast.Return) else None, cause)


def _is_a_result(value: ast.expr, scene: Scene) -> bool:
    if not isinstance(value, ast.Call):
        return not isinstance(value, ast.Constant)
    callees = [each for each in scene.reached.values() if is_call_of(each.name, value)]
    gives_one = any(isinstance(each, ast.ClassDef) or returns_a_value(each) for each in callees)
    return gives_one or is_pure(value, scene) or variable(value.func) in vars(builtins)


def printed_in_a_branch(scene: Scene) -> Iterator[Found]:
    """The right answer is printed by a branch that does nothing else, and the code goes on."""
    function, printed = scene.definition, scene.failure.printed.splitlines()
    if isinstance(function, ast.FunctionDef) and printed[:1] == [str(scene.expected)]:
        prints = [each for each in every(ast.Expr, function) if is_call_of("print", each)]
        for branch in every(ast.If, function) if len(prints) == 1 else []:
            if prints in (branch.body, branch.orelse):
                yield Found(prints[0], _prints(function))


def get_without_default(scene: Scene) -> Iterator[Found]:
    """The only way to None in all the code is a `get` of a key that is not there."""
    gets = [call for _, call in scene.each(ast.Call) if _is_a_bare_get(call)]
    if scene.met_none and len(gets) == 1 and not any(map(_names_none, scene.functions)):
        yield Found(
            gets[0], f"{quote(gets[0])} gives None for a missing key, as it has no default."
        )


def _prints(function: ast.FunctionDef) -> str:
    return f"`{function.name}` prints its answer, but does not `return` it."


def needed_results(scene: Scene) -> list[ast.FunctionDef]:
    """List the functions whose results the code or the check uses."""
    names = {last_name(call.func) for each in scene.functions for call in _calls_for_a_value(each)}
    names |= {last_name(each.value) for _, each in scene.each(ast.keyword)}  # Such as `key=f`.
    if returned := scene.failure.returned:
        names.add(returned.function.rpartition(".")[2])
    elif scene.got_none:  # It is not known which function or method gave it.
        names.add(short(scene.name))
        names |= {each.name for each in scene.methods if _is_meant_to_answer(each, scene)}
    functions = [each for _, each in scene.each(ast.FunctionDef) if each.name in names]
    return [each for each in functions if not (is_stub(each) or _yields(each))]


def _yields(function: ast.FunctionDef) -> bool:
    return any(isinstance(each, ast.Yield | ast.YieldFrom) for each in own(ast.expr, function))


def _may_hold_none(function: ast.FunctionDef) -> bool:
    """Say whether a function has another way to None than running off its end."""
    return _names_none(function) or any(map(_is_a_bare_get, every(ast.Call, function)))


def _names_none(function: ast.FunctionDef) -> bool:
    return any(each.value is None for each in every(ast.Constant, *function.body))


def _is_a_bare_get(call: ast.Call) -> bool:
    return is_call_of("get", call) and len(call.args) == 1


def _is_meant_to_answer(method: ast.FunctionDef, scene: Scene) -> bool:
    """Go by the handout's annotation, or else by whether the method does nothing but print."""
    stubs = [
        each for each in every(ast.FunctionDef, *scene.stubs.values()) if each.name == method.name
    ]
    if annotations := [ast.unparse(each.returns) for each in stubs if each.returns]:
        return "None" not in annotations
    return bool(stubs) and all(is_call_of("print", each) for each in method.body)
