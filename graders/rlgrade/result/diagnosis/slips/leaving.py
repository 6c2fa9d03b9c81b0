"""Slips by which code leaves a loop or a function too soon."""

import ast
from collections.abc import Iterator

from rlgrade.result.diagnosis.slips.flow import Loop, additions, blocks, changes
from rlgrade.result.diagnosis.slips.scene import Found, Scene, for_wrong_answers
from rlgrade.result.diagnosis.syntax import (
    container,
    every,
    is_assigned,
    quote,
    variables_assigned,
    variables_read,
)


def return_in_loop(scene: Scene) -> Iterator[Found]:
    """Every path through a loop's body leaves the loop."""
    for function, loop in scene.loops():
        leaving = _ways_out(loop.body)
        if not leaving or every(ast.Continue, loop) or not _is_meant_to_repeat(loop):
            continue
        rounds = scene.rounds(loop, function)
        word = "return" if isinstance(leaving[-1], ast.Return) else "break"
        if scene.got_none and rounds == 0 and loop is function.body[-1]:
            yield Found(
                leaving[-1],
                "the last `return` is inside the loop, which in this case has no rounds.",
            )
        elif rounds < 2 or not (scene.is_wrong_answer or scene.met_none):
            continue
        elif len(leaving) == 1:
            yield Found(
                leaving[0], f"the `{word}` is inside the loop, so the loop ends in its first round."
            )
        else:
            yield Found(
                leaving[-1],
                "every branch leaves the loop, so it ends in its first round. The last "
                f"`{word}` may belong after the loop.",
            )


def _is_meant_to_repeat(loop: Loop) -> bool:
    """Right code takes a first item with `for`, and beginners write `while` for `if`."""
    builds = any(additions(name, loop) for name in variables_read(loop))
    if isinstance(loop, ast.While):
        return builds
    match loop.body:
        case [ast.Return(ast.Name())] | [ast.Break()]:
            return False
    return builds or bool(variables_assigned(loop.target) & variables_read(*loop.body))


def _ways_out(block: list[ast.stmt]) -> list[ast.stmt]:
    """List the `return`s and `break`s that end a block, if every path through it meets one."""
    for statement in block:
        if isinstance(statement, ast.Return | ast.Break):
            return [statement]
        if isinstance(statement, ast.If):
            branches = _ways_out(statement.body), _ways_out(statement.orelse)
            if all(branches):
                return [*branches[0], *branches[1]]
    return []


@for_wrong_answers
def after_return(scene: Scene) -> Iterator[Found]:
    """A change stands below a `return`. An old draft, which has its own `return`, is left alone."""
    for function in scene.functions:
        for block in blocks(function):
            ends = [each for each in block if isinstance(each, ast.Return)]
            rest = block[block.index(ends[0]) + 1 :] if ends else []
            changed = {container(each) for each in every(ast.expr, *rest) if is_assigned(each)}
            changed |= {name for name in variables_read(*rest) if changes(name, *rest)}
            if changed and not every(ast.Return, *rest):
                yield Found(ends[0], f"{quote(rest[0])} stands after a `return`, so it never runs.")
