"""The command line. Each command is imported only when it is called."""

import importlib
import io
import os
import sys
import traceback

import click

from rlgrade.common.locations import IS_STAFF
from rlgrade.probe.launch import ONE_THREAD

COMMANDS = {
    "check": ("rlgrade.cli.check", "Check your work on the visible cases."),
    "experiment": ("rlgrade.experiments.command", "Reproduce a table and plot of the lectures."),
}
STAFF_COMMANDS = {
    "grade": ("rlgrade.cli.grade", "Grade one submission, on visible and hidden cases."),
    "grade-class": ("rlgrade.cli.grade_class", "Grade a whole class from an export."),
    "diff": ("rlgrade.cli.diff", "Show where a submission leaves the reference."),
    "build": ("rlgrade.cli.build", "Write handout.zip and autograder.zip."),
    "audit": ("rlgrade.cli.audit", "Measure the grader itself."),
    "settings": ("rlgrade.cli.staff_options", "Print a commented settings file to start from."),
}
if IS_STAFF:
    COMMANDS |= STAFF_COMMANDS


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        return getattr(importlib.import_module(COMMANDS[name][0]), name.replace("-", "_"))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, about) for name, (_, about) in COMMANDS.items()])


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
def rlgrade() -> None:
    """Check and grade the reinforcement-learning assignment."""


def main() -> None:
    """Run a command. A fault of the grader's own exits 2, and so is never taken for a verdict."""
    os.environ.update(ONE_THREAD)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe cannot write γ otherwise.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        rlgrade(prog_name="rlgrade")
    except OSError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        click.echo("Error: this is a fault of the grader, not of the submission.", err=True)
        sys.exit(2)
