"""Slips that keep Python from finding what was written: a `def` with the wrong name or place."""

import ast
import builtins
from collections.abc import Iterator

from rlgrade.result.diagnosis.slips.flow import returns_a_value
from rlgrade.result.diagnosis.slips.scene import Definition, Found, Scene
from rlgrade.result.diagnosis.syntax import (
    every,
    is_stub,
    methods_of,
    nearest,
    parameters,
    quote,
    variables_assigned,
    variables_read,
)
from rlgrade.spec.check import part_of, short
from rlgrade.submission.effects import bound_at_top
from rlgrade.submission.source import is_main_block


def indented_name(scene: Scene) -> Iterator[Found]:
    """The graded name is missing or a stub, and its code stands where it cannot be imported."""
    name = short(scene.name)
    for outer in scene.top_level(part_of(scene.name)) if _is_unwritten(scene) else []:
        for inner in every(ast.stmt, outer)[1:]:
            if not isinstance(inner, Definition) or inner.name != name or is_stub(inner):
                continue
            if isinstance(inner, ast.FunctionDef) and _takes_self(inner):
                continue
            if isinstance(outer, Definition):
                where = f"inside `{outer.name}`"
            elif is_main_block(outer):
                where = 'under `if __name__ == "__main__":`'
            else:
                continue
            yield Found(inner, f"`{name}` is defined {where}, where no import can find it.")


def misspelt_name(scene: Scene) -> Iterator[Found]:
    name = short(scene.name)
    spare = {
        each.name: each
        for each in scene.top_level(part_of(scene.name))
        if isinstance(each, Definition) and each.name not in scene.stubs and not is_stub(each)
    }
    if _is_unwritten(scene) and (spelt := nearest(name, spare)):
        # Beside a stub, it may be a helper of another name's.
        if not (scene.definition and spelt in scene.mentioned):
            yield Found(spare[spelt], f"the name is spelt `{spelt}`, and must be `{name}`.")


def replaced_name(scene: Scene) -> Iterator[Found]:
    """A later line gives the graded name to another function. A mere value would do no harm."""
    name, statements = short(scene.name), scene.top_level(part_of(scene.name))
    written = scene.definition
    if written not in statements or not isinstance(written, Definition) or is_stub(written):
        return
    for statement in statements[statements.index(written) + 1 :]:
        match statement:
            case ast.Assign(value=ast.Lambda()) | ast.ImportFrom():
                is_a_function = True
            case ast.Assign(value=ast.Name(other)):
                functions = {*vars(builtins), *(each for _, each in scene.uses.definitions)}
                is_a_function = other in functions
            case _:
                continue
        is_a_wrapper = name in variables_read(statement)
        if is_a_function and name in bound_at_top(statement) and not is_a_wrapper:
            yield Found(
                statement, f"{quote(statement)} replaces the `{name}` that is defined above it."
            )


def _is_unwritten(scene: Scene) -> bool:
    if isinstance(scene.definition, Definition):
        return is_stub(scene.definition)
    return scene.failure.kind == "absent"


def _takes_self(function: ast.FunctionDef) -> bool:
    return parameters(function)[:1] == ["self"]


def lost_method(scene: Scene) -> Iterator[Found]:
    """A class lacks a method that is written, but misspelt or at the wrong depth."""
    for cls in scene.classes:
        lacking = _lacking(scene, cls)
        for name, method in methods_of(cls).items():
            is_spare = name not in scene.mentioned | scene.handout_methods and not is_stub(method)
            # A plural is another method, if the class inherits the singular.
            inherited = {name.removesuffix("s")} & _written(*scene.classes)
            meant = is_spare and nearest(name, lacking - inherited)
            if meant and _lack_would_show(scene, meant, method):
                yield Found(
                    method,
                    f"`{name}` is a misspelling of `{meant}`, so that method of `{cls.name}` is "
                    "never called.",
                )
            for inner in every(ast.FunctionDef, *method.body):
                if (
                    inner.name in lacking
                    and _takes_self(inner)
                    and _lack_would_show(scene, inner.name, inner)
                ):
                    yield Found(
                        inner,
                        f"`def {inner.name}` is indented too far: it is inside `{name}`, and so is "
                        f"no method of `{cls.name}`.",
                    )
        for function in filter(_takes_self, _functions_after(scene, cls)):
            # The methods below one that has lost its indent end up inside it.
            lost = [each for each in every(ast.FunctionDef, function) if each.name in lacking]
            if any(_lack_would_show(scene, each.name, each) for each in lost):
                yield Found(
                    function,
                    f"`def {function.name}` is not indented under `class {cls.name}`, and so is "
                    "no method of it.",
                )


def _lacking(scene: Scene, cls: ast.ClassDef) -> set[str]:
    """Find the methods that something calls, and that a class should have written and has not."""
    called = {scene.missing_attribute, *scene.handout_methods} - {""}
    stub = scene.stubs.get(cls.name)
    # The handout's class may have these in place of those that it inherits.
    own = {"__init__", *(methods_of(stub) if isinstance(stub, ast.ClassDef) else [])}
    return (called - _written(*scene.classes)) | (own - _written(cls))


def _written(*classes: ast.ClassDef) -> set[str]:
    return {name for cls in classes for name, each in methods_of(cls).items() if not is_stub(each)}


def _lack_would_show(scene: Scene, name: str, lost: ast.FunctionDef) -> bool:
    """Say whether the failure is what comes of having no such method."""
    if name == "__init__" and returns_a_value(lost):  # Such as a real `__int__`.
        return False
    if scene.failure.kind == "not started":
        stubs = [each for each in scene.methods if scene.stopped_in(each)]
        return all(each.name == name for each in stubs)
    if scene.failure.kind != "raised":
        return True
    if name == scene.missing_attribute or scene.raised(f"abstract .*{name}"):
        return True
    if name == "__init__" and scene.raised(r"^TypeError: .* arguments?\b"):
        return True
    is_a_constructor = name == "__init__" and bool(scene.missing_attribute)
    return is_a_constructor or f"self.{scene.missing_attribute}" in variables_assigned(lost)


def _functions_after(scene: Scene, cls: ast.ClassDef) -> Iterator[ast.FunctionDef]:
    """Find the functions between a class and the next one."""
    module = next(module for (module, _), each in scene.reached.items() if each is cls)
    statements = scene.top_level(module)
    for statement in statements[statements.index(cls) + 1 :]:
        if isinstance(statement, ast.ClassDef):
            return
        if isinstance(statement, ast.FunctionDef):
            yield statement
