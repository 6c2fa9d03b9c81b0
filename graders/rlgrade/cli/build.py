"""`rlgrade build`: the handout for students, and autograder.zip for Gradescope."""

from pathlib import Path

import click

from rlgrade.build.notebook import FILE_NAME, is_own_notebook
from rlgrade.build.steps import pack
from rlgrade.build.zips import is_own_zip
from rlgrade.cli.options import assignment_option, chosen_assignment
from rlgrade.cli.staff_options import config_option
from rlgrade.common import outputs
from rlgrade.common.errors import CommandError
from rlgrade.common.text import listing
from rlgrade.common.zips import zipped
from rlgrade.result.selection import given_parts
from rlgrade.spec.settings import load_settings


@click.command()
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the notebook and the two zips.",
)
@assignment_option
@config_option
def build(out: Path, assignment_folder: Path | None, config: Path | None) -> None:
    """Write handout.zip and handout.ipynb, for students, and autograder.zip, for Gradescope."""
    handout, notebook, autograder = out / "handout.zip", out / FILE_NAME, out / "autograder.zip"
    for path in (handout, notebook, autograder):
        outputs.check_output(path, _is_own)
    assignment = chosen_assignment(assignment_folder)
    if assignment.manifest.is_built:
        raise CommandError("This assignment was itself built. Build from its own folder instead.")
    if out.resolve().is_relative_to(assignment.manifest.folder / "handout"):
        raise CommandError("All that is in handout/ goes to students. Choose another --out.")
    settings = load_settings(assignment, config)
    built = pack(assignment, settings)
    zips = {handout: zipped(built.handout), autograder: zipped(built.autograder)}
    outputs.write_outputs(zips | {notebook: built.notebook}, _is_own)

    total = sum(settings.points.values())
    click.echo(f"Assigned, for {total:g} points: {listing(settings.points)}.")
    if given := given_parts(assignment, settings):
        click.echo(f"Given with their solutions, since those parts need them: {listing(given)}.")
    if built.given_helpers:
        click.echo(
            "Handed out as written, since they are neither graded nor marked as solutions:"
            f" {listing(built.given_helpers)}."
        )
    if built.without_hidden_cases:
        click.echo(
            f"Note: the hidden cases of {listing(built.without_hidden_cases)} are the visible ones,"
            " so answers that were looked up would pass. Numbers from `draw` would differ."
        )
    click.echo(f"Wrote {handout}, for students.")
    click.echo(f"Wrote {notebook}, for those who work in Jupyter or Colab. They need the zip too.")
    click.echo(f"Wrote {autograder}, for Gradescope. It holds the solutions.")


def _is_own(data: bytes) -> bool:
    return is_own_zip(data) or is_own_notebook(data)
