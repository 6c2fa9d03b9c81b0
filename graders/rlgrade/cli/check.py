"""`rlgrade check`: the visible cases, on the student's own machine."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rlgrade.common.errors import CommandError
from rlgrade.cli.options import json_option, only_option, typed, write_json
from rlgrade.probe.launch import Launcher, cores
from rlgrade.result.selection import choose, warm_up, with_given
from rlgrade.spec.settings import Settings, load_settings
from rlgrade.submission.reading import Submission, read_submission
from rlgrade.view.terminal import show_report

if TYPE_CHECKING:
    from rlgrade.result.grading import Grading
    from rlgrade.judge.runs import Harness


def home_harness(launcher: Launcher, settings: Settings) -> "Harness":
    """Set up to run one's own code: with the limits and rules of grading, but no walls."""
    from rlgrade.key.key import open_key
    from rlgrade.probe.client import Limits
    from rlgrade.probe.reach import plan_reach
    from rlgrade.judge.runs import Harness

    limits = Limits(settings.call_seconds, settings.memory_mb, plan_reach())
    return Harness(launcher, open_key(), limits)


def run_visible(
    harness: "Harness", submission: Submission, settings: Settings, names: list[str]
) -> "Grading":
    from rlgrade.result.grading import Grading

    grading = Grading(harness, submission, settings, threads=cores())
    grading.run(names)
    return grading


@click.command()
@click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(exists=True, path_type=Path)
)
@only_option
@json_option
@click.option("--debug", is_flag=True, help="Run the first failing case here, for a debugger.")
@click.option("--watch", is_flag=True, help="Check again on each save, until Ctrl-C.")
def check(
    folder: Path, only: Sequence[str], json_path: Path | None, debug: bool, watch: bool
) -> None:
    """Check your work on the visible cases. Exits 0 if all pass, and 1 if not."""
    settings = load_settings()
    submission = with_given(read_submission(folder), settings)
    if (debug or watch) and not folder.is_dir():
        raise CommandError("--debug and --watch need a folder.")
    if watch and (debug or json_path):
        raise CommandError("--watch cannot be combined with --debug or --json.")
    with Launcher() as launcher:
        if not watch:
            warm_up(launcher, submission, settings, only)
        names, harness = choose(only, settings), home_harness(launcher, settings)
        if watch:
            from rlgrade.cli.watch import watch_folder

            watch_folder(harness, folder, settings, names)
            return
        grading = run_visible(harness, submission, settings, names)
    from rlgrade.result.reporting import report_on

    report = report_on(grading, names)
    if json_path:
        write_json(json_path, report)
    show_report(report, typed("check", folder), shown=1)
    passed = all(result.passed for result in report.results)
    if debug and not passed:
        from rlgrade.cli.debug import debug_first_failure

        debug_first_failure(grading, report)
    elif any(result.detail.startswith("Smallest") for result in report.results):
        click.echo("Add --debug to run that call in this process, where breakpoint() works.")
    sys.exit(0 if passed else 1)
