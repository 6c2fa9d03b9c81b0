"""Slips by which a value comes to be None, or an answer is not returned."""

import ast
from collections.abc import Iterator

from rlgrade.result.diagnosis.slips.flow import CHANGING_METHODS, IN_PLACE_METHODS, blocks
from rlgrade.result.diagnosis.slips.scene import Found, Scene
from rlgrade.result.diagnosis.slips.syntax import (
    assignments,
    every,
    is_call_of,
    is_stub,
    last_name,
    methods_of,
    own,
    quote,
    variable,
)


def result_of_a_change(scene: Scene) -> Iterator[Found]:
    """The None that `sort`, `append` or `print` gives is taken for a result."""
    own_methods = {name for cls in scene.classes for name in methods_of(cls)}
    for function in scene.functions:
        kept_as = {value: variable(target) for target, value in assignments(function)}
        for call in _calls_for_a_value(function):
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
                            f"`{name}` changes its object in place and returns None, so "
                            f"{quote(call)} is None.",
                        )


def _calls_for_a_value(function: ast.FunctionDef) -> list[ast.Call]:
    """Find the calls whose results are used."""
    dropped = [each.value for each in every(ast.Expr, function)]
    dropped += [each.elt for each in dropped if isinstance(each, ast.ListComp)]
    dropped += [each.body for each in every(ast.Lambda, function)]
    return [call for call in every(ast.Call, function) if call not in dropped]


def no_return(scene: Scene) -> Iterator[Found]:
    """A function whose result is needed gives None, on every path or on this one."""
    needed = (
        [each for each in _needed_results(scene) if not is_stub(each) and not _yields(each)]
        if scene.met_none
        else []
    )
    for function in needed:
        ends = _last_statements(function.body)
        never_returns = not any(each.value for each in own(ast.Return, function))
        if not never_returns and any(map(_may_hold_none, scene.functions)):
            continue
        for last in ends:
            if is_call_of(function.name, last):
                yield Found(
                    last, f"`{function.name}` calls itself, but does not `return` what that gives."
                )
        if prints := [last for last in ends if is_call_of("print", last)]:
            is_sure = len(prints) == len(ends) == 1
            yield Found(prints[0] if is_sure else None, _prints(function))
        match ends:
            case [ast.Expr(value)] if not any(is_call_of(name, value) for name in CHANGING_METHODS):
                yield Found(value, f"{quote(value)} is worked out, but not returned.")
        if never_returns and isinstance(function.body[-1], ast.Return):
            yield Found(
                function.body[-1],
                f"the `return` of `{function.name}` has no value, and so gives None.",
            )
        elif never_returns:
            yield Found(None, f"`{function.name}` has no `return` with a value, and so gives None.")


def printed_in_a_branch(scene: Scene) -> Iterator[Found]:
    """The right answer is printed by a branch that does nothing else, and the code goes on."""
    function = scene.definition
    printed = scene.failure.printed.splitlines()
    if isinstance(function, ast.FunctionDef) and printed[:1] == [str(scene.expected)]:
        calls = [call for call in every(ast.Call, function) if is_call_of("print", call)]
        for block in blocks(function) if len(calls) == 1 else []:
            if len(block) == 1 and is_call_of("print", block[0]):
                yield Found(block[0], _prints(function))


def get_without_default(scene: Scene) -> Iterator[Found]:
    """The only way to None in all the code is a `get` of a key that is not there."""
    gets = [call for _, call in scene.each(ast.Call) if _is_a_bare_get(call)]
    if scene.met_none and len(gets) == 1 and not any(map(_names_none, scene.functions)):
        yield Found(
            gets[0], f"{quote(gets[0])} gives None for a missing key, as it has no default."
        )


def _prints(function: ast.FunctionDef) -> str:
    return f"`{function.name}` prints its answer, but does not `return` it."


def _needed_results(scene: Scene) -> list[ast.FunctionDef]:
    """List the functions whose results the code or the check uses."""
    names = {last_name(call.func) for each in scene.functions for call in _calls_for_a_value(each)}
    names |= {last_name(each.value) for _, each in scene.each(ast.keyword)}  # Such as `key=f`.
    if not scene.stopped_at:
        handout = every(ast.FunctionDef, *scene.stubs.values())
        valued = [
            each.name for each in handout if each.returns and ast.unparse(each.returns) != "None"
        ]
        names |= scene.handout_methods.intersection(valued)
    if (
        scene.got_none
        and isinstance(scene.definition, ast.FunctionDef)
        and not scene.run.check.probe.changes
    ):
        names.add(scene.definition.name)
    inner = [each for _, each in scene.each(ast.FunctionDef)]
    return [each for each in inner if each.name in names]


def _yields(function: ast.FunctionDef) -> bool:
    return any(isinstance(each, ast.Yield | ast.YieldFrom) for each in own(ast.expr, function))


def _may_hold_none(function: ast.FunctionDef) -> bool:
    """Say whether a function has another way to None than running off its end."""
    return _names_none(function) or any(map(_is_a_bare_get, every(ast.Call, function)))


def _names_none(function: ast.FunctionDef) -> bool:
    return any(each.value is None for each in every(ast.Constant, *function.body))


def _is_a_bare_get(call: ast.Call) -> bool:
    return is_call_of("get", call) and len(call.args) == 1


def _last_statements(block: list[ast.stmt]) -> list[ast.stmt]:
    """List the statements after which a block may end, with no `return` or `raise`."""
    match last := block[-1]:
        case ast.Return() | ast.Raise():
            return []
        case ast.While(ast.Constant()) if not every(ast.Break, last):
            return []
        case ast.If(_, body, orelse):
            return _last_statements(body) + (_last_statements(orelse) if orelse else [last])
        case ast.With(body=body):
            return _last_statements(body)
        case ast.Try(body, handlers, orelse):
            branches = [orelse or body, *(handler.body for handler in handlers)]
            return [each for branch in branches for each in _last_statements(branch)]
        case ast.For(orelse=orelse) | ast.While(orelse=orelse) if orelse and not every(
            ast.Break, last
        ):
            return _last_statements(orelse)
    return [last]
