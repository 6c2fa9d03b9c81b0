"""The command `rlgrade grade-class`."""

from pathlib import Path
from typing import Any

import click

from rlgrade.classroom.command import Options, update_class
from rlgrade.classroom.exports.opening import FORMATS
from rlgrade.classroom.sites.worksheet import HEADINGS
from rlgrade.cli.options import assignment_option, chosen_assignment
from rlgrade.cli.staff_options import config_option, sandbox_option
from rlgrade.common.errors import CommandError
from rlgrade.common.parallel import cores
from rlgrade.common.text import suggestion

MAX_COLUMN_POINTS = 9999


@click.command("grade-class")
@click.argument("export_path", metavar="EXPORT", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for grades.csv, report.html, feedback/ and results/.",
)
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    default=cores,
    metavar="N",
    help="Submissions to grade at once.  [default: all cores]",
)
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    help="The kind of export, if its file names mislead.",
)
@click.option(
    "--column",
    metavar="TEXT",
    help='Canvas: the gradebook column to fill, such as "Homework 1 (555)".',
)
@click.option(
    "--gradebook",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Canvas: the exported gradebook, for the column's points and the students' ids.",
)
@click.option(
    "--column-points",
    type=float,
    metavar="N",
    help="Canvas: what the column is out of, if there is no --gradebook.",
)
@click.option(
    "--worksheet",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Moodle: the downloaded grading worksheet, which is filled in as moodle.csv.",
)
@click.option(
    "--heading",
    "headings",
    multiple=True,
    metavar="ROLE=TEXT",
    help="Moodle: a heading of the worksheet in another language, such as grade=Note.",
)
@click.option(
    "--replace",
    is_flag=True,
    help="Take this export's submissions even where the class has later ones.",
)
@click.option(
    "--drop",
    multiple=True,
    metavar="NAME",
    help="Take a row that the export lacks out of the class, by name or id. May repeat.",
)
@click.option(
    "--adjust",
    "adjust_files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file of id, points and reason, in place of earlier adjustments. May repeat.",
)
@assignment_option
@click.option(
    "--change-assignment",
    is_flag=True,
    help="Regrade the class in --out although its assignment had another title or other names.",
)
@config_option
@sandbox_option
def grade_class(assignment_folder: Path | None, headings: tuple[str, ...], **given: Any) -> None:
    """Grade a whole class.

    EXPORT is a download from Gradescope, Canvas or Moodle, or a folder with a folder or a zip for
    each student. If the assignment has one part, a .py file for each will do. The same command goes
    on after a kill, and regrades whatever has changed. A later export adds to the class in --out.
    """
    options = Options(headings=dict(map(_heading, headings)), **given)
    _check_outside_export(options.export_path, options.out, assignment_folder)
    if options.column_points is not None and not 0 < options.column_points <= MAX_COLUMN_POINTS:
        raise CommandError(f"--column-points must be above 0, and {MAX_COLUMN_POINTS} at most.")
    update_class(chosen_assignment(assignment_folder, graded=options.export_path), options)


def _heading(text: str) -> tuple[str, str]:
    role, _, heading = text.partition("=")
    if role not in HEADINGS or not heading:
        raise CommandError(f"--heading takes ROLE=TEXT, not {text!r}. {suggestion(role, HEADINGS)}")
    return role, heading


def _check_outside_export(export_path: Path, out: Path, assignment_folder: Path | None) -> None:
    export = export_path.resolve()
    if any((out / name).resolve().is_relative_to(export) for name in ("results", "feedback")):
        raise CommandError("--out lies inside the export, and would be taken for a submission.")
    if assignment_folder and assignment_folder.resolve().is_relative_to(export):
        raise CommandError(
            "--assignment lies inside the export, so a student may have written it. If it is your"
            " own, keep it apart from the submissions."
        )
