"""`rlgrade check`: the visible cases, on the student's own machine."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from rlgrade.cli.options import assignment_option, json_option, only_option, own_assignment, typed
from rlgrade.cli.own_work import own_report, part_at, read_work, run_visible, show_own_report
from rlgrade.common.errors import CommandError
from rlgrade.probe.launch import Launcher
from rlgrade.result.selection import choose
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings, load_settings
from rlgrade.view.results_file import write_json


@click.command()
@click.argument("path", default=".", type=click.Path(exists=True, path_type=Path))
@only_option
@json_option
@click.option("--debug", is_flag=True, help="Run the first failing case here, in a debugger.")
@click.option("--watch", is_flag=True, help="Check again on each save, until Ctrl-C.")
@assignment_option
def check(
    path: Path,
    only: Sequence[str],
    json_path: Path | None,
    debug: bool,
    watch: bool,
    assignment_folder: Path | None,
) -> None:
    """Check your work on the visible cases. Exits 0 if all pass, and 1 if not.

    PATH is a folder, by default this one, a notebook, a zip, or the file of one part. Extra credit
    that is not started does not count as failing.
    """
    if watch and (debug or json_path):
        raise CommandError("--watch cannot be combined with --debug or --json.")
    assignment = own_assignment(assignment_folder)
    settings = load_settings(assignment)
    names = _chosen_names(path, only, assignment, settings)
    command = typed("check", path, assignment_folder)
    if watch:
        _watch(path, names, assignment, settings, command)
        return

    with run_visible(read_work(path, assignment), names, assignment, settings) as grading:
        if json_path:  # It may be the standard output, where a program expects the JSON first.
            write_json(json_path, own_report(grading, names))
        report = show_own_report(grading, names, command)
    passed = not any(result.needs_work for result in report.results)
    if debug and not passed:
        from rlgrade.cli.debug import debug_first_failure

        debug_first_failure(grading, report)
    elif any(result.call for result in report.results):
        click.echo("Add --debug to run that call in this process, where breakpoint() works.")
    sys.exit(0 if passed else 1)


def _chosen_names(
    path: Path, only: Sequence[str], assignment: Assignment, settings: Settings
) -> list[str]:
    """List the names that --only asks for. With a part's file, they must lie in that part."""
    part = part_at(path, assignment)
    if not part:
        return choose(only, assignment, settings)
    in_part = choose([part], assignment, settings)
    for word in only:
        if set(choose([word], assignment, settings)).isdisjoint(in_part):
            raise CommandError(f"{word} is not in {path.name}. To check it, name the folder.")
    return [name for name in choose(only, assignment, settings) if name in in_part]


def _watch(
    path: Path, names: list[str], assignment: Assignment, settings: Settings, command: str
) -> None:
    from rlgrade.cli.watch import watch_folder
    from rlgrade.result.home import home_harness

    with Launcher(assignment, at_home=True) as launcher:
        watch_folder(home_harness(launcher, settings), path, settings, names, command)
