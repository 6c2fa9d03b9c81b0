"""The command line. Each command is imported only when it is called."""

import gc
import importlib
import io
import os
import sys
import traceback

import click

from rlgrade.common.interpreter import ONE_THREAD
from rlgrade.common.locations import IS_STAFF

# Keys and replies are many small lists with no cycles, so frequent collections only cost time.
GC_THRESHOLD = 100_000
# The command NAME is the function of that name in the file of that name.
COMMANDS = {
    "check": "Check your work on the visible cases.",
    "pack": "Write the zip to hand in.",
    "experiment": "Run one of the assignment's experiments.",
}
STAFF_COMMANDS = {
    "grade": "Grade one submission, on visible and hidden cases.",
    "grade-class": "Grade a whole class from an export.",
    "diff": "Show where a submission leaves the reference.",
    "new": "Write a small working assignment to start from.",
    "build": "Write handout.zip, handout.ipynb and autograder.zip.",
    "audit": "Measure the assignment's checks.",
    "settings": "Print a commented settings file to start from.",
}
if IS_STAFF:
    COMMANDS |= STAFF_COMMANDS


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        function = name.replace("-", "_")
        return getattr(importlib.import_module(f"{__name__}.{function}"), function)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
def rlgrade() -> None:
    """Check and grade a numerical assignment."""


def main() -> None:
    """Run a command. A fault of the grader's own exits 2, and so is never taken for a verdict."""
    os.environ.update(ONE_THREAD)
    gc.set_threshold(GC_THRESHOLD)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe cannot write Σ otherwise.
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
