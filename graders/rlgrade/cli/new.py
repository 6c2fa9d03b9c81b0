"""`rlgrade new`: a small working assignment to start from."""

import shlex
from pathlib import Path

import click

from rlgrade.build.starter import write_starter

NEXT_STEPS = """
Keep it in a private repository, since reference/ holds the solutions. Next:
  cd {folder}
  rlgrade grade reference     # Grade the solutions, or any other folder.
  rlgrade audit               # See whether wrong code could pass.
  rlgrade build --out dist    # Write handout.zip and autograder.zip."""


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def new(folder: Path) -> None:
    """Write a small working assignment into DIR. No file is ever overwritten."""
    names = write_starter(folder)
    click.echo("\n  ".join([f"Wrote an assignment in {folder}:", *names]))
    click.echo(NEXT_STEPS.format(folder=shlex.quote(folder.as_posix())))
