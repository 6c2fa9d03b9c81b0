"""`rlgrade diff`: one submission beside the reference."""

from collections.abc import Sequence
from pathlib import Path

import click

from rlgrade.author.skipping import without_skipped
from rlgrade.cli.options import assignment_option, chosen_assignment, only_option
from rlgrade.cli.staff_options import config_option, sandbox_option
from rlgrade.common import outputs
from rlgrade.result.grader import open_grader
from rlgrade.spec.settings import load_settings
from rlgrade.submission.reading import read_submission


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@only_option
@click.option(
    "--html",
    "page",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the same as one self-contained page, with heat maps.",
)
@assignment_option
@config_option
@sandbox_option
def diff(
    path: Path,
    only: Sequence[str],
    page: Path | None,
    assignment_folder: Path | None,
    config: Path | None,
    confined: bool,
) -> None:
    """Show where a folder or a zip leaves the reference. Exits 0 whatever it finds."""
    if page:
        outputs.check_output(page, _is_own_page)
    assignment = chosen_assignment(assignment_folder, graded=path)
    settings = load_settings(assignment, config)
    assignment = without_skipped(assignment, settings)
    with open_grader(assignment, settings, confined) as grader:
        grading, names = grader.run(read_submission(path, assignment), only)
        # Imported late, so that the workers' libraries start loading first.
        from rlgrade.diff.survey import survey
        from rlgrade.diff.terminal import as_text

        found = survey(grading, names)
    click.echo(grader.confinement, err=True)
    click.echo(as_text(found))
    if page:
        from rlgrade.view.pages import render

        html = render("diff.html", diff=found, path=path).encode()
        outputs.write_outputs({page: outputs.sealed_markup(html)}, _is_own_page)
        click.echo(f"Wrote {page}.", err=True)


def _is_own_page(data: bytes) -> bool:
    if b"<title>rlgrade diff: " not in data:
        return False
    if outputs.has_seal(data):
        return outputs.is_intact(data)
    return data.startswith(b"<!doctype html>") and data.endswith(b"</html>")  # The first release's.
