"""`rlgrade settings`: a settings file to start from."""

from pathlib import Path

import click

from rlgrade.build.files import rendered
from rlgrade.cli.options import assignment_option
from rlgrade.spec.manifest import find_folder, read_manifest
from rlgrade.spec.settings import Settings


@click.command()
@assignment_option
def settings(assignment_folder: Path | None) -> None:
    """Print a commented settings file, with every value at its default."""
    manifest = read_manifest(assignment_folder or find_folder())
    click.echo(rendered("course.toml", defaults=Settings(manifest.points)), nl=False)
