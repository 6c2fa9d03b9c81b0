"""Slips that pyflakes knows. Most of its warnings are harmless, so each needs the failure too."""

import ast
import functools
import importlib.util
import sys
from collections.abc import Iterator
from typing import Any, TypeVar

from rlgrade.result.diagnosis.slips.flow import (
    Loop,
    after,
    blocks,
    changes,
    looped_over,
    loops,
    starts_before,
)
from rlgrade.result.diagnosis.slips.operators import IS_FOR_EQUALS
from rlgrade.result.diagnosis.slips.scene import Found, Scene, for_wrong_answers
from rlgrade.result.diagnosis.syntax import (
    every,
    is_stub,
    nearest,
    parameters,
    quote,
    uses_of,
    variables_assigned,
    variables_read,
)
from rlgrade.submission.imports import module_at
from rlgrade.submission.source import parse_past_magics

Code = TypeVar("Code", bound=ast.stmt | ast.expr)
NO_PYFLAKES = (
    "Note: pyflakes is not installed. Every verdict is as usual, but a few likely causes are left "
    "out. To get them, run `pip install pyflakes`."
)


@functools.cache
def _has_pyflakes() -> bool:
    """A student may unpack a newer handout, and keep the environment of an older one."""
    if not (found := importlib.util.find_spec("pyflakes")):
        print(NO_PYFLAKES, file=sys.stderr)
    return bool(found)


@functools.lru_cache(64)
def _warnings(source: bytes) -> list[Any]:
    if not _has_pyflakes():
        return []
    from pyflakes.checker import Checker

    tree, _ = parse_past_magics(source.splitlines(keepends=True), "")  # pyflakes may alter it.
    return Checker(tree, withDoctest=False).messages


def _warned(scene: Scene, warning: str, kind: type[Code]) -> Iterator[tuple[ast.FunctionDef, Code]]:
    """Find the nodes of one kind that have this warning, in the code that can run."""
    for function in scene.functions:
        found = _warnings(scene.files[scene.path_of(function)])
        places = {(each.lineno, each.col) for each in found if type(each).__name__ == warning}
        for node in every(kind, function) if places else []:
            if (node.lineno, node.col_offset) in places:
                yield function, node


def misspelt_start(scene: Scene) -> Iterator[Found]:
    """A variable is set and never read, and one that is spelt almost alike has no value."""
    missing = scene.missing_variable
    for function, target in _warned(scene, "UnusedVariable", ast.Name):
        if missing and scene.stopped_in(function) and nearest(target.id, [missing]):
            is_outvoted = len(uses_of(missing, function)) > 1
            cause = f"the code sets `{target.id}`, but reads `{missing}`."
            yield Found(target if is_outvoted else None, cause)


def misspelt_update(scene: Scene) -> Iterator[Found]:
    """A loop sets a variable that is never read, and not one that is spelt almost alike."""
    if not (scene.is_wrong_answer or scene.is_endless):
        return
    for function, target in _warned(scene, "UnusedVariable", ast.Name):
        around = [loop for loop in loops(function) if target in every(ast.Name, loop)]
        for loop in around:
            if meant := nearest(target.id, _never_updated(loop, function)):
                yield Found(
                    target,
                    f"`{target.id}` is set but never read, and `{meant}` never changes: one "
                    "may be a misspelling of the other.",
                )


def _never_updated(loop: Loop, function: ast.FunctionDef) -> set[str]:
    """Find the variables that are set before a loop and count after it, but stay as they are."""
    test = [loop.test] if isinstance(loop, ast.While) else []
    needed = variables_read(*after(loop, function), *test) - {looped_over(loop)[0]}
    started = {*starts_before(loop, function), *parameters(function)}
    return {
        name for name in (started & needed) - variables_assigned(loop) if not changes(name, loop)
    }


def global_made_local(scene: Scene) -> Iterator[Found]:
    for function, use in _warned(scene, "UndefinedLocal", ast.Name):
        if scene.raised(f"^UnboundLocalError.*'{use.id}'") and scene.stopped_in(function):
            cause = (
                f"assigning to `{use.id}` makes it a new variable inside the function, which has "
                f"no value yet. The `{use.id}` outside is another one."
            )
            yield Found(None, cause)


@for_wrong_answers
def misleading_syntax(scene: Scene) -> Iterator[Found]:
    for _, test in _warned(scene, "IsLiteral", ast.Compare):
        if not any(_is_one_object(each) for each in (test.left, *test.comparators)):
            yield Found(test, IS_FOR_EQUALS)
    for _, branch in _warned(scene, "IfTuple", ast.If):
        yield Found(branch, f"the comma makes {quote(branch.test)} a tuple, which is always true.")


def _is_one_object(literal: ast.expr) -> bool:
    """Python keeps one copy of each small int, single character and `()`, so `is` works on them."""
    match literal:
        case ast.Constant(int(number)):
            return number <= 256
        case ast.Constant(str(text)):
            return len(text) <= 1
    return isinstance(literal, ast.Tuple) and not literal.elts


def replaced_definition(scene: Scene) -> Iterator[Found]:
    """A second `def` of the same name takes the place of the first."""
    for function, later in _warned(scene, "RedefinedWhileUnused", ast.FunctionDef):
        statements = scene.top_level(module_at(scene.path_of(function)))
        block = next(each for each in [statements, *blocks(*statements)] if later in each)
        above = [each for each in block[: block.index(later)] if isinstance(each, ast.FunctionDef)]
        replaced = [each for each in above if each.name == later.name and not is_stub(each)]
        if not replaced or ast.dump(replaced[-1]) == ast.dump(later):
            continue
        is_unwritten = is_stub(later) and (scene.stopped_in(later) or not scene.stopped_at)
        if (
            is_unwritten
            or scene.is_wrong_answer
            or scene.raised(rf"^TypeError: .*\b{later.name}\(\) ")
        ):
            yield Found(
                later if is_unwritten else None,
                f"`{later.name}` is defined twice. Only the later one counts, and not "
                f"the one at {scene.place(replaced[-1])}.",
            )
