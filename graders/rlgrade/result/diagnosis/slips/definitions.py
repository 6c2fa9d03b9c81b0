"""Slips that keep Python from finding what was written: a `def` with the wrong name or place."""

import ast
from collections.abc import Iterator

from rlgrade.result.diagnosis.slips.scene import Definition, Found, Scene
from rlgrade.result.diagnosis.slips.syntax import (
    every,
    is_stub,
    last_name,
    methods_of,
    nearest,
    parameters,
)
from rlgrade.spec.check import part_of, short
from rlgrade.submission.source import is_main_block


def lost_name(scene: Scene) -> Iterator[Found]:
    """The graded name is missing or a stub, but its code is there, indented or misspelt."""
    name, statements = short(scene.name), scene.top_level(part_of(scene.name))
    is_a_stub = isinstance(scene.definition, Definition) and is_stub(scene.definition)
    if not (scene.failure.kind == "absent" or is_a_stub):
        return
    for outer in statements:
        for inner in every(ast.stmt, outer)[1:]:
            if not isinstance(inner, Definition) or inner.name != name or is_stub(inner):
                continue
            if isinstance(outer, Definition) and "self" not in map(
                last_name, every(ast.Name, inner)
            ):
                where = f"inside `{outer.name}`"
            elif is_main_block(outer):
                where = 'under `if __name__ == "__main__":`'
            else:
                continue
            yield Found(
                inner,
                f"`{name}` is defined {where}, where no import can find it. Take its indent away.",
            )
    spare = {
        each.name: each
        for each in statements
        if isinstance(each, Definition) and each.name not in scene.stubs and not is_stub(each)
    }
    if (spelt := nearest(name, spare)) and not (is_a_stub and spelt in scene.mentioned):
        yield Found(spare[spelt], f"the name is spelt `{spelt}` there, and must be `{name}`.")


def lost_method(scene: Scene) -> Iterator[Found]:
    """A class lacks a method that is written, but misspelt or at the wrong depth."""
    for cls in scene.classes:
        written = {name for name, method in methods_of(cls).items() if not is_stub(method)}
        lacking = {name for name in _called_methods(scene) - written if _would_show(scene, name)}
        for name, method in methods_of(cls).items():
            is_spare = name not in scene.mentioned | scene.handout_methods and not is_stub(method)
            if is_spare and (meant := _meant(name, lacking)):
                yield Found(
                    method,
                    f"`{name}` is a misspelling of `{meant}`, "
                    f"so that method of `{cls.name}` is never called.",
                )
            for inner in every(ast.FunctionDef, *method.body):
                if inner.name in lacking and parameters(inner)[:1] == ["self"]:
                    yield Found(
                        inner,
                        f"`def {inner.name}` is indented too far: it is inside `{name}`, "
                        f"and so is no method of `{cls.name}`.",
                    )
        for function in _functions_after(scene, cls):
            if function.name in lacking and parameters(function)[:1] == ["self"]:
                yield Found(
                    function,
                    f"`def {function.name}` is not indented under `class {cls.name}`, "
                    "and so is no method of it.",
                )


def _called_methods(scene: Scene) -> set[str]:
    return {"__init__", scene.missing_attribute, *scene.handout_methods} - {""}


def _would_show(scene: Scene, method: str) -> bool:
    """Say whether the failure is what the lack of this method would bring about."""
    if scene.failure.kind != "raised":
        return True
    if method == "__init__":
        return bool(scene.missing_attribute or scene.raised(r"^TypeError: .* arguments?\b"))
    return method == scene.missing_attribute or bool(scene.raised(f"abstract .*{method}"))


def _meant(name: str, lacking: set[str]) -> str:
    if name == "__int__" and "__init__" in lacking:
        return "__init__"
    return nearest(name, lacking)


def _functions_after(scene: Scene, cls: ast.ClassDef) -> Iterator[ast.FunctionDef]:
    """Find the functions between a class and the next one."""
    module = next(module for (module, _), each in scene.reached.items() if each is cls)
    statements = scene.top_level(module)
    for statement in statements[statements.index(cls) + 1 :]:
        if isinstance(statement, ast.ClassDef):
            return
        if isinstance(statement, ast.FunctionDef):
            yield statement
