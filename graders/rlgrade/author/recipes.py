"""Loading the checks of a part from checks/PART.py."""

import ast
import dataclasses
import importlib
import importlib.util
from types import ModuleType

from rlgrade.author import slips
from rlgrade.author.part import PARTS_OF_A_FILE, Part, Recipe
from rlgrade.author.reference import reference_folder
from rlgrade.common.errors import AuthorError
from rlgrade.common.text import suggestion
from rlgrade.spec.check import short
from rlgrade.spec.manifest import Manifest
from rlgrade.spec.mount import IMPORT_NAME, mount


def load_recipes(manifest: Manifest, part: str) -> list[Recipe]:
    """List a part's checks, with the names in the reference's order."""
    for path in (manifest.reference / f"{part}.py", manifest.folder / "checks" / f"{part}.py"):
        if not path.is_file():
            raise AuthorError(f"The part {part} needs the file {path}.")
    mount(str(manifest.folder), manifest.given_modules)
    reference_folder(manifest)
    with slips.reporting(f"checks/{part}.py does not import", manifest):
        module = importlib.import_module(f"{IMPORT_NAME}.checks.{part}")
    recipes = [recipe for each in _parts_in(module, part) for recipe in each.recipes]
    ids = [recipe.check.id for recipe in recipes]
    for repeated in (each for each in ids if ids.count(each) > 1):
        raise AuthorError(f"There are two checks {repeated}. Give one a topic=.")
    if not recipes:
        raise AuthorError(
            f'checks/{part}.py has no checks. It needs `part = Part("{part}")`, and a function'
            " under a decorator such as @part.value(NAME, CLAIM)."
        )
    definitions = {
        node.name: node
        for node in ast.parse(reference_source(manifest, part)).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
    recipes = [_completed(recipe, recipes, definitions) for recipe in recipes]
    return sorted(recipes, key=lambda recipe: definitions[short(recipe.check.name)].lineno)


def _parts_in(module: ModuleType, part: str) -> list[Part]:
    parts: list[Part] = vars(module).get(PARTS_OF_A_FILE, [])
    for each in parts:
        if each.name != part:
            raise AuthorError(f'checks/{part}.py has Part("{each.name}"). Write Part("{part}").')
        for check in each.unapplied:
            raise AuthorError(
                f"{check.name}: the check {check.claim!r} has no cases. Put @ before it, and the"
                " function that yields them on the next line."
            )
    return parts


def reference_source(manifest: Manifest, part: str) -> str:
    path = manifest.reference / f"{part}.py"
    with slips.reporting(f"reference/{part}.py cannot be read", manifest):
        source = importlib.util.decode_source(path.read_bytes())
        ast.parse(source, path)
    return source


def _completed(
    recipe: Recipe, recipes: list[Recipe], definitions: dict[str, ast.FunctionDef | ast.ClassDef]
) -> Recipe:
    """Add what follows from the reference's signature, and from the name's other checks."""
    check, name = recipe.check, short(recipe.check.name)
    if name not in definitions:
        raise AuthorError(
            f"{check.id}: reference/{check.part}.py has no function or class {name} at its top"
            f" level. {suggestion(name, definitions)}"
        )
    node = definitions[name]
    keywords = (
        [arg.arg for arg in node.args.kwonlyargs] if isinstance(node, ast.FunctionDef) else []
    )
    siblings = [other.check for other in recipes if other.check.name == check.name]
    forbid = dict.fromkeys(each for other in siblings for each in other.probe.forbid)
    probe = dataclasses.replace(check.probe, keywords=tuple(keywords), forbid=tuple(forbid))
    return dataclasses.replace(recipe, check=dataclasses.replace(check, probe=probe))
