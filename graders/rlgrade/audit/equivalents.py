"""mistakes/equivalent.toml: the mutants that are still right, each group with its reason."""

import tomli_w

from rlgrade.spec import tables
from rlgrade.spec.manifest import Manifest

FILE = "mistakes/equivalent.toml"


def load_equivalents(manifest: Manifest) -> set[str]:
    """Read the ids of the listed mutants. The file is optional."""
    path = manifest.folder / FILE
    if not path.exists():
        return set()
    with tables.naming_the_file(path):
        table = tables.read_toml(path)
        tables.require_known("key", table, ["group"])
        groups = table.get("group", [])
        if not (isinstance(groups, list) and all(isinstance(group, dict) for group in groups)):
            raise ValueError("start each group with a line [[group]].")
        for group in groups:
            tables.require_known("key of a group", group, ["reason", "mutants"])
            tables.require_text("each group's reason", group.get("reason"))
            tables.require_texts("each group's mutants", group.get("mutants"))
    return {id for group in groups for id in group["mutants"]}


def advice_on(survivors: list[str]) -> str:
    """Say what to do about mutants that pass. The text to paste loads once it has a reason."""
    return (
        "A mutant that survives passes every visible case. If it is wrong, add a case that tells\n"
        f"it from the reference. If it is still right, list it in {FILE} and say why:\n\n"
        f"[[group]]\n{tomli_w.dumps({'reason': '', 'mutants': survivors})}"
    )
