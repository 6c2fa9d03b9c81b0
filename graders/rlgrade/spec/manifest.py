"""assignment.toml: what can be said of an assignment without running any of its code."""

import keyword
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rlgrade.common.errors import CommandError
from rlgrade.common.locations import BUNDLE, DEFAULT_ASSIGNMENT
from rlgrade.spec import tables

FILE_NAME = "assignment.toml"
OUTLINE_FILE = "outline.pickle"
DEFAULT_TOLERANCE = 1e-4
KEYS = (
    "title requires given tolerance parts reference template solutions sample shared_base".split()
)
# A worker has already loaded these, so no part can go by one of their names.
TAKEN = sys.stdlib_module_names | {
    "click",
    "numpy",
    "psutil",
    "pytest",
    "rlgrade",
    "tomli",
    "torch",
}


@dataclass(frozen=True)
class SharedBase:
    """A base class that is in the stubs and is not graded by itself."""

    name: str  # Such as "shapes.Polygon".
    mender: Path  # The file that can put a student's version right.


@dataclass(frozen=True)
class Manifest:
    """docs/assignment-reference.md describes each field."""

    folder: Path
    title: str
    requires: tuple[str, ...]  # As pip takes them.
    given: tuple[str, ...]  # Files in `reference`.
    tolerance: float
    points: dict[str, float]  # For each part, in the assignment's order.
    needs: dict[str, tuple[str, ...]]  # For each part, the modules that its workers start with.
    reference: Path
    solutions: Path
    template: Path | None
    sample: Path | None
    shared_base: SharedBase | None

    @property
    def parts(self) -> list[str]:
        return list(self.points)

    @property
    def key_folder(self) -> Path:
        """Where `rlgrade build` puts a ready key."""
        return self.folder / "key"

    @property
    def is_built(self) -> bool:
        return (self.key_folder / OUTLINE_FILE).is_file()

    @property
    def given_modules(self) -> dict[str, str]:
        """The path of each given module, by the name under which it is imported."""
        files = (name for name in self.given if name.endswith(".py"))
        return {name.removesuffix(".py"): str(self.reference / name) for name in files}


def find_folder() -> Path:
    """Choose the assignment of a command that names none."""
    for folder in (BUNDLE, Path.cwd()):
        if (folder / FILE_NAME).is_file():
            return folder
    return DEFAULT_ASSIGNMENT


def read_manifest(folder: Path) -> Manifest:
    path = folder / FILE_NAME
    if not path.is_file():
        raise CommandError(f"{folder} has no {FILE_NAME}. `rlgrade new DIR` writes an assignment.")
    with tables.naming_the_file(path):
        return _parse(folder.resolve(), tables.read_toml(path))


def _parse(folder: Path, table: dict[str, Any]) -> Manifest:
    tables.require_known("key", table, KEYS)
    parts = _parts(table.get("parts"))
    tables.require_text("title", table.get("title"))
    requires, given = table.get("requires", []), table.get("given", [])
    tables.require_texts("requires", requires)
    tables.require_texts("given", given)
    tolerance = table.get("tolerance", DEFAULT_TOLERANCE)
    tables.require_number("tolerance", tolerance, 0, 1)
    paths = {"reference": folder / "reference", "solutions": folder / "solutions"}
    for key in table.keys() & {"reference", "solutions", "template", "sample"}:
        tables.require_text(key, table[key])
        paths[key] = folder / table[key]
    paths = {key: path.resolve() for key, path in paths.items()}
    for name in given:
        _check_given(name, paths["reference"], parts)
    return Manifest(
        folder=folder,
        title=table["title"],
        requires=tuple(requires),
        given=tuple(given),
        tolerance=tolerance,
        points={part: entry["points"] for part, entry in parts.items()},
        needs={part: tuple(entry.get("needs", [])) for part, entry in parts.items()},
        reference=paths["reference"],
        solutions=paths["solutions"],
        template=paths.get("template"),
        sample=paths.get("sample"),
        shared_base=_shared_base(folder, table.get("shared_base")),
    )


def _parts(parts: Any) -> dict[str, dict[str, Any]]:
    if not (isinstance(parts, dict) and parts):
        raise ValueError("it needs a line [parts], then lines such as sums = { points = 10 }.")
    for part, entry in parts.items():
        if part in KEYS and not isinstance(entry, dict):
            raise ValueError(f"{part} stands under [parts]. Move it above that line.")
        _check_module_name(part)
        if not (isinstance(entry, dict) and "points" in entry):
            raise ValueError(f"write the part as {part} = {{ points = 10 }}.")
        tables.require_known(f"key of {part}", entry, ["points", "needs"])
        tables.require_points(f"{part}.points", entry["points"])
        tables.require_texts(f"{part}.needs", entry.get("needs", []))
    return parts


def _check_module_name(name: str) -> None:
    if not (name.isascii() and name.isidentifier()) or keyword.iskeyword(name):
        raise ValueError(f"Python cannot import {name!r}. Use only letters, digits and _.")
    if name in TAKEN:
        raise ValueError(f"`import {name}` gives the library of that name. Choose another name.")


def _check_given(name: str, reference: Path, parts: dict[str, Any]) -> None:
    if Path(name).name != name or not (reference / name).is_file():
        raise ValueError(f"the given file {name} must lie directly in {reference}.")
    if name.removesuffix(".py") in parts:
        raise ValueError(f"{name} is a part, so it cannot be given as well.")
    if name.endswith(".py"):
        _check_module_name(name.removesuffix(".py"))


def _shared_base(folder: Path, entry: Any) -> SharedBase | None:
    if entry is None:
        return None
    if not (isinstance(entry, dict) and entry.keys() == {"name", "mender"}):
        raise ValueError('write shared_base = { name = "PART.CLASS", mender = "FILE.py" }.')
    return SharedBase(str(entry["name"]), folder / str(entry["mender"]))
