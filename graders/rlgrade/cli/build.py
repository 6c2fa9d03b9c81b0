"""`rlgrade build`: the handout for students, and autograder.zip for Gradescope."""

from collections.abc import Iterator
from pathlib import Path

import click

from rlgrade.author.skipping import without_skipped
from rlgrade.build.notebook import FILE_NAME, is_own_notebook
from rlgrade.build.steps import pack
from rlgrade.build.zips import is_own_zip
from rlgrade.cli.options import assignment_option, chosen_assignment
from rlgrade.cli.staff_options import config_option
from rlgrade.common import outputs
from rlgrade.common.errors import CommandError
from rlgrade.common.text import listing
from rlgrade.common.zips import zipped
from rlgrade.result.patching import reference_uses
from rlgrade.result.points import assigned_names, points_of, total_points
from rlgrade.result.selection import given_parts
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings, load_settings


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
    assignment = without_skipped(assignment, settings)
    built = pack(assignment, settings)
    zips = {handout: zipped(built.handout), autograder: zipped(built.autograder)}
    outputs.write_outputs(zips | {notebook: built.notebook}, _is_own)

    total = total_points(assignment, settings)
    click.echo(f"Assigned, for {total:g} points: {listing(settings.points)}.")
    if given := given_parts(assignment, settings):
        click.echo(f"Given with their solutions, since those parts need them: {listing(given)}.")
    for line in _about_names(assignment, settings):
        click.echo(line)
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


def _about_names(assignment: Assignment, settings: Settings) -> Iterator[str]:
    """Say what came of `skip` and `extra`."""
    if settings.skip:
        yield f"Skipped: {listing(settings.skip)}."
    if solved := assignment.outline.solved:
        yield f"Given with their solutions, since the assigned names need them: {listing(solved)}."
    if settings.extra:
        points = points_of(settings.extra, assignment, settings)
        yield f"Extra credit, for {points:g} more: {listing(settings.extra)}."
    uses = reference_uses(assignment)
    required = [name for name in assigned_names(assignment, settings) if name not in settings.extra]
    for extra in settings.extra:
        if callers := [name for name in required if uses.among(name, [extra])]:
            yield (
                f"Note: {extra} is extra credit, but the reference uses it in {listing(callers)}."
                " Code that does so too fails `check` until it is written, but loses no points."
            )


def _is_own(data: bytes) -> bool:
    return is_own_zip(data) or is_own_notebook(data)
