"""Making an assignment's folder importable, under a name that no student's file can take."""

import importlib.abc
import importlib.machinery
import importlib.util
import sys
from pathlib import Path
from typing import Any

IMPORT_NAME = "rlgrade.assignment"


class GivenModules(importlib.abc.MetaPathFinder):
    """Finds the grader's own copy of each given module."""

    def __init__(self, paths: dict[str, str]) -> None:
        self.paths = paths

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.paths:
            return None
        return importlib.util.spec_from_file_location(name, self.paths[name])


def mount(folder: str, given_modules: dict[str, str]) -> None:
    """Put this assignment in the place of any other that this process has used."""
    if mounted_folder() == Path(folder):
        return
    for name in list(sys.modules):
        if f"{name}.".startswith(f"{IMPORT_NAME}."):
            del sys.modules[name]
    spec = importlib.machinery.ModuleSpec(IMPORT_NAME, None, is_package=True)
    spec.submodule_search_locations = [folder]
    sys.modules[IMPORT_NAME] = importlib.util.module_from_spec(spec)
    vars(sys.modules["rlgrade"])["assignment"] = sys.modules[IMPORT_NAME]
    others = [finder for finder in sys.meta_path if not isinstance(finder, GivenModules)]
    sys.meta_path[:] = [GivenModules(given_modules), *others]


def mounted_folder() -> Path | None:
    folders = getattr(sys.modules.get(IMPORT_NAME), "__path__", [])
    return Path(folders[0]) if folders else None


def seal() -> None:
    """Let this process import no more of the assignment than it has."""
    sys.modules[IMPORT_NAME].__path__ = []


def use(folder: str | Path | None = None) -> None:
    """Mount the assignment in a folder, or else the one that a command would choose."""
    from rlgrade.spec.manifest import find_folder, read_manifest

    manifest = read_manifest(Path(folder) if folder else find_folder())
    mount(str(manifest.folder), manifest.given_modules)
