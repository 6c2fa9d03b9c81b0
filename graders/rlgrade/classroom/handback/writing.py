"""All that goes back to students: their pages, and what carries the feedback to the course site."""

from dataclasses import dataclass, replace
from pathlib import Path

from rlgrade.classroom.entries import Entry
from rlgrade.classroom.handback.bundles import Bundle
from rlgrade.classroom.handback.canvas import canvas_bundle, lack_attachments
from rlgrade.classroom.handback.comments import has_old_lines, with_comments
from rlgrade.classroom.handback.moodle import moodle_bundle, moodle_comments
from rlgrade.classroom.handback.pages import FOLDER, check_pages, feedback_by_results, write_pages
from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.sites.canvas import Gradebook
from rlgrade.classroom.sites.worksheet import Worksheet
from rlgrade.classroom.summary import say
from rlgrade.common import outputs
from rlgrade.common.text import listing
from rlgrade.spec.settings import Hints

ZIPS = {"canvas": "canvas-feedback.zip", "moodle": "moodle-feedback.zip"}
EDITED = "edited comment: its earlier automatic lines were changed in Moodle, so they stay too"


@dataclass(frozen=True)
class Handback:
    outcomes: list[Outcome]  # With the flags about their feedback.
    sheet: Worksheet | None  # With the comments filled in.
    pages: int
    sites: list[str]  # Those that have a zip.


def check_handback(out: Path, entries: list[Entry]) -> None:
    """Refuse a file of the user's that is in the way."""
    check_pages(out, entries)
    for site in ZIPS.keys() & {entry.format for entry in entries}:
        outputs.check_output(out / ZIPS[site], outputs.is_intact)


def hand_back(
    out: Path,
    title: str,
    hints: Hints,
    outcomes: list[Outcome],
    book: Gradebook | None,
    sheet: Worksheet | None,
) -> Handback:
    """Write the pages and the zips."""
    feedback = feedback_by_results(title, outcomes, hints)
    pages = write_pages(out, outcomes, feedback)
    bundles = {"canvas": canvas_bundle(outcomes, feedback, book), "moodle": Bundle()}
    if sheet:  # Without it, nothing tells a team's id from a participant's.
        bundles["moodle"] = moodle_bundle(outcomes, feedback, sheet)
        sheet = with_comments(sheet, moodle_comments(outcomes, feedback))
        outcomes = _with_edits_flagged(outcomes, sheet)
    for site, bundle in bundles.items():
        bundle.write(out / ZIPS[site])
        outcomes = list(map(bundle.flagged, outcomes))
    return Handback(outcomes, sheet, pages, [site for site in bundles if bundles[site].files])


def _with_edits_flagged(outcomes: list[Outcome], sheet: Worksheet) -> list[Outcome]:
    if (column := sheet.columns.get("feedback")) is None:
        return outcomes
    edited = {row.student.id for row in sheet.rows if has_old_lines(row.cells[column])}
    return [
        replace(outcome, remarks=(*outcome.remarks, EDITED))
        if any(student.id in edited for student in outcome.entry.students)
        else outcome
        for outcome in outcomes
    ]


def say_how_to_hand_back(out: Path, handback: Handback) -> None:
    say(f"Feedback pages in {out / FOLDER}: {handback.pages}.")
    if "canvas" in handback.sites:
        say(f"Upload {out / ZIPS['canvas']} on the assignment's page, with Re-Upload Submissions.")
    if old := lack_attachments(handback.outcomes):
        exports = {Path(each.entry.source).name or "their export" for each in old}
        say(
            f"Rows with no file for Canvas, since an earlier rlgrade stored them: {len(old)}. Run"
            f" this command on {listing(sorted(exports))} to add theirs."
        )
    if "moodle" in handback.sites:
        say(
            f"After the worksheet, upload {out / ZIPS['moodle']} with Upload multiple feedback"
            " files in a zip."
        )
    if handback.sheet and "feedback" not in handback.sheet.columns:
        say(
            "The worksheet has no column for comments. Turn on Feedback comments in Moodle, or"
            " name the column: --heading feedback=TEXT."
        )
