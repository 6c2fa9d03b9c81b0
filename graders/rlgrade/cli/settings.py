"""`rlgrade settings`: a settings file to start from."""

from pathlib import Path

import click

from rlgrade.build.files import rendered
from rlgrade.cli.options import assignment_option, chosen_assignment
from rlgrade.result.points import points_of
from rlgrade.spec.settings import Settings


@click.command()
@assignment_option
def settings(assignment_folder: Path | None) -> None:
    """Print a commented settings file, with every value at its default."""
    assignment = chosen_assignment(assignment_folder)
    defaults, names = Settings(assignment.manifest.points), assignment.names
    name_points = {name: points_of([name], assignment, defaults) for name in names}
    text = rendered("course.toml", defaults=defaults, name_points=name_points, example=names[-1])
    click.echo(text, nl=False)
