"""Makes the record of a class that has none, as the first release left it.

Its results name no students, so they come from grades.csv. An output counts as rlgrade's own if
it is laid out as rlgrade did, and its grades are those of the results.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from rlgrade.classroom import store
from rlgrade.classroom.entries import Entry, Student
from rlgrade.classroom.exports.opening import gradescope_stamp
from rlgrade.classroom.history import Grade
from rlgrade.classroom.outcomes import part_scores
from rlgrade.classroom.record import Record, save_record
from rlgrade.classroom.sites.canvas import NEW_COLUMN, Gradebook
from rlgrade.classroom.sites.gradebooks import CHANGES_HEADER, GRADES_HEADER, as_csv, as_text
from rlgrade.classroom.sites.tables import find_table, reading
from rlgrade.classroom.sites.worksheet import filled_rows, read_worksheet
from rlgrade.common import outputs
from rlgrade.common.errors import CommandError
from rlgrade.spec.manifest import Manifest
from rlgrade.spec.settings import Settings

Row = dict[str, str]
Scores = dict[str, float | None]  # By the student's id.

COLUMNS = {*GRADES_HEADER, "notes", "results"}  # Of grades.csv, besides one for each part.
NO_NAME = "no name is stored for this result: run its export again"
MISREAD = "its user id may be part of a group's name: run its export again"


def upgrade(out: Path, manifest: Manifest, headings: Mapping[str, str]) -> Record:
    """Return the record of what `out` holds, and store it if that is a class."""
    record = Record()
    rows_of: dict[str, list[Row]] = defaultdict(list)
    for row in _grade_rows(out / "grades.csv"):
        if row["flags"] == "no submission":
            record.absent.append(_student(row))
        else:
            rows_of[Path(row["results"]).stem or _ungraded_id(row)].append(row)

    scores: Scores = {}
    is_unedited = bool(rows_of)
    defaults = Settings(manifest.points).public
    own_columns = {*COLUMNS, *manifest.parts}
    for name in sorted(rows_of.keys() | store.results_names(out)):
        rows, grade = rows_of[name], store.load_if_whole(out, name)
        if grade:
            record.settings = grade.inputs.settings
            record.needs_config |= record.settings != defaults
            own_columns.update(grade.inputs.points)
        if rows or grade:
            record.entries.append(_entry(out, name, rows, grade))
        for row in rows:
            score, is_own = _score(row, grade)
            scores[row["id"]] = score
            is_unedited &= is_own
    is_unedited &= all(row.keys() <= own_columns for rows in rows_of.values() for row in rows)
    if not record.entries:
        return record

    points = sum(record.settings.get("points", {}).values())
    record.gradebook = _gradebook(out / "canvas.csv")
    record.needs_worksheet = any(e.format == "moodle" and not e.unmatched for e in record.entries)
    are_own = {
        "grades.csv": is_unedited and _is_laid_out(out / "grades.csv"),
        "changes.csv": _cells(out / "changes.csv")[:1] == [CHANGES_HEADER]
        and _is_laid_out(out / "changes.csv"),
        "report.html": _is_own_report(out / "report.html"),
        "canvas.csv": _is_own_canvas(out / "canvas.csv", scores),
        "moodle.csv": _is_own_moodle(out / "moodle.csv", scores, points, headings),
    }
    for name, is_own in are_own.items():
        if is_own:
            record.written[name] = [outputs.digest((out / name).read_bytes())]
            _back_up(out / name)
    save_record(out, record)
    return record


def _back_up(path: Path) -> None:
    """Copy an output, since words that were typed into it cannot be told from ours."""
    data, stem, numbers = path.read_bytes(), f"{path.stem}-before-upgrade", count(2)
    copy = path.with_stem(stem)
    while copy.exists() and copy.read_bytes() != data:
        copy = path.with_stem(f"{stem}-{next(numbers)}")
    with outputs.replacing(copy) as file:
        file.write(data)


def _grade_rows(path: Path) -> list[Row]:
    """Read grades.csv, even if it was edited. Another file of that name has no rows for us."""
    with suppress(CommandError), reading(path) as text:
        if table := find_table(text, COLUMNS.issubset):
            return [dict(zip(table.header, cells, strict=True)) for _, cells in table.lines]
    return []


def _student(row: Row) -> Student:
    def plain(column: str) -> str:
        return re.sub(r"(^|;)'(?=[\s\"]*[=+@-])", r"\1", row[column])  # Undoes `as_text`.

    return Student(*map(plain, ["name", "id", "email", "group", "submitted", "late"]))


def _ungraded_id(row: Row) -> str:
    return re.sub(r"[^\w -]", "_", row["id"] or row["name"])[:50]


def _entry(out: Path, name: str, rows: list[Row], grade: Grade | None) -> Entry:
    digest = grade.inputs.submission if grade else ""
    entry = Entry(name, tuple(map(_student, rows)), digest=digest, results=name)
    if not rows:
        return replace(entry, students=(Student(name),), flags=(NO_NAME,))
    row, first = rows[0], entry.students[0]
    entry = replace(entry, format=_format(out, name, first))
    if entry.format == "moodle":
        is_team = first.group and (len(rows) > 1 or first.id != name)
        folder = Student(first.group if is_team else first.name, name)
        entry = replace(entry, folder=folder, aliases=(name,))
    if not row["results"]:
        return replace(entry, fault=row["flags"].removeprefix("not graded: ") or "it has no result")
    notes = as_text(" ".join(grade.report.notes)) if grade else ""
    if problems := row["notes"].removeprefix(notes).strip():
        entry = replace(entry, problems=(problems,))
    if entry.format == "gradescope":
        return replace(entry, stamp=gradescope_stamp(name))
    if entry.format == "moodle":
        return replace(entry, unmatched=not first.id or not (out / "moodle.csv").exists())
    # The first release read team_1_103_9003_sums.py as the file 9003_sums.py of user 1.
    if entry.format == "canvas" and re.search(r"(^|\s)\d+_", row["notes"]):
        return replace(entry, fault=MISREAD)
    if entry.format == "canvas" and first.name.endswith("_late"):
        late = replace(first, name=first.name.removesuffix("_late"), late="late")
        return replace(entry, students=(late,))
    return entry


def _format(out: Path, name: str, student: Student) -> str:
    if student.name == student.id:
        return "plain"
    if name.startswith("submission_") or (student.email and not (out / "moodle.csv").exists()):
        return "gradescope"
    if name.startswith("anon_") or ((out / "canvas.csv").exists() and " " not in student.name):
        return "canvas"
    return "moodle"


def _score(row: Row, grade: Grade | None) -> tuple[float | None, bool]:
    """Return the score that rlgrade gave a row, and whether the row still shows it."""
    if not row["results"]:
        return None, not row["score"]
    if not grade:  # It was deleted, to be graded again.
        is_number = re.fullmatch(r"\d+(\.\d+)?", row["score"])
        return (float(row["score"]), True) if is_number else (None, False)
    # A regrade that was killed leaves grades.csv with the score before.
    if grade.moved and as_text(grade.moves[-1].before) == row["score"]:
        return grade.moves[-1].before, True
    given = {"score": grade.report.score, **part_scores(grade.report.results)}
    return grade.report.score, all(row.get(key) == as_text(value) for key, value in given.items())


def _cells(path: Path) -> list[list[str]]:
    with suppress(CommandError), reading(path) as text:
        return list(csv.reader(io.StringIO(text)))
    return []


def _is_laid_out(path: Path, encoding: str = "utf-8-sig") -> bool:
    """Tell whether a CSV file is quoted, ended and marked just as rlgrade does it."""
    if not _cells(path):
        return False
    data = path.read_bytes()
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    return len({len(row) for row in rows}) == 1 and as_csv(rows, encoding) == data


def _is_own_report(path: Path) -> bool:
    data = path.read_bytes() if path.is_file() else b""
    return b"<title>Class report: " in data and data.endswith(b"</html>")


def _gradebook(path: Path) -> Gradebook:
    match _cells(path):
        case [["Student", "ID", "Section", column], ["Points Possible", "", "", points], *_]:
            # For a column that Canvas already had, these were the class's points and not its own.
            if column == NEW_COLUMN and re.fullmatch(r"\d+(\.\d+)?", points):
                return Gradebook(column, float(points))
            return Gradebook(column)
    return Gradebook()


def _is_own_canvas(path: Path, scores: Scores) -> bool:
    match _cells(path):
        case [["Student", "ID", "Section", _], ["Points Possible", *_], *rows]:
            graded = {
                user: as_text(score) for user, score in scores.items() if user and score is not None
            }
            return _is_laid_out(path, "utf-8") and {row[1]: row[3] for row in rows} == graded
    return False


def _is_own_moodle(path: Path, scores: Scores, points: float, headings: Mapping[str, str]) -> bool:
    if not _is_laid_out(path):
        return False
    try:
        sheet = read_worksheet(path, headings)
    except CommandError:
        return False
    return list(filled_rows(sheet, scores, points)) == [row.cells for row in sheet.rows]
