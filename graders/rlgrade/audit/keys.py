"""Making the hidden cases of many seeds. Only tasks do that, so only they import checks/."""

import os
from functools import partial

from rlgrade.audit.tasks import run_tasks
from rlgrade.author.cases import make_cases
from rlgrade.author.recipes import load_recipes
from rlgrade.judge.runs import Harness
from rlgrade.key.key import Key, Section
from rlgrade.spec.check import Case
from rlgrade.spec.manifest import Manifest

VISIBLE = ""  # Stands for the visible cases in a list of seeds.
Keys = dict[str, Key]  # By seed.
Sections = dict[tuple[str, Section], dict[str, list[Case]]]


def section_of(seed: str) -> Section:
    return "visible" if seed == VISIBLE else "hidden"


def hidden_sections(manifest: Manifest, parts: list[str], seed: str) -> Sections:
    os.chdir(manifest.reference)  # It finds the given files there, as a submission does.
    return {
        (part, "hidden"): {
            recipe.check.id: make_cases(recipe, manifest, seed)
            for recipe in load_recipes(manifest, part)
        }
        for part in parts
    }


def make_keys(harness: Harness, parts: list[str], seeds: list[str]) -> Keys:
    """Return the visible key, and then the hidden key of each seed."""
    manifest = harness.assignment.manifest
    made = run_tasks("Hidden keys", [partial(hidden_sections, manifest, parts, s) for s in seeds])
    hidden = {seed: harness.key.with_sections(each) for seed, each in zip(seeds, made, strict=True)}
    return {VISIBLE: harness.key} | hidden
