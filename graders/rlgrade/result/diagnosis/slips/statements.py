"""Slips by which a statement has no effect, or loses a value."""

import ast
from collections.abc import Iterator

import numpy as np

from rlgrade.result.diagnosis.slips.flow import blocks, is_never_read, returns_a_value, simple
from rlgrade.result.diagnosis.slips.purity import is_pure
from rlgrade.result.diagnosis.slips.returns import needed_results
from rlgrade.result.diagnosis.slips.scene import Found, Scene, for_wrong_answers
from rlgrade.result.diagnosis.syntax import (
    every,
    is_call_of,
    parameters,
    quote,
    variable,
    variables_assigned,
    variables_read,
)


def dropped_result(scene: Scene) -> Iterator[Found]:
    for function, statement in scene.each(ast.Expr):
        match value := statement.value:
            case ast.Compare(_, [ast.Eq()]):
                cause = f"{quote(value)} compares, and changes nothing. To assign, write `=`."
            case ast.BinOp() | ast.UnaryOp(ast.USub() | ast.UAdd()):
                cause = f"{quote(value)} is worked out, but the result is not kept."
            case ast.Call() if is_pure(value, scene) and not _may_be_needless(
                value, function, scene
            ):
                cause = (
                    f"{quote(value)} changes nothing: it returns a new value, which is not kept."
                )
            case _:
                continue
        is_last = statement is function.body[-1] and not returns_a_value(function)
        if is_last and function in needed_results(scene):
            cause = f"{quote(value)} is worked out, but not returned."
        # Under `try`, a statement may be there only to see whether it raises.
        is_a_trial = any(statement in each.body for each in every(ast.Try, function))
        if not is_a_trial and _loss_would_show(statement, function, scene):
            yield Found(value, cause)


def _loss_would_show(statement: ast.Expr, function: ast.FunctionDef, scene: Scene) -> bool:
    if scene.is_endless:
        around = [loop for loop in every(ast.While, function) if statement in every(ast.Expr, loop)]
        # An endless loop may well be stopped in something that it calls.
        running = [loop for _, loop in scene.each(ast.While) if scene.stopped_in(loop)]
        return bool(around) and (not running or any(loop in running for loop in around))
    if statement in scene.stopped_at:  # As `a == 0` does, if it was to make `a`.
        return isinstance(statement.value, ast.Compare) and bool(
            scene.failure.missing or scene.raised("^KeyError")
        )
    callees = {variable(call.func) for call in every(ast.Call, statement)}
    return any(
        map(scene.may_come_from, variables_read(statement) - {"self", *callees, *scene.libraries})
    )


def _may_be_needless(call: ast.Call, function: ast.FunctionDef, scene: Scene) -> bool:
    """Right code may hold a `list(a)` that does nothing, or sort what is sorted already."""
    if variable(call.func) in ("list", "tuple"):
        return scene.is_wrong_answer
    items = (
        scene.argument(variable(call.args[0]), function)
        if is_call_of("sorted", call) and call.args
        else None
    )
    if isinstance(items, list | tuple) and all(isinstance(each, int | float) for each in items):
        return not call.keywords and list(items) == sorted(items)
    return False


@for_wrong_answers
def new_value_for_an_item(scene: Scene) -> Iterator[Found]:
    """All that a loop does is to give its own variable a new value."""
    for function, loop in scene.each(ast.For):
        item, items = variable(loop.target), variable(loop.iter)
        actions = simple(every(ast.stmt, *loop.body))
        if items and all(variables_assigned(each) == {item} for each in actions):
            # `+=` does change an item that is a list or an array.
            given = scene.argument(items, function)
            holds_numbers = isinstance(given, list | np.ndarray) and all(map(np.isscalar, given))
            if holds_numbers or not every(ast.AugAssign, loop):
                yield Found(
                    actions[0],
                    f"{quote(actions[0])} changes only the loop's variable, and not the item "
                    f"of `{items}`.",
                )


@for_wrong_answers
def new_value_for_an_argument(scene: Scene) -> Iterator[Found]:
    """A function that returns nothing assigns to its parameter, as if the caller would see it."""
    for function, statement in scene.each(ast.Assign):
        name = variable(statement.targets[0])
        returns = returns_a_value(function)
        if name in parameters(function) and not returns and is_never_read(statement, function):
            yield Found(
                statement,
                f"`{name} = …` gives the name a new value only inside `{function.name}`. The "
                "caller's object stays as it was.",
            )


def overwritten_argument(scene: Scene) -> Iterator[Found]:
    function = scene.definition
    if not (isinstance(function, ast.FunctionDef) and scene.is_wrong_answer):
        return
    unread = set(parameters(function))
    for statement in function.body:
        unread -= variables_read(statement)
        if isinstance(statement, ast.Assign) and (name := variable(statement.targets[0])) in unread:
            yield Found(statement, f"the argument `{name}` is overwritten before it is used.")


@for_wrong_answers
def half_a_swap(scene: Scene) -> Iterator[Found]:
    for function in scene.functions:
        for block in blocks(function):
            for first, second in zip(block, block[1:], strict=False):
                if isinstance(first, ast.Assign) and isinstance(second, ast.Assign):
                    sides = [
                        ast.unparse(each)
                        for each in (first.targets[0], first.value, second.value, second.targets[0])
                    ]
                    if sides[:2] == sides[2:] and type(first.targets[0]) is type(first.value):
                        yield Found(
                            first,
                            f"{quote(first)} loses the old value, so the two are not swapped.",
                        )
