"""`rlgrade experiment`: whatever the assignment's experiments/command.py offers."""

import contextlib
import copy
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from rlgrade.cli.options import assignment_option, chosen_assignment, own_assignment
from rlgrade.common.locations import IS_STAFF
from rlgrade.judge.jobs import Job, run_jobs
from rlgrade.judge.runs import Harness
from rlgrade.probe.launch import Launcher
from rlgrade.result.experiments import experiment_command
from rlgrade.result.home import home_harness
from rlgrade.result.selection import with_given
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings, load_settings
from rlgrade.submission.reading import Submission, read_submission


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.option(
    "--submission",
    "path",
    type=click.Path(exists=True, path_type=Path),
    metavar="DIR",
    help=f"The code to run.  [default: {'the reference' if IS_STAFF else 'this folder'}]",
)
@assignment_option
@click.option("--no-sandbox", is_flag=True, hidden=not IS_STAFF, help="Run the code unconfined.")
@click.argument("words", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def experiment(
    context: click.Context,
    path: Path | None,
    assignment_folder: Path | None,
    no_sandbox: bool,
    words: tuple[str, ...],
) -> None:
    """Pass the other words to the assignment's own command, whose object runs a list of Jobs."""
    assignment = (
        chosen_assignment(assignment_folder, graded=path)
        if path
        else own_assignment(assignment_folder)
    )
    manifest = assignment.manifest
    own = copy.copy(experiment_command(manifest))
    settings = load_settings(assignment)
    path = path or (Path.cwd() if manifest.is_built else manifest.reference)

    def run(jobs: Sequence[Job]) -> list[Any]:
        submission = with_given(read_submission(path, assignment), assignment, settings)
        with _harness(assignment, settings, submission, path, not no_sandbox) as harness:
            return run_jobs(harness, submission, jobs)

    # Our options have been read already. These copies only show them in the help.
    listed = [copy.copy(each) for each in experiment.params if isinstance(each, click.Option)]
    for option in listed:
        option.expose_value = False
    own.params = [*own.params, *listed]
    with own.make_context("experiment", list(words), context.parent, obj=run) as inner:
        own.invoke(inner)


@contextlib.contextmanager
def _harness(
    assignment: Assignment, settings: Settings, submission: Submission, path: Path, confined: bool
) -> Iterator[Harness]:
    if IS_STAFF:
        from rlgrade.result.grader import open_grader

        with open_grader(assignment, settings, confined, [path]) as grader:
            yield grader.harness(submission)
    else:  # A handout runs only its owner's code.
        with Launcher(assignment, at_home=True) as launcher:
            yield home_harness(launcher, settings)
