"""The zip of comments that Canvas takes under Re-Upload Submissions.

Canvas reads a user's id and an attachment's from each file's name. If the attachment is in that
user's submission, it gives the file to them and all their group, under the attachment's name.
"""

import json
import textwrap
from collections import Counter, defaultdict
from pathlib import PurePosixPath

from rlgrade.classroom.entries import Student
from rlgrade.classroom.exports.uploads import is_own_name
from rlgrade.classroom.handback.bundles import PAGE_IN_UPLOAD, Bundle, packed
from rlgrade.classroom.handback.pages import for_student
from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.sites.canvas import Gradebook
from rlgrade.view.feedback import Feedback, as_page, as_text


def _as_zip(feedback: Feedback) -> bytes:
    return packed({PAGE_IN_UPLOAD: as_page(feedback)})


def _as_comments(feedback: Feedback) -> bytes:
    return "".join(f"# {line}".rstrip() + "\n" for line in as_text(feedback).split("\n")).encode()


def _as_notebook(feedback: Feedback) -> bytes:
    # Markdown shows indented lines as they are.
    source = textwrap.indent(as_text(feedback), "    ")
    cell = {"cell_type": "markdown", "metadata": {}, "source": source}
    return json.dumps(
        {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    ).encode()


# The feedback must open as the kind of file that it is named for. The best kind comes first.
WRITERS = {".zip": _as_zip, ".html": as_page, ".py": _as_comments, ".ipynb": _as_notebook}


def canvas_bundle(
    outcomes: list[Outcome], feedback: dict[str, Feedback], book: Gradebook | None
) -> Bundle:
    bundle = Bundle()
    owners: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for outcome in filter(_gets_comment, outcomes):
        if attachments := outcome.entry.attachments:
            owners[_best(attachments)].append(outcome)
        elif attachments is not None:
            bundle.flag(outcome, "no feedback file: Canvas takes one only for an uploaded file")

    # A group that is graded one by one has the same attachment under each member's id.
    holders = Counter(
        attachment
        for outcome in outcomes
        if outcome.entry.students[0].id
        for attachment in outcome.entry.attachments or ()
    )
    for (attachment, suffix), members in owners.items():
        members = [each for each in members if each.entry.students[0].id] or members
        outcome = min(members, key=lambda each: each.entry.is_kept)
        student, shown = outcome.entry.students[0], feedback[outcome.entry.results]
        if holders[attachment] == 1 and _is_one_person(student, book):
            shown = for_student(shown, student, outcome)
        else:
            why = "a group may read it"
            why += "" if book and book.names else " (--gradebook FILE tells who is no group)"
            for member in members:
                if member.adjustments:
                    bundle.flag(member, f"adjustment not in the feedback file: {why}")
        # Numbers in a name would be taken for ids. An anonymous name is anon_ and a code.
        owner = f"rlgrade_{student.id}" if student.id else student.name
        write = WRITERS.get(suffix, _as_comments)
        bundle.files[f"{owner}_{attachment}_feedback{suffix}"] = write(shown)
    return bundle


def lack_attachments(outcomes: list[Outcome]) -> list[Outcome]:
    """Find the rows that were stored without what a comment's name is made of."""
    return [each for each in filter(_gets_comment, outcomes) if each.entry.attachments is None]


def _gets_comment(outcome: Outcome) -> bool:
    """Tell whether Canvas is to have this score. An anonymous one is in no import file."""
    if outcome.entry.format != "canvas" or not outcome.counts or outcome.overridden:
        return False
    student = outcome.entry.students[0]
    return not outcome.withheld if student.id else student.name.startswith("anon_")


def _best(attachments: dict[str, str]) -> tuple[str, str]:
    """Choose the attachment to answer, and return its id and the suffix of our file."""
    suffixes = {each: PurePosixPath(name).suffix.lower() for each, name in attachments.items()}
    for wanted in WRITERS:
        if fitting := [each for each, suffix in suffixes.items() if suffix == wanted]:
            return min(fitting), wanted
    return min(attachments), ".txt"


def _is_one_person(student: Student, book: Gradebook | None) -> bool:
    """Only the gradebook tells a student's name from a group's."""
    names = book.names if book else {}
    return student.id in names and is_own_name(student.name, names[student.id])
