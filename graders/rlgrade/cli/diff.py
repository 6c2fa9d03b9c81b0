"""`rlgrade diff`: one submission beside the reference."""

from collections.abc import Sequence
from pathlib import Path

import click

from rlgrade.author.skipping import without_skipped
from rlgrade.classroom.exports.lookup import find_student
from rlgrade.classroom.exports.opening import FORMATS, open_export
from rlgrade.classroom.exports.several import owners_if_export
from rlgrade.classroom.record import NAME as RECORD_NAME
from rlgrade.classroom.record import Record, load_record
from rlgrade.cli.options import assignment_option, chosen_assignment, only_option
from rlgrade.cli.staff_options import config_option, sandbox_option
from rlgrade.common import outputs
from rlgrade.common.errors import CommandError
from rlgrade.common.text import listing, printable
from rlgrade.result.grader import open_grader
from rlgrade.result.selection import with_given
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import load_settings
from rlgrade.submission.reading import Submission, read_submission

NOT_UNPACKED = "the folder that --unpack DIR writes"
MAX_OWNERS = 3


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--student",
    metavar="NAME_OR_ID",
    help="Whose work to take, if PATH is an export: a name, an id, an address or a results file.",
)
@click.option(
    "--class",
    "class_folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The --out of grade-class, for names that the export lacks, as of a Moodle team.",
)
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    help="The kind of export, if its file names mislead.",
)
@only_option
@click.option(
    "--html",
    "page",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the same as one self-contained page, with heat maps.",
)
@click.option(
    "--unpack",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write the submission's files here, as they are graded, to debug them.",
)
@assignment_option
@config_option
@sandbox_option
def diff(
    path: Path,
    student: str | None,
    class_folder: Path | None,
    format: str | None,
    only: Sequence[str],
    page: Path | None,
    unpack: Path | None,
    assignment_folder: Path | None,
    config: Path | None,
    confined: bool,
) -> None:
    """Show where a submission leaves the reference. Exits 0 whatever it finds.

    PATH is a folder, a zip or a notebook. With --student, it is an export of the whole class.
    """
    if student is None and (class_folder or format):
        raise CommandError("--class and --format are for an export. Add --student NAME_OR_ID.")
    if unpack and unpack.resolve().is_relative_to(path.resolve()):
        raise CommandError(f"--unpack lies inside {path}, and would be taken for a student's work.")
    if page:
        outputs.check_output(page, _is_own_page)
    assignment = chosen_assignment(assignment_folder, graded=path)
    settings = load_settings(assignment, config)
    assignment = without_skipped(assignment, settings)
    if student is None:
        title, submission = path.name or str(path), _one_submission(path, assignment)
        private, debug_folder = [], ""
    else:
        title, submission = _from_export(path, student, format, _record(class_folder), assignment)
        private, debug_folder = list(filter(None, [path, class_folder])), NOT_UNPACKED
        click.echo(printable(f"Student: {title}\n"))
    if unpack:
        _unpack(with_given(submission, assignment, settings), unpack)
        debug_folder = str(unpack)
    with open_grader(assignment, settings, confined, private) as grader:
        grading, names = grader.run(submission, only)
        # Imported late, so that the workers' libraries start loading first.
        from rlgrade.diff.survey import survey
        from rlgrade.diff.terminal import as_text

        found = survey(grading, names, debug_folder)
    click.echo(grader.confinement, err=True)
    click.echo(as_text(found))
    if page:
        from rlgrade.view.pages import render

        html = render("diff.html", diff=found, title=title).encode()
        outputs.write_outputs({page: outputs.sealed_markup(html)}, _is_own_page)
        click.echo(f"Wrote {page}.", err=True)


def _one_submission(path: Path, assignment: Assignment) -> Submission:
    if owners := owners_if_export(path, assignment):
        raise CommandError(
            f"{path} is an export, with the work of {printable(listing(owners, MAX_OWNERS))}."
            " Choose one with --student NAME_OR_ID."
        )
    return read_submission(path, assignment)


def _from_export(
    path: Path, student: str, format: str | None, record: Record | None, assignment: Assignment
) -> tuple[str, Submission]:
    """Return who the student turned out to be, and their submission."""
    with open_export(path, assignment, format, record) as export:
        row = find_student(student, export, record)
        assert row.entry and row.entry.read
        return row.description, row.entry.read()


def _record(folder: Path | None) -> Record | None:
    if folder and not (folder / RECORD_NAME).is_file():
        raise CommandError(
            f"{folder} has no {RECORD_NAME}. --class takes the --out of grade-class."
        )
    return load_record(folder) if folder else None


def _unpack(submission: Submission, folder: Path) -> None:
    """Write the files, unless one would replace a file with other contents."""
    files = {folder / name: content for name, content in submission.files.items()}
    if any(path.is_file() and path.read_bytes() != files[path] for path in files):
        raise CommandError(f"{folder} holds other work. Give --unpack a new folder.")
    outputs.write_outputs(files, is_own=lambda data: data in files.values())


def _is_own_page(data: bytes) -> bool:
    if b"<title>rlgrade diff: " not in data:
        return False
    if outputs.has_seal(data):
        return outputs.is_intact(data)
    return data.startswith(b"<!doctype html>") and data.endswith(b"</html>")  # The first release's.
