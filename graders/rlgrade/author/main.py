"""The process that makes a key. It is the only one that runs an assignment's checks/."""

import json
import os
import pickle
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any

from rlgrade.author import slips
from rlgrade.author.cases import make_cases
from rlgrade.author.hints import make_hints
from rlgrade.author.outline import make_outline
from rlgrade.author.packing import PROTOCOL
from rlgrade.author.recipes import load_recipes
from rlgrade.common.errors import CommandError
from rlgrade.common.outputs import replacing
from rlgrade.spec.check import part_of
from rlgrade.spec.manifest import Manifest, read_manifest


def main() -> None:
    """Write the files of the key that standard input asks for, if they are missing."""
    request = json.load(sys.stdin)
    warnings.simplefilter("ignore")
    sys.stderr = sys.stdout  # Standard error is kept for our own message.
    sys.dont_write_bytecode = True  # Python would miss an edit within a second of the last one.
    try:
        manifest = read_manifest(Path(request["folder"]))
        os.chdir(manifest.reference)  # It finds the given files there, as a submission does.
        if "outline" in request:
            with slips.within_time("Importing the checks"):
                _write(request["outline"], make_outline(manifest))
        for scope, paths in request.get("sections", {}).items():
            _write_sections(manifest, scope, paths, request["seed"])
    except CommandError as error:
        slips.exit_with(error.message)
    except Exception:
        slips.exit_with(f"The key could not be made.\n{traceback.format_exc()}")
    os._exit(0)  # Unloading torch in good order takes a third of a second.


def _write_sections(manifest: Manifest, scope: str, paths: dict[str, str], seed: str) -> None:
    """Write a part's cases, and the hints of the scope: that part, or one name in it."""
    recipes = load_recipes(manifest, part_of(scope))
    for section, drawn_from in [("visible", ""), ("hidden", seed)]:
        if section in paths and not os.path.exists(paths[section]):
            cases = {}
            for recipe in recipes:
                with slips.within_time(f"{recipe.check.id}: the reference"):
                    cases[recipe.check.id] = make_cases(recipe, manifest, drawn_from)
            _write(paths[section], cases)
    if "hints" in paths and not os.path.exists(paths["hints"]):
        visible, hints = pickle.loads(Path(paths["visible"]).read_bytes()), {}
        for name in dict.fromkeys(recipe.check.name for recipe in recipes):
            if scope in (name, part_of(name)):
                own = [recipe for recipe in recipes if recipe.check.name == name]
                with slips.within_time(f"{name}: trying its known mistakes"):
                    hints[name] = make_hints(own, manifest, visible)
        _write(paths["hints"], hints)


def _write(path: str, contents: Any) -> None:
    with replacing(Path(path)) as file:
        pickle.dump(contents, file, PROTOCOL)
