"""What the reference says of cases that are not in the key.

These functions import the assignment's checks/, so they run in a worker with no student's code.
"""

import base64
import dataclasses
import functools
import pickle
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from rlgrade.author.cases import make_case
from rlgrade.author.differences import central_differences
from rlgrade.author.part import Recipe
from rlgrade.author.recipes import load_recipes
from rlgrade.author.reference import reference_folder
from rlgrade.probe.autograd import as_one_number, as_tensors
from rlgrade.probe.observe import run_probe
from rlgrade.spec.answers import plain
from rlgrade.spec.check import Answer, Args, Case, Code, Probe, part_of
from rlgrade.spec.manifest import Manifest, read_manifest


def run(job: Code, folder: Path, check_id: str, blob: bytes, *rest: Any) -> str:
    """Run one of the functions below. Its result is pickled, since JSON loses a Label's facts."""
    warnings.simplefilter("ignore")
    manifest, recipes = _loaded(folder, part_of(check_id))
    recipe = next(recipe for recipe in recipes if recipe.check.id == check_id)
    with recipe.part.key_context():
        result = job.load()(recipe, manifest, pickle.loads(blob), *rest)
    return base64.b64encode(pickle.dumps(result)).decode()


@functools.cache
def _loaded(folder: Path, part: str) -> tuple[Manifest, list[Recipe]]:
    manifest = read_manifest(folder)
    return manifest, load_recipes(manifest, part)  # This mounts again what the worker has sealed.


def fair_case(recipe: Recipe, manifest: Manifest, args: Args) -> Case | None:
    """Answer a case as the key would, unless the reference or the check's own code refuses it."""
    try:
        return make_case(recipe, manifest, args)
    except Exception:
        return None


def probe_answer(recipe: Recipe, manifest: Manifest, args: Args, probe: Probe) -> Answer:
    """Return what a probe sees of the check's name."""
    return plain(run_probe(probe, reference_folder(manifest).load(recipe.check.name), args))


def value_differences(
    recipe: Recipe, manifest: Manifest, args: Args, wrt: str
) -> np.ndarray | None:
    """Take finite differences of the number that an autograd check differentiates."""
    import torch

    solution = reference_folder(manifest).load(recipe.check.name)
    probe = dataclasses.replace(recipe.check.probe, autograd=())

    def value(**moved: Any) -> float:
        output = run_probe(probe, solution, as_tensors(moved, "float64"))[""]
        return as_one_number(output).item()

    precision = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        return central_differences(value, wrt, **args | {wrt: np.array(plain(args[wrt]), float)})
    except RuntimeError:  # The reference works in float32 alone, which is too coarse for this.
        return None
    finally:
        torch.set_default_dtype(precision)
