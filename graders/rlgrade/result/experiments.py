"""Finding the command in an assignment's experiments/."""

import importlib

import click

from rlgrade.common.errors import CommandError
from rlgrade.spec.manifest import Manifest
from rlgrade.spec.mount import IMPORT_NAME


def has_experiments(manifest: Manifest) -> bool:
    return (manifest.folder / "experiments" / "command.py").is_file()


def experiment_command(manifest: Manifest) -> click.Command:
    """Import the command of the assignment that is open. Its object runs a list of Jobs."""
    if not has_experiments(manifest):
        raise CommandError(f"The assignment {manifest.title!r} has no experiments.")
    return importlib.import_module(f"{IMPORT_NAME}.experiments.command").experiment
