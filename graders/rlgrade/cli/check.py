"""`rlgrade check`: the visible cases, on the student's own machine."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from rlgrade.cli.options import assignment_option, json_option, only_option, own_assignment, typed
from rlgrade.common.errors import CommandError
from rlgrade.common.parallel import cores
from rlgrade.probe.launch import Launcher
from rlgrade.result.selection import choose, warm_up, with_given
from rlgrade.spec.settings import load_settings
from rlgrade.submission.reading import read_submission
from rlgrade.view.results_file import write_json
from rlgrade.view.terminal import show_report


@click.command()
@click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(exists=True, path_type=Path)
)
@only_option
@json_option
@click.option("--debug", is_flag=True, help="Run the first failing case here, for a debugger.")
@click.option("--watch", is_flag=True, help="Check again on each save, until Ctrl-C.")
@assignment_option
def check(
    folder: Path,
    only: Sequence[str],
    json_path: Path | None,
    debug: bool,
    watch: bool,
    assignment_folder: Path | None,
) -> None:
    """Check your work on the visible cases. Exits 0 if all pass, and 1 if not."""
    if (debug or watch) and not folder.is_dir():
        raise CommandError("--debug and --watch need a folder.")
    if watch and (debug or json_path):
        raise CommandError("--watch cannot be combined with --debug or --json.")
    assignment = own_assignment(assignment_folder)
    settings = load_settings(assignment.manifest)
    names = choose(only, assignment, settings)
    submission = with_given(read_submission(folder, assignment), assignment, settings)
    command = typed("check", folder, assignment_folder)
    with Launcher(assignment, at_home=True) as launcher:
        if not watch:
            warm_up(launcher, submission, names)
        # These import NumPy, which the fork servers are now doing too.
        from rlgrade.result.grading import Grading
        from rlgrade.result.home import home_harness
        from rlgrade.result.reporting import report_on

        harness = home_harness(launcher, settings)
        if watch:
            from rlgrade.cli.watch import watch_folder

            watch_folder(harness, folder, settings, names, command)
            return
        grading = Grading(harness, submission, settings, threads=cores())
        grading.run(names)

    report = report_on(grading, names)
    if json_path:
        write_json(json_path, report)
    show_report(report, command, shown=1)
    passed = all(result.passed for result in report.results)
    if debug and not passed:
        from rlgrade.cli.debug import debug_first_failure

        debug_first_failure(grading, report)
    elif any(result.shows_call for result in report.results):
        click.echo("Add --debug to run that call in this process, where breakpoint() works.")
    sys.exit(0 if passed else 1)
