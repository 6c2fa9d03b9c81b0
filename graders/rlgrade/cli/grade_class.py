"""The command `rlgrade grade-class`."""

from pathlib import Path

import click

from rlgrade.author.skipping import without_skipped
from rlgrade.classroom import gradebooks, sites, store
from rlgrade.classroom.adjust_file import read_adjustments
from rlgrade.classroom.adjusting import with_adjustments
from rlgrade.classroom.canvas import Gradebook, choose_gradebook
from rlgrade.classroom.exports import FORMATS, open_export
from rlgrade.classroom.handback import check_handback, hand_back, say_how_to_hand_back
from rlgrade.classroom.overrides import check_overrides
from rlgrade.classroom.record import (
    Record,
    check_outputs,
    load_record,
    locked,
    save_record,
    write_outputs,
)
from rlgrade.classroom.report import report_html
from rlgrade.classroom.review import review
from rlgrade.classroom.roster import add_export, drop_rows
from rlgrade.classroom.run import grade_entries
from rlgrade.classroom.summary import say, say_adjustments, say_list, sum_up
from rlgrade.classroom.terms import check_assignment, settle_terms
from rlgrade.classroom.upgrade import upgrade
from rlgrade.classroom.worksheet import HEADINGS, Worksheet, read_worksheet
from rlgrade.cli.options import assignment_option, chosen_assignment
from rlgrade.cli.staff_options import config_option, sandbox_option
from rlgrade.common.errors import CommandError
from rlgrade.common.parallel import cores
from rlgrade.common.text import suggestion
from rlgrade.result.grader import open_grader
from rlgrade.result.points import total_points
from rlgrade.spec.settings import load_settings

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
def grade_class(
    export_path: Path,
    out: Path,
    jobs: int,
    format: str | None,
    column: str | None,
    gradebook: Path | None,
    column_points: float | None,
    worksheet: Path | None,
    headings: tuple[str, ...],
    replace: bool,
    drop: tuple[str, ...],
    adjust_files: tuple[Path, ...],
    assignment_folder: Path | None,
    change_assignment: bool,
    config: Path | None,
    confined: bool,
) -> None:
    """Grade a whole class.

    EXPORT is a download from Gradescope, Canvas or Moodle, or a folder with a folder or a zip for
    each student. If the assignment has one part, a .py file for each will do. The same command goes
    on after a kill, and regrades whatever has changed. A later export adds to the class in --out.
    """
    _check_outside_export(export_path, out, assignment_folder)
    if column_points is not None and not 0 < column_points <= MAX_COLUMN_POINTS:
        raise CommandError(f"--column-points must be above 0, and {MAX_COLUMN_POINTS} at most.")
    named = dict(map(_heading, headings))
    sheet = read_worksheet(worksheet, named) if worksheet else None
    assignment = chosen_assignment(assignment_folder, graded=export_path)
    title = assignment.manifest.title
    private = [path for path in (export_path, out, worksheet, gradebook, *adjust_files) if path]

    with locked(out):
        earlier = load_record(out)
        if not change_assignment:
            check_assignment(out, earlier, assignment)
        given = load_settings(assignment, config)
        record = earlier or upgrade(out, assignment.manifest, named)
        say(f"Assignment: {title}")
        settings = settle_terms(out, record, assignment, given)
        assignment = without_skipped(assignment, settings)
        points = total_points(assignment, settings)
        record.gradebook = choose_gradebook(record.gradebook, gradebook, column, column_points)
        held = {entry.results for entry in record.entries}
        with open_export(export_path, assignment, format, record) as export:
            say(f"Found {len(export.entries)} submissions in the {export.format} format.")
            say_list("Skipped, as part of no submission:", export.skipped)
            formats = {export.format} | {entry.format for entry in record.entries}
            sites.check_site(record, formats, sheet, bool(gradebook or column_points))
            undated = add_export(record, export, sheet, assignment, settings, replace)
            drop_rows(record, drop)
            adjustments = record.adjustments
            if adjust_files:
                adjustments = read_adjustments(adjust_files, record.students)
            book = sites.canvas_gradebook(record, points)
            _check_out(out, record, held, book, sheet)
            try:
                with open_grader(assignment, settings, confined, private) as grader:
                    save_record(out, record)
                    outcomes = grade_entries(record.entries, adjustments, grader, out, jobs)
            except OSError as error:
                raise CommandError(
                    f"{error}. Fix that and run the same command to go on."
                ) from None
        record.entries = [outcome.entry for outcome in outcomes]
        outcomes = with_adjustments(outcomes, record, adjustments)
        outcomes = check_overrides(review(outcomes, book, sheet), record, sheet, points)
        handback = hand_back(out, title, outcomes, book, sheet)
        outcomes, sheet = handback.outcomes, handback.sheet
        export_name = export_path.resolve().name
        files = {
            "grades.csv": gradebooks.grades_csv(outcomes, record, list(settings.points), points),
            "changes.csv": gradebooks.changes_csv(outcomes),
            "report.html": report_html(title, export_name, outcomes, record, points),
        }
        write_outputs(out, record, files | sites.import_files(outcomes, book, sheet, points))
    say(f"Wrote {out / 'grades.csv'} and {out / 'report.html'}.")
    sites.say_how_to_import(out, export.format, book, sheet, points)
    say_how_to_hand_back(out, handback)
    say_adjustments(outcomes, record)
    sum_up(outcomes, record.absent, undated)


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


def _check_out(
    out: Path, record: Record, held: set[str], book: Gradebook | None, sheet: Worksheet | None
) -> None:
    """Refuse now, before the grading, if a file of the user's is in the way."""
    imports = sites.import_files([], book, sheet, 0)
    check_outputs(out, record, ["grades.csv", "changes.csv", "report.html", *imports])
    check_handback(out, record.entries)
    for entry in record.entries:
        if entry.results not in held:
            store.check_name_is_free(store.results_path(out, entry.results))
