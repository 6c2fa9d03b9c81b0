"""Slips by which one list or dict stands where several were meant."""

import ast
from collections.abc import Iterator

import numpy as np

from rlgrade.result.diagnosis.slips.flow import (
    additions,
    changes,
    is_empty,
    is_new_container,
    loops,
    names_for,
    simple,
)
from rlgrade.result.diagnosis.slips.scene import Found, Scene, for_wrong_answers
from rlgrade.result.diagnosis.syntax import (
    assignments,
    every,
    is_call_of,
    parameters,
    quote,
    variable,
    variables_assigned,
)
from rlgrade.submission.imports import module_at


@for_wrong_answers
def repeated_row(scene: Scene) -> Iterator[Found]:
    """`[[0] * n] * m` and its kin, where a row is then changed."""
    for function in scene.functions:
        made = {
            variable(target) for target, value in assignments(function) if is_new_container(value)
        }
        for target, value in assignments(function):
            row = _repeated(value)
            is_a_row = is_new_container(row) or variable(row) in made - {""}
            if is_a_row and _changes_a_row(variable(target), scene):
                yield Found(
                    value,
                    f"{quote(value)} holds one and the same object many times, so a change to one "
                    "entry shows in all.",
                )


def _repeated(value: ast.expr) -> ast.expr | None:
    """Find the one object that an expression puts in every entry of a list or a dict."""
    match value:
        case ast.BinOp(ast.List([row]), ast.Mult()) | ast.BinOp(_, ast.Mult(), ast.List([row])):
            return row
        case ast.Call(ast.Attribute(_, "fromkeys"), [_, row]):
            return row
        case ast.ListComp(ast.Name(name) as row) | ast.DictComp(_, ast.Name(name) as row):
            return None if name in variables_assigned(value) else row
    return None


def _changes_a_row(name: str, scene: Scene) -> bool:
    """Find `a[i][j] = …` or `a[i].append(…)`."""
    for change in changes(name, *scene.functions):
        match change:
            case ast.Subscript(ast.Subscript()) | ast.Call(ast.Attribute(ast.Subscript())):
                return True
    return False


@for_wrong_answers
def one_row_appended(scene: Scene) -> Iterator[Found]:
    """A loop changes one list and appends it again and again."""
    for function in scene.functions:
        for call in every(ast.Call, function):
            around = [loop for loop in loops(function) if call in every(ast.Call, loop)]
            name = variable(call.args[0]) if is_call_of("append", call) and call.args else ""
            if around and changes(name, around[-1]) and name not in variables_assigned(*around):
                cause = (
                    f"every round appends the same `{name}`, and goes on changing it. Make a new "
                    "one in each round."
                )
                yield Found(None, cause)


@for_wrong_answers
def two_names_for_one(scene: Scene) -> Iterator[Found]:
    """`a = b = []`, or `a = []` and `b = a`, and then each is changed as if it stood alone."""
    for function, statement in scene.each(ast.Assign):
        names = [variable(each) for each in (*statement.targets, statement.value) if variable(each)]
        values = [value for target, value in assignments(function) if variable(target) in names]
        made = {value for value in values if variable(value) not in names}
        if len(set(names)) < 2 or len(made) != 1 or not is_new_container(*made):
            continue
        if len({"." in name for name in names}) > 1:  # A short name for an attribute.
            continue
        code = scene.functions if "." in names[0] else [function]
        if all(changes(name, *code) for name in names) and statement in function.body:
            yield Found(
                statement,
                f"{quote(statement)} makes one object with two names, so a change to one is "
                "a change to both.",
            )


@for_wrong_answers
def changed_default(scene: Scene) -> Iterator[Found]:
    for function in scene.functions:
        set_anew = variables_assigned(*every(ast.Assign, function))
        for name, default in _defaults(function):
            if not is_new_container(default) or name in set_anew:
                continue
            attributes = [each for each in names_for(name, function) if each.startswith("self.")]
            is_shared = any(changes(each, *scene.methods) for each in attributes)
            # A dict may be there to remember answers.
            is_unmeant = scene.run.passes_alone or isinstance(default, ast.List)
            if is_shared or (is_unmeant and additions(name, function)):
                yield Found(
                    default,
                    f"the default of `{name}` is made only once, so what one call puts in it is "
                    "still there at the next.",
                )


def _defaults(function: ast.FunctionDef) -> list[tuple[str, ast.expr]]:
    args = function.args
    positional = zip([*args.posonlyargs, *args.args][::-1], args.defaults[::-1], strict=False)
    pairs = [*positional, *zip(args.kwonlyargs, args.kw_defaults, strict=True)]
    return [(parameter.arg, default) for parameter, default in pairs if default]


@for_wrong_answers
def shared_by_objects(scene: Scene) -> Iterator[Found]:
    """A list or a dict is made in the body of a class, and changed through `self`."""
    per_object = variables_assigned(*scene.constructors)
    for cls in scene.classes:
        for target, value in assignments(*simple(cls.body)):
            attribute = f"self.{variable(target)}"
            is_shared = is_new_container(value) and attribute not in per_object
            if is_shared and changes(attribute, *scene.methods):
                yield Found(
                    target,
                    f"{quote(target)} is made once, in the class, so all its objects share it. "
                    f"Make `{attribute}` in `__init__`.",
                )


def kept_between_calls(scene: Scene) -> Iterator[Found]:
    """The call is right when it is the first, and the code adds to a global."""
    for function in scene.functions if scene.run.passes_alone else []:
        declared = {name for each in every(ast.Global, function) for name in each.names}
        local = {*variables_assigned(function), *parameters(function)} - declared
        statements = simple(scene.top_level(module_at(scene.path_of(function))))
        for target, value in assignments(*statements):
            name = variable(target)
            if is_empty(value) and name not in local and additions(name, function):
                yield Found(
                    target,
                    f"`{name}` is made once, outside `{function.name}`, so each call starts with "
                    "what the last one left in it.",
                )


def changed_argument(scene: Scene) -> Iterator[Found]:
    """The call has changed an argument: through another name for it, or else in one place."""
    function, given = scene.definition, scene.case.args.get(scene.failure.changed)
    names = [name for name, value in scene.arguments.items() if value is given]
    if given is None or len(names) != 1 or not isinstance(function, ast.FunctionDef):
        return
    (name,) = names
    targets = [variable(target) for target, _ in assignments(function)]
    if name in targets:
        return
    # A slice of a list is a copy, but one of an array is not.
    same = [name, f"{name}[:]"] if isinstance(given, np.ndarray) else [name]
    for target, value in assignments(function):
        other = variable(target)
        if ast.unparse(value) in same and targets.count(other) == 1 and _edits(other, function):
            yield Found(
                target,
                f"`{other} = {ast.unparse(value)}` makes no copy, so a change to `{other}` "
                f"changes the caller's `{name}`.",
            )
    if len(steps := _edits(name, function)) == 1:
        yield Found(None, f"{quote(steps[0])} changes the caller's `{name}`. Work on a copy.")


def _edits(name: str, function: ast.FunctionDef) -> list[ast.AST]:
    updates = [each for each in every(ast.AugAssign, function) if variable(each.target) == name]
    statements = [each for each in simple(every(ast.stmt, function)) if changes(name, each)]
    return [*updates, *statements]
