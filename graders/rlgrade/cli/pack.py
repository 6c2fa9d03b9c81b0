"""`rlgrade pack`: the zip to hand in, and what it scores."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from rlgrade.cli.options import assignment_option, own_assignment, typed
from rlgrade.cli.own_work import read_work, run_visible, show_own_report
from rlgrade.common import outputs
from rlgrade.common.errors import CommandError
from rlgrade.common.text import listing, printable
from rlgrade.common.zips import zipped
from rlgrade.result.selection import choose, given_parts, with_given
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings, load_settings
from rlgrade.submission.filenames import is_zip
from rlgrade.submission.packed import (
    is_packed,
    is_test,
    label_for,
    parts_packed,
    started_parts,
    unread,
)
from rlgrade.submission.reading import Submission, read_submission
from rlgrade.view.results_file import is_own_json

DEFAULT_NAME = "submission.zip"
MAX_LISTED = 30


@click.command()
@click.argument("path", default=".", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help=f"The zip to write.  [default: {DEFAULT_NAME}, with your work]",
)
@assignment_option
def pack(path: Path, out: Path | None, assignment_folder: Path | None) -> None:
    """Write the zip to hand in, and show what it scores on the visible cases.

    PATH is a folder, by default this one, or a notebook. Exits 0 whatever the score, but 1 if the
    zip lacks a part.
    """
    out = out or (path if path.is_dir() else path.parent) / DEFAULT_NAME
    if not is_zip(out.name):
        raise CommandError(f"Grading would not open {out}. Give it a name that ends in .zip.")
    outputs.check_output(out, is_packed)
    assignment = own_assignment(assignment_folder)
    settings = load_settings(assignment)
    work = read_work(path, assignment)
    started = started_parts(work.files, assignment) & settings.points.keys()
    problems = _problems(work, settings)
    _require_work(started, problems, out)
    files = _needed_files(work, assignment, settings)
    outputs.write_outputs({out: zipped(files, label_for(started))}, is_packed)

    names = choose([], assignment, settings)
    read_back = replace(read_submission(out, assignment), notes=work.notes)  # On their own files.
    with run_visible(read_back, names, assignment, settings) as grading:
        report = show_own_report(grading, names, typed("check", path, assignment_folder))

    click.echo(f"\nPacked {printable(listing(sorted(files), MAX_LISTED))}.")
    if left_out := _code_left_out(work, files, assignment):
        click.echo(f"Left out, as grading has no use for them: {listing(left_out, MAX_LISTED)}.")
    for problem in problems:
        click.secho(f"Not in the zip: {problem}", fg="red")
    score = f"{report.score:g} / {report.points:g}"
    click.secho(f"Hand in {out}. It scores {score} on the visible cases.", bold=True)
    sys.exit(1 if problems else 0)


def _require_work(started: set[str], problems: list[str], out: Path) -> None:
    """Refuse to pack nothing, or to replace a zip that may hold the last copy of a part."""
    if not started:
        unsaved = "None of the graded functions or classes is written yet. Is your work saved?"
        raise CommandError(f"There is nothing to pack. {problems[0] if problems else unsaved}")
    earlier = parts_packed(out.read_bytes()) if out.is_file() else set()
    if lost := sorted(earlier - started):
        raise CommandError(
            f"{out} is left as it is: it has work on {listing(lost)} that the new zip would lack."
            " Move it out of your folder, or choose another name with --out."
        )


def _problems(work: Submission, settings: Settings) -> list[str]:
    """Say why assigned parts cannot be graded, each reason once."""
    reasons = (work.problems[part] for part in settings.points if part in work.problems)
    return list(dict.fromkeys(map(printable, reasons)))


def _needed_files(work: Submission, assignment: Assignment, settings: Settings) -> dict[str, bytes]:
    """Keep what grading reads, and has no copy of."""
    left_out = unread(with_given(work, assignment, settings).files, list(settings.points))
    left_out |= assignment.given_files.keys() | given_parts(assignment, settings).keys()
    return {
        name: content
        for name, content in work.sent.items()
        if name not in left_out and not (name.endswith(".json") and is_own_json(content))
    }


def _code_left_out(work: Submission, packed: dict[str, bytes], assignment: Assignment) -> list[str]:
    """List the files that a student might expect in the zip: scripts, and other versions."""
    others = work.sent.keys() - packed.keys() - {f"{part}.py" for part in assignment.parts}
    scripts = {name for name in others if name.endswith(".py") and not is_test(name)}
    return sorted(scripts.union(*work.passed_over.values()))
