"""`rlgrade grade`: one submission, for points."""

from collections.abc import Sequence
from pathlib import Path

import click

from rlgrade.cli.options import json_option, only_option, typed, write_json
from rlgrade.spec.settings import Settings
from rlgrade.result.grader import open_grader
from rlgrade.cli.staff_options import config_option, sandbox_option
from rlgrade.submission.reading import read_submission
from rlgrade.view.terminal import MAX_FAILURES, show_report
from rlgrade.common.text import printable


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
@config_option
@sandbox_option
def grade(
    path: Path,
    only: Sequence[str],
    json_path: Path | None,
    jobs: int | None,
    real_clock: bool,
    settings: Settings,
    sandbox: bool,
) -> None:
    """Grade a folder or a zip, on visible and hidden cases. Exits 0 whatever the score."""
    with open_grader(settings, sandbox) as grader:
        report = grader.grade(read_submission(path), only, jobs, real_clock)
    if json_path:
        write_json(json_path, report, settings.visibility)
    click.echo(grader.confinement, err=True)
    for flag in report.flags:
        click.echo(f"To look at: {printable(flag)}", err=True)
    show_report(report, typed("diff", path), MAX_FAILURES)
