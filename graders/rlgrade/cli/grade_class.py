"""The command `rlgrade grade-class`."""

from pathlib import Path

import click

from rlgrade.common.errors import CommandError
from rlgrade.common.parallel import cores
from rlgrade.spec.settings import Settings, suggestion
from rlgrade.classroom import gradebooks, sites, store
from rlgrade.classroom.canvas import Gradebook, choose_gradebook
from rlgrade.classroom.exports import FORMATS, open_export
from rlgrade.classroom.outcomes import total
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
from rlgrade.classroom.summary import say, say_list, sum_up
from rlgrade.classroom.upgrade import upgrade
from rlgrade.classroom.worksheet import HEADINGS, Worksheet, read_worksheet
from rlgrade.result.grader import open_grader
from rlgrade.cli.staff_options import config_files, config_option, sandbox_option

MAX_COLUMN_POINTS = 9999


@click.command("grade-class")
@click.argument("export_path", metavar="EXPORT", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for grades.csv, report.html and results/.",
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
    settings: Settings,
    sandbox: bool,
) -> None:
    """Grade a whole class.

    EXPORT is a download from Gradescope, Canvas or Moodle, or a folder with a folder or a zip for
    each student. The same command goes on after a kill, and regrades whatever has changed. A later
    export adds to the class in --out.
    """
    if (out / "results").resolve().is_relative_to(export_path.resolve()):
        raise CommandError("--out lies inside the export, and would be taken for a submission.")
    if column_points is not None and not 0 < column_points <= MAX_COLUMN_POINTS:
        raise CommandError(f"--column-points must be above 0, and {MAX_COLUMN_POINTS} at most.")
    named = dict(map(_heading, headings))
    sheet = read_worksheet(worksheet, named) if worksheet else None
    private = [path for path in (export_path, out, worksheet, gradebook) if path]

    with locked(out):
        record = load_record(out) or upgrade(out, named)
        settings = _class_settings(record, settings, out)
        points = total(settings.points)
        record.gradebook = choose_gradebook(record.gradebook, gradebook, column, column_points)
        held = {entry.results for entry in record.entries}
        with open_export(export_path, format, record) as export:
            say(f"Found {len(export.entries)} submissions in the {export.format} format.")
            say_list("Skipped, as part of no submission:", export.skipped)
            formats = {export.format} | {entry.format for entry in record.entries}
            sites.check_site(record, formats, sheet, bool(gradebook or column_points))
            undated = add_export(record, export, sheet, settings, replace)
            drop_rows(record, drop)
            book = sites.canvas_gradebook(record, points)
            _check_out(out, record, held, book, sheet)
            try:
                with open_grader(settings, sandbox, private) as grader:
                    save_record(out, record)
                    outcomes = grade_entries(record.entries, grader, settings, out, jobs)
            except OSError as error:
                raise CommandError(
                    f"{error}. Fix that and run the same command to go on."
                ) from None
        record.entries = [outcome.entry for outcome in outcomes]
        outcomes = check_overrides(review(outcomes, book, sheet), record, sheet, points)
        title = export_path.resolve().name
        files = {
            "grades.csv": gradebooks.grades_csv(outcomes, record.absent, settings.points),
            "changes.csv": gradebooks.changes_csv(outcomes),
            "report.html": report_html(out, title, outcomes, record.absent, points),
        }
        write_outputs(out, record, files | sites.import_files(outcomes, book, sheet, points))
    say(f"Wrote {out / 'grades.csv'} and {out / 'report.html'}.")
    sites.say_how_to_import(out, export.format, book, sheet, points)
    sum_up(outcomes, record.absent, undated)


def _heading(text: str) -> tuple[str, str]:
    role, _, heading = text.partition("=")
    if role not in HEADINGS or not heading:
        raise CommandError(f"--heading takes ROLE=TEXT, not {text!r}. {suggestion(role, HEADINGS)}")
    return role, heading


def _class_settings(record: Record, given: Settings, out: Path) -> Settings:
    """Return the settings of --config, or without it those that the class was graded with."""
    if config_files() or not record.settings:
        record.settings, record.needs_config = store.public_settings(given), bool(given.seed)
        return given
    if record.needs_config:
        is_upgraded = not any(entry.source for entry in record.entries)
        why = (
            "its results may not tell all of it" if is_upgraded else "a secret seed is never stored"
        )
        raise CommandError(
            f"The class in {out} was graded with a settings file, and {why}. Give that file again,"
            " with --config."
        )
    settings = Settings(**record.settings)
    if settings != given:
        say(
            f"Using the settings that the class was graded with: {total(settings.points):g} points."
        )
    return settings


def _check_out(
    out: Path, record: Record, held: set[str], book: Gradebook | None, sheet: Worksheet | None
) -> None:
    """Refuse now, before the grading, if a file of the user's is in the way."""
    imports = sites.import_files([], book, sheet, 0)
    check_outputs(out, record, ["grades.csv", "changes.csv", "report.html", *imports])
    for entry in record.entries:
        if entry.results not in held:
            store.check_name_is_free(store.results_path(out, entry.results))
