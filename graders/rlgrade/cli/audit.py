"""`rlgrade audit`: do the checks catch wrong code, name it, and spare right code?"""

import dataclasses
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from rlgrade.audit.equivalents import load_equivalents
from rlgrade.audit.feedback import audit_feedback, listed, sampled_mutants, tell, without_catalogue
from rlgrade.audit.keys import make_keys
from rlgrade.audit.measures import Measure, audit_catalogue, audit_mutants, audit_right
from rlgrade.audit.planted import load_planted
from rlgrade.cli.options import assignment_option, chosen_assignment, only_option
from rlgrade.cli.staff_options import config_option
from rlgrade.result.grader import open_grader
from rlgrade.result.selection import choose
from rlgrade.spec.check import parts_of
from rlgrade.spec.settings import load_settings

FULL, QUICK = (20, 200), (1, 2)  # Hidden seeds for wrong code, and for right code.
FULL_MUTANTS, QUICK_MUTANTS = 60, 4  # Whose lines are sought.
QUICK_STEP = 20  # A quick audit takes one planted mistake in so many.


@click.command()
@click.option(
    "--quick",
    is_flag=True,
    help=f"Use {QUICK[0]} and {QUICK[1]} hidden seeds, not {FULL[0]} and {FULL[1]}.",
)
@click.option(
    "--feedback",
    "only_feedback",
    is_flag=True,
    help="Measure only the lines and causes that students get, and list the causes to label.",
)
@click.option(
    "--no-catalogue",
    is_flag=True,
    help="Measure those lines and causes as if there were no catalogue.",
)
@only_option
@click.option(
    "--solution",
    "solutions",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A right solution that you trust, in place of the assignment's solutions/. May repeat.",
)
@assignment_option
@config_option
def audit(
    quick: bool,
    only_feedback: bool,
    no_catalogue: bool,
    only: Sequence[str],
    solutions: Sequence[Path],
    assignment_folder: Path | None,
    config: Path | None,
) -> None:
    """Measure the checks on known mistakes, mutants and right solutions. Exits 1 on any miss."""
    assignment = chosen_assignment(assignment_folder)
    manifest = assignment.manifest
    solutions = [folder.resolve() for folder in solutions]  # Making keys changes the folder.
    settings = load_settings(assignment, config)
    names = choose(only, assignment, settings)
    parts = parts_of(names)
    settings = dataclasses.replace(settings, points=dict.fromkeys(parts, 1))
    equivalents = load_equivalents(manifest)
    folders = [manifest.reference, *(solutions or _folders_in(manifest.solutions))]
    planted = [each for each in load_planted(assignment) if each.name in names]
    planted = planted[:: QUICK_STEP if quick else 1]
    planted += sampled_mutants(assignment, names, QUICK_MUTANTS if quick else FULL_MUTANTS)
    for_wrong, for_right = map(_seeds, QUICK if quick else FULL)

    with open_grader(assignment, settings, confined=False) as grader:
        grader.warm_up()
        harness = grader.harness()
        hinting = without_catalogue(harness, assignment.names) if no_catalogue else harness
        told = tell(hinting, settings, planted)
        _show(audit_feedback(told))
        if only_feedback:
            click.echo("\n".join(["", *listed(told)]).rstrip())
            return
        keys = make_keys(harness, parts, for_wrong)
        missed = _show(audit_catalogue(harness, names, keys))
        missed += _show(audit_mutants(harness, names, keys, equivalents))
        missed += _show([audit_right(harness, names, for_right, folders)])
    click.echo({0: "No misses.", 1: "1 miss."}.get(missed, f"{missed} misses."))
    sys.exit(1 if missed else 0)


def _folders_in(folder: Path) -> list[Path]:
    found = sorted(folder.glob("[!.]*"))
    return [path for path in found if path.is_dir() and path.name != "__pycache__"]


def _seeds(count: int) -> list[str]:
    return [f"audit seed {number}" for number in range(count)]


def _show(measures: Iterable[Measure]) -> int:
    """Print each measure as soon as it is made, and return the number of misses."""
    missed = 0
    for line, misses, advice in measures:
        click.secho(line, fg="red" if misses else None)
        for miss in misses:
            click.echo(f"    MISS {miss}")
        if advice:
            click.echo(f"\n{advice}")
        missed += len(misses)
    return missed
