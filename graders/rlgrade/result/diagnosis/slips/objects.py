"""Slips with `self`, with `super()` and with attributes."""

import ast
from collections.abc import Iterator

from rlgrade.result.diagnosis.slips.flow import additions, is_empty, is_never_read
from rlgrade.result.diagnosis.slips.scene import Found, Scene, for_wrong_answers
from rlgrade.result.diagnosis.syntax import (
    assignments,
    every,
    is_assigned,
    is_call_of,
    last_name,
    methods_of,
    nearest,
    parameters,
    quote,
    uses_of,
    variable,
    variables_assigned,
)

WRONG_ARGUMENTS = r"^TypeError: (?:\S+\.)?(\w+)\(\) (?:takes|missing|got multiple)"


def no_self_parameter(scene: Scene) -> Iterator[Found]:
    called = scene.raised(WRONG_ARGUMENTS)
    for method in scene.methods:
        if "self" in parameters(method)[:1] or method.decorator_list:
            continue
        is_one_short = called and called[1] == method.name and not scene.raised(r"\) missing ")
        is_needed = uses_of("self", method) and scene.stopped_in(method)
        if is_needed or (is_one_short and not _has_self_by_another_name(method)):
            yield Found(method, f"the method `{method.name}` needs `self` as its first parameter.")


def _has_self_by_another_name(method: ast.FunctionDef) -> bool:
    return not uses_of("self", method) and parameters(method)[:1] in (["this"], ["me"], ["cls"])


def self_in_a_call(scene: Scene) -> Iterator[Found]:
    """A call passes `self` where Python does, or leaves it out where Python does not."""
    for call in every(ast.Call, *scene.stopped_at) if scene.raised("^TypeError") else []:
        if not isinstance(call.func, ast.Attribute):
            continue
        owner, method = call.func.value, quote(call.func)
        passes_self = "self" in map(variable, call.args[:1])
        is_named = scene.raised(rf"\b{call.func.attr}\(\) ")
        if variable(owner) == "super":
            yield Found(call, f"`super` must be called, as in `super().{call.func.attr}(…)`.")
        elif is_named and passes_self and (variable(owner) == "self" or is_call_of("super", owner)):
            yield Found(call, f"{method} is given `self` twice: Python passes it by itself.")
        elif is_named and not passes_self and scene.raised(r"\) missing "):
            named = [cls for cls in scene.classes if cls.name == variable(owner)]
            callee = methods_of(named[0]).get(call.func.attr) if named else None
            if callee and "self" in parameters(callee):
                yield Found(call, f"{method} is called on the class, so it is not given `self`.")


def no_super_init(scene: Scene) -> Iterator[Found]:
    for cls in scene.classes:
        constructor = methods_of(cls).get("__init__")
        if not (constructor and cls.bases) or constructor not in scene.functions:
            continue
        if any(is_call_of("__init__", call) for call in every(ast.Call, constructor)):
            continue
        start = f"`{cls.name}.__init__` does not call `super().__init__(…)`"
        attribute = f"self.{scene.missing_attribute}"
        inherited = [methods_of(base).get("__init__") for base in scene.lineage(cls)[1:]]
        if attribute in variables_assigned(*filter(None, inherited)):
            yield Found(constructor, f"{start}, so `{attribute}` is never set.")
        elif scene.raised(r"before \w+\.__init__\(\) call") and scene.stopped_in(constructor):
            yield Found(constructor, f"{start}, which has to come first.")


def attribute_not_kept(scene: Scene) -> Iterator[Found]:
    """An attribute is missing, and `__init__` has a statement that was meant to set it."""
    name = scene.missing_attribute
    attribute, constructors = f"self.{name}", scene.constructors if name else []
    for target, value in assignments(*constructors):
        if variable(target) == name and variable(value) == attribute:
            yield Found(target, f"`{name} = {attribute}` is the wrong way round.")
        elif variable(target) == name and attribute not in variables_assigned(*constructors):
            yield Found(target, _lacks_self(name))


