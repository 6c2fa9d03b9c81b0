"""`rlgrade audit`: does the grader catch wrong code, name it, and spare right code?"""

import dataclasses
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from rlgrade.spec.check import part_of
from rlgrade.common.locations import REFERENCE, ROOT
from rlgrade.cli.options import only_option
from rlgrade.result.selection import choose
from rlgrade.spec.settings import Settings
from rlgrade.audit.measures import audit_catalogue, audit_mutants, audit_right, keys_of
from rlgrade.result.grader import open_grader
from rlgrade.cli.staff_options import config_option

FULL, QUICK = (20, 200), (1, 2)  # Hidden seeds for wrong code, and for right code.


@click.command()
@click.option(
    "--quick",
    is_flag=True,
    help=f"Use {QUICK[0]} and {QUICK[1]} hidden seeds, not {FULL[0]} and {FULL[1]}.",
)
@only_option
@click.option(
    "--solution",
    "solutions",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A right solution that you trust, in place of those in tests/solutions. May repeat.",
)
@config_option
def audit(quick: bool, only: Sequence[str], solutions: Sequence[Path], settings: Settings) -> None:
    """Measure the grader on known mistakes, mutants and right solutions. Exits 1 on any miss."""
    names = choose(only, settings)
    settings = dataclasses.replace(settings, points=dict.fromkeys(map(part_of, names), 1))
    folders = [REFERENCE, *(solutions or sorted(ROOT.glob("tests/solutions/*/")))]
    wrong, right = (
        [f"audit seed {n}" for n in range(count)] for count in (QUICK if quick else FULL)
    )
    missed = 0

    def show(line: str, misses: list[str]) -> int:
        click.secho(line, fg="red" if misses else None)
        for miss in misses:
            click.echo(f"    MISS {miss}")
        return len(misses)

    with open_grader(settings, sandbox=False) as grader:
        grader.warm_up()
        harness = grader.harness()
        keys = keys_of(harness, names, wrong)
        for measures in (audit_catalogue, audit_mutants):
            missed += sum(show(*measure) for measure in measures(harness, names, keys))
        missed += show(*audit_right(harness, names, right, folders))
    click.echo(f"{missed} misses." if missed else "No misses.")
    sys.exit(1 if missed else 0)
