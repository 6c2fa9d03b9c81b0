"""Slips that leave their mark on the answer itself."""

import ast
import re
from collections.abc import Iterator

from rlgrade.result.diagnosis.slips.flow import Loop, additions, is_empty, simple
from rlgrade.result.diagnosis.slips.scene import Found, Scene, numbers_in
from rlgrade.result.diagnosis.syntax import (
    assignments,
    called,
    every,
    is_call_of,
    last_name,
    own,
    parameters,
    quote,
    uses_of,
    variable,
    variables_assigned,
)


def no_f_before_a_string(scene: Scene) -> Iterator[Found]:
    if not isinstance(scene.got, str):
        return
    for _, text in scene.each(ast.Constant):
        fields = (
            re.findall(r"\{[A-Za-z_][^{}]*\}", text.value) if isinstance(text.value, str) else []
        )
        if any(field in scene.got and field not in str(scene.expected) for field in fields):
            yield Found(text, "the string has no `f` before it, so its `{…}` is not filled in.")


def wrong_start(scene: Scene) -> Iterator[Found]:
    """The answer is 0 because a product, a maximum or a minimum starts from 0."""
    if not (
        type(scene.got) in (int, float)
        and scene.got == 0
        and isinstance(scene.expected, int | float)
    ):
        return
    for function, loop in scene.loops():
        returned = {variable(each.value) for each in own(ast.Return, function)} - {""}
        for target, value in assignments(function):
            name = variable(target)
            if not (name in returned and is_empty(value) and target.lineno < loop.lineno):
                continue
            steps = [
                each for each in simple(every(ast.stmt, loop)) if name in variables_assigned(each)
            ]
            if steps and all(_multiplies(name, each) for each in steps):
                yield Found(
                    target, f"`{name}` starts at 0, and stays 0 whatever it is multiplied by."
                )
            elif _keeps(name, loop) == ("max" if scene.expected < 0 else "min"):
                side = "above" if scene.expected < 0 else "below"
                yield Found(
                    target, f"`{name}` starts at 0, and in this case no value is {side} that."
                )


def _multiplies(name: str, statement: ast.stmt) -> bool:
    match statement:
        case ast.AugAssign(op=ast.Mult()):
            return True
        case ast.Assign(value=ast.BinOp(left, ast.Mult(), right)):
            return name in (variable(left), variable(right))
    return False


def _keeps(name: str, loop: Loop) -> str:
    """Say whether a loop keeps the "max" or the "min" so far in a variable."""
    for statement in every(ast.stmt, loop):
        match statement:
            case ast.Assign([target], ast.Call(ast.Name("max" | "min" as which), args)):
                if variable(target) == name and name in map(variable, args):
                    return which
            case ast.If(
                ast.Compare(left, [ast.Gt() | ast.GtE() | ast.Lt() | ast.LtE() as op], [right]),
                body,
            ):
                if name in variables_assigned(*body) and name in (variable(left), variable(right)):
                    is_greater = isinstance(op, ast.Gt | ast.GtE)
                    return "max" if is_greater == (variable(right) == name) else "min"
    return ""


def variable_in_quotes(scene: Scene) -> Iterator[Found]:
    """The name of a variable turns up as text, in the answer or as a key that is missing."""
    for function, text in scene.each(ast.Constant) if scene.arguments else []:
        is_a_variable = text.value in {*parameters(function), *variables_assigned(function)}
        is_a_label = any(text in each.keys for each in every(ast.Dict, function))  # {"n": n}
        if not is_a_variable or is_a_label:
            continue
        quoted = repr(text.value)
        shows = quoted in repr(scene.got) or scene.failure.error == f"KeyError: {quoted}"
        if shows and quoted not in repr([scene.case.answer, *scene.arguments.values()]):
            yield Found(
                text, f"{quote(text)} is in quotes, so it is that text, and not the variable."
            )


def order_lost_in_a_set(scene: Scene) -> Iterator[Found]:
    got, expected = scene.got, scene.expected
    if (
        isinstance(got, list)
        and isinstance(expected, list)
        and sorted(map(repr, got)) == sorted(map(repr, expected))
    ):
        calls = [call for _, call in scene.each(ast.Call)]
        sorts = any(last_name(call.func) in ("sort", "sorted") for call in calls)
        for call in calls if not sorts else []:
            if variable(call.func) == "set" and call.args:
                yield Found(
                    call, "the right items are there, but a `set` does not keep their order."
                )


def wrong_way_to_add(scene: Scene) -> Iterator[Found]:
    """The answer has the right items, spliced where they should be whole, or the reverse."""
    got, expected = scene.got, scene.expected
    if not (isinstance(got, list) and isinstance(expected, list)):
        return
    is_spliced, is_nested = got == _spliced(expected), expected == _spliced(got)
    for function in scene.functions if is_spliced or is_nested else []:
        returned = {variable(each.value) for each in own(ast.Return, function)} - {""}
        steps = [step for name in sorted(returned) for step in additions(name, function)]
        for step in steps if len(steps) == 1 else []:
            if is_nested and is_call_of("append", step):
                yield Found(
                    step, "`append` adds a whole list as one item. `extend` adds its items."
                )
            elif is_spliced and not is_call_of("append", step):
                yield Found(
                    step,
                    f"{quote(step)} adds the parts of an item one by one. `append` adds it whole.",
                )


def _spliced(items: list[object]) -> list[object]:
    return [part for item in items for part in (item if isinstance(item, list | str) else [item])]


def one_draw_repeated(scene: Scene) -> Iterator[Found]:
    """`[draw(rng)] * n`."""
    for _, product in scene.each(ast.BinOp) if scene.failure.kind == "chance" else []:
        repeats = isinstance(product.left, ast.List) and isinstance(product.op, ast.Mult)
        if repeats and "rng" in map(last_name, every(ast.expr, product.left)):
            yield Found(product, "`[…] * n` draws once, and repeats that one result.")


def array_of_ints(scene: Scene) -> Iterator[Found]:
    """The answer has lost its fractions, and an array takes its dtype from an argument of ints."""
    got, expected = numbers_in(scene.got), numbers_in(scene.expected)
    if not got or any(each % 1 for each in got) or not any(each % 1 for each in expected):
        return
    for function in scene.functions:
        for target, call in assignments(function):
            if not (isinstance(call, ast.Call) and called(call) in ("zeros_like", "empty_like")):
                continue
            model = variable(call.args[0]) if len(call.args) == 1 and not call.keywords else ""
            if scene.dtype_of(model, function) == "i" and not _are_indices(target, function):
                yield Found(
                    call,
                    f"`{model}` holds ints here, so {quote(call)} does too, and cuts off the "
                    "fraction of whatever is stored in it.",
                )


def _are_indices(array: ast.expr, function: ast.FunctionDef) -> bool:
    return any(uses_of(variable(array), each.slice) for each in every(ast.Subscript, function))


def str_of_a_list(scene: Scene) -> Iterator[Found]:
    got, expected = scene.got, scene.expected
    if isinstance(got, str) and isinstance(expected, str) and got[:1] == "[" != expected[:1]:
        for _, statement in scene.each(ast.Return):
            match statement.value:
                case ast.Call(ast.Name("str"), [items]) as call if got.endswith("]"):
                    yield Found(
                        call,
                        f"{quote(call)} writes the list with its brackets and commas. "
                        f'`"".join({ast.unparse(items)})` puts strings together.',
                    )