def attribute_never_set(scene: Scene) -> Iterator[Found]:
    """An attribute is missing, and a variable of the same name shows what was meant."""
    name, constructors = scene.missing_attribute, scene.constructors
    attribute = f"self.{name}"
    if not name or attribute in variables_assigned(*scene.classes):
        return
    for method in filter(scene.stopped_in, scene.methods):
        if (
            name in {*parameters(method), *variables_assigned(method)}
            and method not in constructors
        ):
            for use in uses_of(attribute, *scene.stopped_at):
                yield Found(
                    use, f"`{name}` is a variable of `{method.name}`, and no attribute of `self`."
                )
    for target, value in assignments(*constructors):
        if variable(value) == name and variable(target).startswith("self."):
            yield Found(
                None, f"`__init__` keeps `{name}` as {quote(target)}, but `{attribute}` is read."
            )
    if any(name in parameters(each) for each in constructors):
        yield Found(None, f"`__init__` takes `{name}`, but never keeps it as `{attribute}`.")


def misspelt_attribute(scene: Scene) -> Iterator[Found]:
    """An attribute is set and never read, and one that is spelt almost alike is read."""
    attributes = every(ast.Attribute, *scene.classes)
    read = {each.attr for each in attributes if not is_assigned(each)}
    read |= {last_name(each.target) for each in every(ast.AugAssign, *scene.classes)}
    for method in scene.methods:
        for target, _ in assignments(method):
            name = last_name(target)
            if variable(target) != f"self.{name}" or name in read | scene.handout_names:
                continue
            meant = nearest(name, read)
            cause = f"`{method.name}` sets `self.{name}`, but the code reads `self.{meant}`."
            if meant and meant == scene.missing_attribute:
                is_outvoted = len(uses_of(f"self.{meant}", *scene.classes)) > 1
                yield Found(target if is_outvoted else None, cause)
            elif scene.is_wrong_answer and method.name != "__init__":
                in_constructor = variables_assigned(*scene.constructors)
                if f"self.{meant}" in in_constructor and f"self.{name}" not in in_constructor:
                    yield Found(target, cause)


def attribute_without_self(scene: Scene) -> Iterator[Found]:
    """A method reads `a` for `self.a`, or calls `f()` for `self.f()`."""
    name = scene.missing_variable
    classes = [
        each for cls in scene.classes if scene.stopped_in(cls) for each in scene.lineage(cls)
    ]
    elsewhere = [each for cls in classes for each in cls.body if not scene.stopped_in(each)]
    is_method = any(name in methods_of(cls) for cls in classes)
    for use in uses_of(name, *scene.stopped_at):
        if is_method or f"self.{name}" in variables_assigned(*elsewhere):
            yield Found(
                use, f"`{name}` belongs to the object, so it must be written `self.{name}`."
            )
        elif any(name in parameters(each) for each in scene.constructors if each in elsewhere):
            yield Found(
                use,
                f"`{name}` is an argument of `__init__`. Other methods see only what is kept "
                "in `self`.",
            )


@for_wrong_answers
def local_for_attribute(scene: Scene) -> Iterator[Found]:
    """A method assigns to `a`, where it is the object's `self.a` that had to change."""
    for method in scene.methods:
        set_elsewhere = variables_assigned(*scene.classes) - variables_assigned(method)
        for statement in every(ast.Assign, method):
            name = variable(statement.targets[0])
            attribute = f"self.{name}"
            if attribute not in set_elsewhere or name in parameters(method):
                continue
            is_lost = variable(statement.value) != attribute and is_never_read(statement, method)
            if is_lost or _is_only_update(statement, attribute, scene):
                yield Found(statement, _lacks_self(name))


def _is_only_update(statement: ast.Assign, attribute: str, scene: Scene) -> bool:
    """Recognise `a = self.a + 1`, where `self.a` starts at 0 and nothing ever changes it."""
    values = [
        value for target, value in assignments(*scene.classes) if variable(target) == attribute
    ]
    if not all(map(is_empty, values)) or any(additions(attribute, cls) for cls in scene.classes):
        return False
    return isinstance(statement.value, ast.BinOp) and variable(statement.value.left) == attribute


def _lacks_self(name: str) -> str:
    return (
        f"`{name} = …` sets a local variable, which is gone when the method returns. "
        f"To keep it, write `self.{name}`."
    )


def hidden_method(scene: Scene) -> Iterator[Found]:
    """An attribute has the name of a method, which can then not be called."""
    if not scene.raised("object is not callable"):
        return
    called = {last_name(call.func) for call in every(ast.Call, *scene.stopped_at)}
    names = {name for cls in scene.classes for name in methods_of(cls)}
    for target, _ in assignments(*scene.methods):
        name = last_name(target)
        if variable(target) == f"self.{name}" and name in names & (called or scene.handout_methods):
            cause = f"`self.{name} = …` hides the method `{name}`. Give the attribute another name."
            yield Found(target, cause)
