"""feedback/ID.html: a page for each student who has a grade."""

import re
import unicodedata
from dataclasses import replace
from functools import partial
from pathlib import Path

from rlgrade.classroom.entries import Entry, Student
from rlgrade.classroom.outcomes import Outcome
from rlgrade.common import outputs
from rlgrade.common.parallel import in_threads
from rlgrade.result.results import Report
from rlgrade.spec.settings import Hints
from rlgrade.view.feedback import Feedback, as_page, feedback_on

FOLDER = "feedback"
THREADS = 4  # Writing a page is mostly waiting for the disk.
# Windows keeps these names for its devices, whatever follows a dot.
DEVICE = re.compile(r"(?:con|prn|aux|nul|com\w|lpt\w) *(?:\..*)?", re.IGNORECASE)


def page_path(student: Student, outcome: Outcome) -> str:
    """Return where a student's page lies in --out. Only an outcome with a score has pages.

    A page is named as its results file is. In a group, a + and the member's id follow.
    """
    name = _safe(outcome.entry.results)
    ids = [each.id for each in outcome.entry.students]
    if len(ids) > 1:
        is_clear = re.fullmatch(r"[0-9]{1,15}", student.id) and ids.count(student.id) == 1
        name += f"+{student.id if is_clear else _digest(student.name, student.id, student.email)}"
    return f"{FOLDER}/{name}.html"


def _safe(name: str) -> str:
    """Keep names apart, also on a disk that takes two spellings of a letter for the same."""
    is_plain = re.fullmatch(r"\w[\w ,.@()-]*", name) and unicodedata.is_normalized("NFC", name)
    return name if is_plain and not DEVICE.fullmatch(name) else f"={_digest(name)}"


def _digest(*texts: str) -> str:
    return outputs.digest(ascii(texts).encode())


def feedback_by_results(title: str, outcomes: list[Outcome], hints: Hints) -> dict[str, Feedback]:
    """Return the feedback on each submission that has a score, by the name of its results file."""
    feedback = {}
    for outcome in outcomes:
        if outcome.graded is not None:
            report = Report(list(outcome.results), list(outcome.notes))
            feedback[outcome.entry.results] = feedback_on(title, report.for_students(hints))
    return feedback


def for_student(feedback: Feedback, student: Student, outcome: Outcome) -> Feedback:
    """Add what is for this student's eyes alone."""
    adjustments = tuple((each.points, each.reason) for each in outcome.adjustments_of(student))
    return replace(feedback, score=outcome.score_of(student), adjustments=adjustments)


def check_pages(out: Path, entries: list[Entry]) -> None:
    """Refuse a file of the user's that lies where a page belongs."""
    for entry in entries:
        for student in () if entry.fault else entry.students:
            path = out / page_path(student, Outcome(entry))
            outputs.check_output(path, partial(_is_own, path))


def write_pages(out: Path, outcomes: list[Outcome], feedback: dict[str, Feedback]) -> int:
    """Bring the folder up to date, and count its pages."""
    readers = {
        out / page_path(student, outcome): (student, outcome)
        for outcome in outcomes
        if outcome.entry.results in feedback
        for student in outcome.entry.students
    }
    # Old pages go first: on a disk that ignores case, one may lie under a new page's name.
    for path in (out / FOLDER).glob("*.html"):
        if path not in readers:
            outputs.remove_output(path, partial(_is_own, path))
    outputs.remove_drafts(out / FOLDER)

    def write(path: Path) -> None:
        student, outcome = readers[path]
        own = for_student(feedback[outcome.entry.results], student, outcome)
        page = outputs.sealed_markup(as_page(own, student.label) + _mark(path))
        if not path.is_file() or path.read_bytes() != page:
            outputs.write_outputs({path: page}, partial(_is_own, path))

    in_threads(write, list(readers), THREADS)
    return len(readers)


def _mark(path: Path) -> bytes:
    """Tie a page to its name, so that a copy under another is the user's to keep."""
    return f"<!-- page {_digest(path.name.casefold())} -->".encode()


def _is_own(path: Path, data: bytes) -> bool:
    return _mark(path) in data and outputs.is_intact(data)
