"""Slips in loops."""

import ast
import builtins
from collections.abc import Iterator

import numpy as np

from rlgrade.result.diagnosis.slips.flow import (
    CHANGING_METHODS,
    Loop,
    additions,
    after,
    blocks,
    changes,
    is_empty,
    is_new_container,
    looped_over,
    loops,
    names_for,
    simple,
    starts_before,
)
from rlgrade.result.diagnosis.slips.scene import Found, Scene, for_wrong_answers
from rlgrade.result.diagnosis.syntax import (
    assignments,
    container,
    every,
    is_assigned,
    is_call_of,
    last_name,
    parameters,
    quote,
    uses_of,
    variable,
    variables_assigned,
    variables_read,
)


def started_again(scene: Scene) -> Iterator[Found]:
    """A sum or a list is started inside the loop that builds it, and only used after it."""
    for function, loop in scene.loops():
        for target, value in assignments(*simple(loop.body)):
            name = variable(target)
            if not (name and (is_empty(value) or ast.unparse(value) == "1")):
                continue
            steps = [each for each in additions(name, loop) if each.lineno > target.lineno]
            tests = [each.test for each in every(ast.If, loop) if set(each.body) <= set(steps)]
            building = {target, *uses_of(name, *steps, *tests)}
            is_only_built = steps and set(uses_of(name, loop)) == building
            shows = scene.missing_variable == name or _only_last_round_shows(scene, loop, function)
            if is_only_built and shows and name in variables_read(*after(loop, function)):
                yield Found(
                    target, f"`{name}` is started inside the loop, so every round starts it again."
                )


def _only_last_round_shows(scene: Scene, loop: Loop, function: ast.FunctionDef) -> bool:
    """Say whether the failure fits a loop of which only the last round counts."""
    return scene.is_wrong_answer and scene.rounds(loop, function) > 1 and not every(ast.Break, loop)


def overwritten(scene: Scene) -> Iterator[Found]:
    """A sum is started before a loop, which replaces it in every round and never reads it."""
    for function, loop in scene.loops():
        starts = starts_before(loop, function)
        for target, _ in assignments(*simple(loop.body)):
            name = variable(target)
            if not is_empty(starts.get(name)) or len(uses_of(name, loop)) > 1:
                continue
            is_used = name in variables_read(*after(loop, function))
            if is_used and _only_last_round_shows(scene, loop, function):
                yield Found(
                    target,
                    f"`{name}` is replaced in every round of the loop, so only the last round "
                    "counts.",
                )


def left_out_of_loop(scene: Scene) -> Iterator[Found]:
    """The only statement that collects a loop's results stands just after the loop."""
    for function, loop in scene.each(ast.For):
        block = next(each for each in blocks(function) if loop in each)
        starts = starts_before(loop, function)
        set_in_loop = _set_only_in(loop, function)
        for statement in simple(block[block.index(loop) + 1 :][:1]):
            used = set_in_loop & (variables_read(statement) - variables_assigned(statement))
            collects = any(
                additions(name, statement) and not uses_of(name, loop)
                for name, start in starts.items()
                if is_empty(start) or is_new_container(start)
            )
            shows = scene.missing_variable in used or _only_last_round_shows(scene, loop, function)
            if used and collects and shows:
                yield Found(
                    statement,
                    f"{quote(statement)} is not indented under the loop, so it runs only once, "
                    "after the last round.",
                )


def no_rounds(scene: Scene) -> Iterator[Found]:
    """A variable is set only in a loop over an argument, and that is empty."""
    name = scene.missing_variable
    for function, loop in scene.each(ast.For):
        targets = list(filter(is_assigned, uses_of(name, function)))
        if (
            targets
            and set(targets) <= set(uses_of(name, loop))
            and scene.rounds(loop, function) == 0
        ):
            yield Found(
                None,
                f"`{looped_over(loop)[0]}` is empty in this case, so the loop has no rounds and "
                f"`{name}` is never set.",
            )


@for_wrong_answers
def empty_range(scene: Scene) -> Iterator[Found]:
    """A `range` that is to count down has no step, or has its ends the wrong way round."""
    for _, call in scene.each(ast.Call):
        bounds = list(map(ast.unparse, call.args)) if variable(call.func) == "range" else []
        match bounds:
            case [start, "0" | "-1"] if "-" not in start.removesuffix(" - 1"):
                yield Found(call, f"{quote(call)} is empty. To count down, it needs a step of -1.")
            case ["0", stop, "-1"] if "-" not in stop.removesuffix(" - 1"):
                yield Found(
                    call, f"{quote(call)} is empty. To count down, it must start at the top."
                )


def item_popped(scene: Scene) -> Iterator[Found]:
    """`pop` is given the item that is to go, as `remove` should be."""
    if not (scene.is_wrong_answer or scene.raised("^IndexError: pop|^TypeError")):
        return
    for _, loop in scene.each(ast.For):
        name, by_index = looped_over(loop)
        for call in every(ast.Call, *loop.body) if name and not by_index else []:
            if ast.unparse(call) == f"{name}.pop({variable(loop.target)})":
                item = quote(loop.target)
                yield Found(call, f"`pop` takes a position, but {item} is an item of `{name}`.")


