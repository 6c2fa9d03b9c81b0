"""What Moodle takes of the feedback: a zip of files, and a comment in each row of the worksheet.

Moodle reads only a number from each file's name. It is a participant's id or, for teams in newer
versions, a group's. Some versions export a group's id and yet read it as a participant's.
"""

from rlgrade.classroom.entries import Entry
from rlgrade.classroom.handback.bundles import PAGE_IN_UPLOAD, Bundle
from rlgrade.classroom.handback.pages import for_student
from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.sites.worksheet import Worksheet, words
from rlgrade.view.feedback import Feedback, as_page, in_brief


def moodle_bundle(
    outcomes: list[Outcome], feedback: dict[str, Feedback], sheet: Worksheet
) -> Bundle:
    bundle = Bundle()
    listed = {row.student.id for row in sheet.rows}
    graded = list(filter(_is_imported, outcomes))
    has_teams = any(_is_team(each.entry) and each.entry.source for each in graded)

    def add(number: str, shown: Feedback) -> None:
        bundle.files[f"rlgrade_{number}_assignsubmission_file_{PAGE_IN_UPLOAD}"] = as_page(shown)

    for outcome in graded:
        entry, shared = outcome.entry, feedback[outcome.entry.results]
        students = [each for each in entry.students if each.id in listed]
        if doubt := _doubt(entry, listed, has_teams):
            bundle.flag(outcome, f"no feedback file: {doubt}")
        elif not _is_team(entry):
            for student in students:
                if student.id not in outcome.overridden:
                    add(student.id, for_student(shared, student, outcome))
        elif not outcome.overridden:
            add(entry.folder.id, shared)
    return bundle


def moodle_comments(outcomes: list[Outcome], feedback: dict[str, Feedback]) -> dict[str, list[str]]:
    """Return the lines of each participant's comment. Each member of a team has their own."""
    return {
        student.id: in_brief(for_student(feedback[outcome.entry.results], student, outcome))
        for outcome in filter(_is_imported, outcomes)
        for student in outcome.entry.students
        if student.id not in outcome.overridden
    }


def _is_imported(outcome: Outcome) -> bool:
    return outcome.entry.format == "moodle" and outcome.counts and not outcome.withheld


def _is_team(entry: Entry) -> bool:
    """Tell whether a folder bears a group's name and id, and not a participant's."""
    group = entry.students[0].group
    return bool(group) and words(group) == words(entry.folder.name)


def _doubt(entry: Entry, listed: set[str], has_teams: bool) -> str:
    """Say why a file for this entry could reach someone else, or nobody."""
    number = entry.folder.id
    if not _is_team(entry):
        return "Moodle would take this participant's id for a group's" if has_teams else ""
    if not entry.source:
        return "the team's id is not stored, so run its export again"
    if not number:
        return "Moodle takes none for its default group"
    if number in listed - {student.id for student in entry.students}:
        return f"some versions of Moodle would give group {number}'s to participant {number}"
    return ""
