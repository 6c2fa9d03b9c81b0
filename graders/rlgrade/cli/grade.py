"""`rlgrade grade`: one submission, for points."""

from collections.abc import Sequence
from pathlib import Path

import click

from rlgrade.author.skipping import without_skipped
from rlgrade.cli.options import (
    assignment_option,
    chosen_assignment,
    json_option,
    only_option,
    typed,
)
from rlgrade.cli.staff_options import config_option, sandbox_option
from rlgrade.common.text import printable
from rlgrade.result.grader import open_grader
from rlgrade.spec.settings import load_settings
from rlgrade.submission.reading import read_submission
from rlgrade.view.results_file import write_json
from rlgrade.view.terminal import MAX_FAILURES, show_report


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@only_option
@json_option
@click.option("--jobs", type=click.IntRange(min=1), help="Parts at a time. Default: one a core.")
@click.option(
    "--real-clock",
    is_flag=True,
    help="Count deadline_seconds on the clock, as Gradescope does, and keep what is earned.",
)
@assignment_option
@config_option
@sandbox_option
def grade(
    path: Path,
    only: Sequence[str],
    json_path: Path | None,
    jobs: int | None,
    real_clock: bool,
    assignment_folder: Path | None,
    config: Path | None,
    confined: bool,
) -> None:
    """Grade a folder or a zip, on visible and hidden cases. Exits 0 whatever the score."""
    assignment = chosen_assignment(assignment_folder, graded=path)
    settings = load_settings(assignment, config)
    assignment = without_skipped(assignment, settings)
    with open_grader(assignment, settings, confined) as grader:
        report = grader.grade(read_submission(path, assignment), only, jobs, real_clock)
    if json_path:
        write_json(json_path, report.for_students(settings.hints), settings.visibility)
    click.echo(grader.confinement, err=True)
    for flag in report.flags:
        click.echo(f"To look at: {printable(flag)}", err=True)
    show_report(report, typed("diff", path, assignment_folder), MAX_FAILURES)
