"""One run of `grade-class`, step by step."""

from dataclasses import dataclass
from pathlib import Path

from rlgrade.author.skipping import without_skipped
from rlgrade.classroom import store
from rlgrade.classroom.adjustments.adjustment import Adjustment
from rlgrade.classroom.adjustments.applying import with_adjustments
from rlgrade.classroom.adjustments.reading import read_adjustments
from rlgrade.classroom.exports.opening import open_export
from rlgrade.classroom.handback.writing import check_handback, hand_back, say_how_to_hand_back
from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.record import (
    Record,
    check_outputs,
    load_record,
    locked,
    save_record,
    write_outputs,
)
from rlgrade.classroom.report.page import report_html
from rlgrade.classroom.review import review
from rlgrade.classroom.roster import add_export, drop_rows
from rlgrade.classroom.run import grade_entries
from rlgrade.classroom.sites import gradebooks, importing
from rlgrade.classroom.sites.canvas import Gradebook, choose_gradebook
from rlgrade.classroom.sites.overrides import check_overrides
from rlgrade.classroom.sites.worksheet import Worksheet, read_worksheet
from rlgrade.classroom.summary import say, say_adjustments, say_list, sum_up
from rlgrade.classroom.terms import check_assignment, settle_terms
from rlgrade.classroom.upgrade import upgrade
from rlgrade.common.errors import CommandError
from rlgrade.result.grader import open_grader
from rlgrade.result.points import total_points
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings, load_settings


@dataclass(frozen=True)
class Options:
    """What the command was given. Its help says what each one means."""

    export_path: Path
    out: Path
    jobs: int
    format: str | None
    column: str | None
    gradebook: Path | None
    column_points: float | None
    worksheet: Path | None
    headings: dict[str, str]
    replace: bool
    drop: tuple[str, ...]
    adjust_files: tuple[Path, ...]
    change_assignment: bool
    config: Path | None
    confined: bool

    @property
    def private(self) -> list[Path]:
        """What no student's code may read."""
        paths = [self.export_path, self.out, self.worksheet, self.gradebook, *self.adjust_files]
        return [path for path in paths if path]


def update_class(assignment: Assignment, options: Options) -> None:
    """Add an export to the class in --out, grade what has changed, and write every output."""
    out, title = options.out, assignment.manifest.title
    sheet = read_worksheet(options.worksheet, options.headings) if options.worksheet else None
    with locked(out):
        record, settings = _open_class(assignment, options)
        assignment = without_skipped(assignment, settings)
        points = total_points(assignment, settings)
        held = {entry.results for entry in record.entries}
        with open_export(options.export_path, assignment, options.format, record) as export:
            say(f"Found {len(export.entries)} submissions in the {export.format} format.")
            say_list("Skipped, as part of no submission:", export.skipped)
            formats = {export.format} | {entry.format for entry in record.entries}
            has_points = bool(options.gradebook or options.column_points)
            importing.check_site(record, formats, sheet, has_points)
            undated = add_export(record, export, sheet, assignment, settings, options.replace)
            drop_rows(record, options.drop)
            adjustments = record.adjustments
            if options.adjust_files:
                adjustments = read_adjustments(options.adjust_files, record.students)
            book = importing.canvas_gradebook(record, points)
            _check_out(out, record, held, book, sheet)
            outcomes = _grade(record, adjustments, assignment, settings, options)
        record.entries = [outcome.entry for outcome in outcomes]
        outcomes = with_adjustments(outcomes, record, adjustments)
        outcomes = check_overrides(review(outcomes, book, sheet), record, sheet, points)
        handback = hand_back(out, title, settings.hints, outcomes, book, sheet)
        outcomes, sheet = handback.outcomes, handback.sheet
        export_name = options.export_path.resolve().name
        files = {
            "grades.csv": gradebooks.grades_csv(outcomes, record, list(settings.points), points),
            "changes.csv": gradebooks.changes_csv(outcomes),
            "report.html": report_html(title, export_name, outcomes, record, points),
        }
        write_outputs(out, record, files | importing.import_files(outcomes, book, sheet, points))
    say(f"Wrote {out / 'grades.csv'} and {out / 'report.html'}.")
    importing.say_how_to_import(out, export.format, book, sheet, points)
    say_how_to_hand_back(out, handback)
    say_adjustments(outcomes, record)
    sum_up(outcomes, record.absent, undated)


def _open_class(assignment: Assignment, options: Options) -> tuple[Record, Settings]:
    """Return the class as it stands, and the settings that this run grades by."""
    earlier = load_record(options.out)
    if not options.change_assignment:
        check_assignment(options.out, earlier, assignment)
    given = load_settings(assignment, options.config)
    record = earlier or upgrade(options.out, assignment.manifest, options.headings)
    say(f"Assignment: {assignment.manifest.title}")
    settings = settle_terms(options.out, record, assignment, given)
    record.gradebook = choose_gradebook(
        record.gradebook, options.gradebook, options.column, options.column_points
    )
    return record, settings


def _grade(
    record: Record,
    adjustments: list[Adjustment],
    assignment: Assignment,
    settings: Settings,
    options: Options,
) -> list[Outcome]:
    try:
        with open_grader(assignment, settings, options.confined, options.private) as grader:
            save_record(options.out, record)
            return grade_entries(record.entries, adjustments, grader, options.out, options.jobs)
    except OSError as error:
        raise CommandError(f"{error}. Fix that and run the same command to go on.") from None


def _check_out(
    out: Path, record: Record, held: set[str], book: Gradebook | None, sheet: Worksheet | None
) -> None:
    """Refuse now, before the grading, if a file of the user's is in the way."""
    imports = importing.import_files([], book, sheet, 0)
    check_outputs(out, record, ["grades.csv", "changes.csv", "report.html", *imports])
    check_handback(out, record.entries)
    for entry in record.entries:
        if entry.results not in held:
            store.check_name_is_free(store.results_path(out, entry.results))
