"""Opening an assignment and its key: those that `rlgrade build` packed, or else the cache's."""

from pathlib import Path

from rlgrade.key.key import Key, file_name, read_key_file
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import Args, part_of
from rlgrade.spec.manifest import OUTLINE_FILE, find_folder, read_manifest
from rlgrade.spec.mount import mount, mounted_folder


def open_assignment(folder: Path) -> Assignment:
    """Read an assignment, and make its probes and given modules importable."""
    manifest = read_manifest(folder)
    mount(str(manifest.folder), manifest.given_modules)
    if manifest.is_built:
        return Assignment(manifest, read_key_file(manifest.key_folder / OUTLINE_FILE))
    from rlgrade.key.cache import locate_outline

    return Assignment(manifest, read_key_file(locate_outline(manifest)))


def open_key(assignment: Assignment, seed: str = "") -> Key:
    """Return the key that `rlgrade build` packed, or else one made from the reference."""
    manifest = assignment.manifest
    if manifest.is_built:
        return Key(lambda scope, section: manifest.key_folder / file_name(part_of(scope), section))
    from rlgrade.key.cache import locator

    return Key(locator(manifest, seed))


def stored(check: str, number: int) -> Args:
    """Return the arguments of a visible case that cannot be printed."""
    key = open_key(open_assignment(mounted_folder() or find_folder()))
    return dict(key.section(part_of(check), "visible")[check][number].args)
