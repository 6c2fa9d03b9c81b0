"""The small working assignment that `rlgrade new` writes."""

import os
from pathlib import Path

from rlgrade.build.files import TEMPLATES, read_tree, write_tree
from rlgrade.common.errors import CommandError
from rlgrade.common.text import listing


def write_starter(folder: Path) -> list[str]:
    """Copy the starter into a folder, unless anything there is in the way. List what it has."""
    files = read_tree(TEMPLATES / "starter")
    # Under its real name, git would obey it in rlgrade's own repository.
    files[".gitignore"] = files.pop("gitignore")
    tops = {name.partition("/")[0] for name in files}
    if taken := sorted(top for top in tops if os.path.lexists(folder / top)):
        raise CommandError(
            f"Nothing was written, since {folder} already has {listing(taken)}. Name a new folder."
        )
    write_tree(folder, files)
    return sorted(files)
