"""Slips by which one list or dict stands where several were meant."""

import ast
from collections.abc import Iterator

from rlgrade.result.diagnosis.slips.flow import changes, is_empty, is_new_container, loops
from rlgrade.result.diagnosis.slips.scene import Found, Scene
from rlgrade.result.diagnosis.slips.syntax import (
    assignments,
    every,
    is_call_of,
    parameters,
    quote,
    variable,
    variables_assigned,
)


def repeated_row(scene: Scene) -> Iterator[Found]:
    """`[[0] * n] * m` and its kin, where a row is then changed."""
    for function in scene.functions if scene.is_wrong_answer else []:
        rows = {
            variable(target) for target, value in assignments(function) if is_new_container(value)
        }
        for target, value in assignments(function):
            match value:
                case ast.BinOp(ast.List([row]), ast.Mult()) | ast.BinOp(
                    _, ast.Mult(), ast.List([row])
                ):
                    pass
                case ast.Call(ast.Attribute(_, "fromkeys"), [_, row]):
                    pass
                case ast.ListComp(ast.Name() as row) | ast.DictComp(_, ast.Name() as row):
                    pass
                case _:
                    continue
            is_fresh = is_new_container(row) or variable(row) in rows - variables_assigned(
                value
            ) - {""}
            if is_fresh and _changes_a_row(variable(target), scene):
                cause = (
                    f"{quote(value)} holds one and the same object many times, so a change to one "
                    "entry shows in all."
                )
                yield Found(value, cause)


def _changes_a_row(name: str, scene: Scene) -> bool:
    """Find `a[i][j] = …` or `a[i].append(…)`."""
    for change in changes(name, *scene.functions):
        match change:
            case ast.Subscript(ast.Subscript()) | ast.Call(ast.Attribute(ast.Subscript())):
                return True
    return False


def one_row_appended(scene: Scene) -> Iterator[Found]:
    """A loop changes one list and appends it again and again."""
    for function in scene.functions if scene.is_wrong_answer else []:
        for call in every(ast.Call, function):
            around = [loop for loop in loops(function) if call in every(ast.Call, loop)]
            name = variable(call.args[0]) if is_call_of("append", call) and call.args else ""
            if around and changes(name, around[-1]) and name not in variables_assigned(*around):
                cause = (
                    f"every round appends the same `{name}`, and goes on changing it. Make a new "
                    "one in each round."
                )
                yield Found(None, cause)


def two_names_for_one(scene: Scene) -> Iterator[Found]:
    """`a = b = []`, or `a = []` and `b = a`, and then each is changed as if it stood alone."""
    for function, statement in scene.each(ast.Assign) if scene.is_wrong_answer else []:
        names = [variable(each) for each in (*statement.targets, statement.value) if variable(each)]
        values = [value for target, value in assignments(function) if variable(target) in names]
        made = {value for value in values if variable(value) not in names}
        if len(set(names)) < 2 or len(made) != 1 or not is_new_container(*made):
            continue
        code = scene.functions if "." in names[0] else [function]
        if all(changes(name, *code) for name in names) and statement in function.body:
            yield Found(
                statement,
                f"{quote(statement)} makes one object with two names, so a change to one is "
                "a change to both.",
            )


def changed_default(scene: Scene) -> Iterator[Found]:
    for function in scene.functions if scene.is_wrong_answer else []:
        positional = [*function.args.posonlyargs, *function.args.args]
        pairs = [
            *zip(positional[::-1], function.args.defaults[::-1], strict=False),
            *zip(function.args.kwonlyargs, function.args.kw_defaults, strict=True),
        ]
        for parameter, default in pairs:
            name = parameter.arg
            if not (default and is_new_container(default)) or name in variables_assigned(
                *every(ast.Assign, function)
            ):
                continue
            kept_as = [
                variable(target)
                for target, value in assignments(function)
                if variable(value) == name
            ]
            is_changed = (
                changes(name, function)
                or name in variables_assigned(function)
                or any(changes(each, *scene.functions) for each in kept_as)
            )
            # A dict may be there to remember answers.
            if is_changed and (scene.run.passes_alone or kept_as or isinstance(default, ast.List)):
                cause = (
                    f"the default of `{name}` is made only once, so what one call puts in it is "
                    "still there at the next."
                )
                yield Found(default, cause)


def shared_by_objects(scene: Scene) -> Iterator[Found]:
    """A list or a dict is made in the body of a class, and changed through `self`."""
    for cls in scene.classes if scene.is_wrong_answer else []:
        constructors = [each for each in scene.functions if each.name == "__init__"]
        for target, value in assignments(*(each for each in cls.body if not hasattr(each, "body"))):
            attribute = f"self.{variable(target)}"
            if (
                is_new_container(value)
                and changes(attribute, *scene.functions)
                and attribute not in variables_assigned(*constructors)
            ):
                cause = (
                    f"{quote(target)} is made once, in the class, so all its objects share it. "
                    f"Make `{attribute}` in `__init__`."
                )
                yield Found(target, cause)


def kept_between_calls(scene: Scene) -> Iterator[Found]:
    """The call is right when it is the first, and the code adds to a global."""
    for module, name in sorted(scene.uses.reached(scene.name)) if scene.run.passes_alone else []:
        made = [
            target
            for target, value in assignments(
                *(each for each in scene.top_level(module) if not hasattr(each, "body"))
            )
            if variable(target) == name and is_empty(value)
        ]
        for function in scene.functions if made else []:
            is_declared = any(name in each.names for each in every(ast.Global, function))
            is_assigned_to = name in variables_assigned(function)
            if (
                is_declared
                if is_assigned_to
                else changes(name, function) and name not in parameters(function)
            ):
                cause = (
                    f"`{name}` is made once, outside `{function.name}`, so each call starts with "
                    "what the last one left in it."
                )
                yield Found(made[0], cause)
