"""The reference's solutions, for the code that makes a key."""

import importlib
from pathlib import Path
from typing import Any

from rlgrade.probe.calls import Folder
from rlgrade.spec.assignment import solution_files
from rlgrade.spec.manifest import Manifest, read_manifest
from rlgrade.spec.mount import mounted_folder

_folders: dict[Path, Folder] = {}


def reference_folder(manifest: Manifest) -> Folder:
    """Make the reference's files importable in this process."""
    if manifest.reference not in _folders:
        _folders[manifest.reference] = Folder(str(manifest.reference), solution_files(manifest))
    return _folders[manifest.reference]


class Reference:
    """`ref.PART.NAME` is that name's solution. A part is imported when it is first used."""

    def __getattr__(self, part: str) -> Any:
        folder = mounted_folder()
        if part.startswith("_") or not folder:
            raise AttributeError(part)
        manifest = read_manifest(folder)
        if not (manifest.reference / f"{part}.py").is_file():
            raise AttributeError(f"there is no reference/{part}.py. Write ref.PART.NAME")
        reference_folder(manifest)
        setattr(self, part, importlib.import_module(part))
        return getattr(self, part)


ref: Any = Reference()
