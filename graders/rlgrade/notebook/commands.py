"""`check` and `experiment`, as the checker process runs them on a kernel's cells."""

import base64
import contextlib
import dataclasses
import functools
import io
import os
from collections.abc import Iterator
from pathlib import Path

import click

from rlgrade.common.parallel import cores
from rlgrade.judge.jobs import run_jobs
from rlgrade.notebook.connection import Reply
from rlgrade.probe.launch import Launcher
from rlgrade.result.experiments import experiment_command
from rlgrade.result.grading import Grading
from rlgrade.result.home import home_harness, home_report
from rlgrade.result.lines import with_lines
from rlgrade.result.selection import choose, with_given
from rlgrade.spec.check import short
from rlgrade.spec.settings import load_settings
from rlgrade.submission.cells import Cell
from rlgrade.submission.kernel import read_kernel
from rlgrade.submission.reading import Submission
from rlgrade.view.notebook import Output, report_output, text_output
from rlgrade.view.plots import announced_plots
from rlgrade.view.summary import summarise

HOW_TO_CALL = 'In a cell, `NAME --some-option 3` is written `experiment("NAME", some_option=3)`.'


class Commands:
    def __init__(self, launcher: Launcher) -> None:
        self.assignment = launcher.assignment
        self.settings = load_settings(self.assignment)
        self.harness = home_harness(launcher, self.settings)

    def run(
        self,
        command: str,
        words: list[str],
        folder: str,
        runs: list[tuple[int, str]],
        outdated: dict[str, str],
    ) -> Iterator[Reply]:
        """Answer a request of `kernel.Session`."""
        os.chdir(folder)
        cells = [Cell(f"cell [{number}]", text) for number, text in runs]
        submission = read_kernel(cells, Path(folder), self.assignment)
        submission = with_given(submission, self.assignment, self.settings)
        if command == "check":
            yield from self._check(submission, words, outdated)
        else:
            yield {"outputs": self._experiment(submission, words)}

    def _check(
        self, submission: Submission, only: list[str], outdated: dict[str, str]
    ) -> Iterator[Reply]:
        """Give the verdicts at once, and again when the first failure's line has been sought."""
        names = choose(only, self.assignment, self.settings)
        grading = Grading(self.harness, submission, self.settings, threads=cores())
        grading.run(names)
        report = home_report(grading, names)
        notes = [
            f"`{name}` was defined before `{outdated[name]}` was last run, so this kernel's"
            f" `{name}` still has the old base class. Run its cell again."
            for name in map(short, names)
            if name in outdated
        ]
        report = dataclasses.replace(report, notes=notes + report.notes)
        if unplaced := summarise(report).unplaced:
            yield {"draft": report_output(report, self.assignment.names)}
            report = with_lines(report, grading, unplaced)
        yield {"outputs": [report_output(report, self.assignment.names)]}

    def _experiment(self, submission: Submission, words: list[str]) -> list[Output]:
        command = experiment_command(self.assignment.manifest)
        run = functools.partial(run_jobs, self.harness, submission)
        outer = click.Context(click.Command(None))  # It keeps the plots, however the command ends.
        printed = io.StringIO()
        try:
            with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
                with command.make_context("experiment", list(words), outer, obj=run) as context:
                    command.invoke(context)
        except (SystemExit, click.exceptions.Exit):
            pass
        except click.UsageError:
            if words:
                raise
            usage = command.get_help(click.Context(command, info_name="experiment"))
            return [text_output(f"{usage}\n\n{HOW_TO_CALL}")]
        return [text_output(printed.getvalue().rstrip()), *map(_picture, announced_plots(outer))]


def _picture(path: Path) -> Output:
    if path.suffix == ".svg":
        return {"image/svg+xml": path.read_text("utf-8"), **text_output(path.name)}
    return {"image/png": base64.b64encode(path.read_bytes()).decode(), **text_output(path.name)}
