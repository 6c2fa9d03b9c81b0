"""Which course site a class gets an import file for, and what staff must do with it."""

from pathlib import Path

from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.record import Record
from rlgrade.classroom.sites import gradebooks
from rlgrade.classroom.sites.canvas import Gradebook, with_points
from rlgrade.classroom.sites.worksheet import Worksheet
from rlgrade.classroom.summary import say
from rlgrade.common.errors import CommandError


def check_site(
    record: Record, formats: set[str], sheet: Worksheet | None, has_canvas_options: bool
) -> None:
    """Refuse options for a site that the class is not from, and a missing worksheet."""
    kinds = " and ".join(sorted(formats - {""}))
    if has_canvas_options and "canvas" not in formats:
        raise CommandError(f"--gradebook and --column-points are for Canvas, not for {kinds}.")
    if sheet and "moodle" not in formats:
        raise CommandError(f"--worksheet is for Moodle, but this export is {kinds}.")
    if record.needs_worksheet and not sheet:
        raise CommandError(
            "This class has a moodle.csv, which would no longer match its grades. Add --worksheet."
        )
    record.needs_worksheet = sheet is not None


def canvas_gradebook(record: Record, points: float) -> Gradebook | None:
    """Return the gradebook to write canvas.csv for, if the class is to have one."""
    has_users = any(
        entry.format == "canvas" and not entry.id.startswith("anon_") for entry in record.entries
    )
    if not has_users and "canvas.csv" not in record.written:
        return None
    record.gradebook = with_points(record.gradebook, points)
    return record.gradebook


def import_files(
    outcomes: list[Outcome], book: Gradebook | None, sheet: Worksheet | None, points: float
) -> dict[str, bytes]:
    files = {}
    if book:
        files["canvas.csv"] = gradebooks.canvas_csv(outcomes, book, points)
    if sheet:
        files["moodle.csv"] = gradebooks.moodle_csv(outcomes, sheet, points)
    return files


def say_how_to_import(
    out: Path, format: str, book: Gradebook | None, sheet: Worksheet | None, points: float
) -> None:
    if book:
        say(f"Import {out / 'canvas.csv'} into Canvas's gradebook, for the column {book.column}.")
        if book.points != points:
            say(f"Its grades are scaled from {points:g} points to Canvas's {book.points:g}.")
        if not book.names:
            say("Members of a group may have no row. --gradebook FILE lists all who have none.")
    elif format == "canvas":
        say("An anonymous export has no user ids, so there is no file for Canvas to import.")
    if sheet:
        say(f"Upload {out / 'moodle.csv'} to Moodle as the grading worksheet.")
        for maximum in sorted({row.maximum for row in sheet.rows} - {points}):
            say(f"Its grades are scaled from {points:g} points to Moodle's {maximum:g}.")
        if "status" not in sheet.columns:
            say("To have drafts and late work flagged, name its column: --heading status=TEXT.")
    elif format == "moodle":
        say(
            "For the grades and feedback that Moodle imports, run this again with --worksheet FILE."
        )