def changed_while_looping(scene: Scene) -> Iterator[Found]:
    for function, loop in scene.each(ast.For):
        name, by_index = looped_over(loop)
        skips = scene.is_wrong_answer and scene.rounds(loop, function) > 1 and not by_index
        runs_out = scene.raised("^IndexError|changed size") and scene.stopped_in(loop)
        for change in [
            each for same in names_for(name, function) for each in changes(same, *loop.body)
        ]:
            match change:
                case ast.Call(ast.Attribute(owner, "remove" | "pop")) | ast.Subscript(
                    owner, ctx=ast.Del()
                ):
                    shows, what = bool(skips or runs_out), "loses items"
                case ast.Call(ast.Attribute(owner, "append" | "insert" | "extend")):
                    shows, what = scene.is_endless and not by_index, "grows"
                case _:
                    continue
            if shows and variable(owner) and not _then_leaves(change, loop):
                yield Found(
                    change,
                    f"`{name}` {what} while the loop runs over it. Loop over a copy, or build "
                    "a new one.",
                )


def _then_leaves(change: ast.expr, loop: ast.For) -> bool:
    return any(
        isinstance(block[-1], ast.Break | ast.Return) and change in every(ast.expr, *block)
        for block in blocks(loop)
    )


def never_ends(scene: Scene) -> Iterator[Found]:
    """Nothing in a `while` loop, or on one path through it, changes what the loop tests."""
    if not (scene.is_endless or scene.raised("^OverflowError")):
        return
    for _, loop in scene.each(ast.While):
        tested = variables_read(loop.test) - {"len", "abs"}
        has_calls = any(
            variable(call.func) not in ("len", "abs") for call in every(ast.Call, loop.test)
        )
        if not tested or has_calls or (scene.stopped_at and not scene.stopped_in(loop)):
            continue
        steps = [each for each in loop.body if _may_change(tested, each)]
        if not steps and not every(ast.Break, loop):
            cause = f"nothing in the loop changes {quote(loop.test)}, so once true it stays true."
            yield Found(None, cause)
        for statement in loop.body[: loop.body.index(steps[0])] if steps else []:
            for jump in every(ast.Continue, statement) if not loops(statement) else []:
                yield Found(jump, f"`continue` skips {quote(steps[0])}, so the same round repeats.")


def _may_change(names: set[str], statement: ast.stmt) -> bool:
    """An object may also change through its methods, or through a function that is given it."""
    calls = [
        each for each in every(ast.Call, statement) if variable(each.func) not in vars(builtins)
    ]
    touched = {
        container(each)
        for each in every(ast.expr, statement)
        if not isinstance(getattr(each, "ctx", ast.Load()), ast.Load)
    }
    for call in calls:
        if isinstance(call.func, ast.Attribute):
            touched.add(container(call.func.value))
        if last_name(call.func) not in CHANGING_METHODS:
            touched.update(map(container, call.args))
    return bool(names & touched)


def item_for_index(scene: Scene) -> Iterator[Found]:
    """`for i in items` gives the items, and the code takes them for places."""
    for function, loop in scene.each(ast.For):
        item, items = variable(loop.target), variable(loop.iter)
        is_a_list = isinstance(scene.argument(items, function), list | tuple | np.ndarray)
        for use in every(ast.Subscript, *loop.body) if item and items else []:
            if (variable(use.value), variable(use.slice)) != (items, item):
                continue
            is_on_the_line = use in every(ast.Subscript, *scene.stopped_at)
            did_raise = is_on_the_line and scene.raised("^IndexError|indices must be")
            if did_raise or (is_a_list and scene.is_wrong_answer):
                yield Found(
                    None,
                    f"`for {item} in {items}` gives the items themselves, but {quote(use)} takes "
                    "them for indices.",
                )


@for_wrong_answers
def letters_for_words(scene: Scene) -> Iterator[Found]:
    for function, loop in scene.each(ast.For):
        item, text = variable(loop.target), variable(loop.iter)
        is_split = any(is_call_of("split", call) for call in every(ast.Call, function))
        is_text = function is scene.definition and isinstance(scene.arguments.get(text), str)
        values = [value for target, value in assignments(function) if variable(target) == text]
        stays_text = all(is_call_of("lower", each) or is_call_of("strip", each) for each in values)
        if item in ("word", "line") and is_text and stays_text and not is_split:
            yield Found(
                loop, f"`{text}` is a string, so each `{item}` of the loop is a single character."
            )


def one_variable_for_two_loops(scene: Scene) -> Iterator[Found]:
    for _, outer in scene.each(ast.For):
        name = variable(outer.target)
        for inner in every(ast.For, *outer.body):
            later = [each for each in outer.body if each.lineno > (inner.end_lineno or 0)]
            is_used_twice = any(
                variable(each.slice) == name
                and isinstance(each.value, ast.Subscript)
                and variable(each.value.slice) == name
                for each in every(ast.Subscript, inner)
            )
            is_read_later = name in variables_read(*later) - variables_assigned(*later)
            if (
                name
                and variable(inner.target) == name
                and (is_used_twice or is_read_later)
                and scene.may_come_from(name)
            ):
                yield Found(
                    inner, f"the inner loop reuses `{name}`, and so overwrites the outer loop's."
                )


def _set_only_in(loop: Loop, function: ast.FunctionDef) -> set[str]:
    above = [each for each in every(ast.expr, function) if each.lineno < loop.lineno]
    return variables_assigned(loop) - {*map(variable, above), *parameters(function)}
