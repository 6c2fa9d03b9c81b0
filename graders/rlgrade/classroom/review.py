"""Looks over the whole class for grades that could reach the wrong person, or nobody."""

import re
from collections import defaultdict
from dataclasses import replace

from rlgrade.classroom.entries import Entry, Student
from rlgrade.classroom.exports.uploads import is_own_name
from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.sites.canvas import Gradebook
from rlgrade.classroom.sites.worksheet import Worksheet

GROUP_NAME = re.compile(r"team|group|gruppe|grupo|[eé]quip|_\d+$", re.IGNORECASE)


def review(
    outcomes: list[Outcome], book: Gradebook | None, sheet: Worksheet | None
) -> list[Outcome]:
    """Add the flags that take the whole class to see, and hold back what must not be imported."""
    sharing: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for outcome in outcomes:
        for _, mark in _marks(outcome.entry):
            sharing[mark].append(outcome.entry)
    in_sheet = {row.student.id for row in sheet.rows} if sheet else set()
    has_site = any(outcome.entry.format in ("canvas", "moodle") for outcome in outcomes)

    reviewed = []
    for outcome in outcomes:
        entry = outcome.entry
        flags = [] if entry.is_refused else _doubles(entry, sharing) + _group_flags(entry, book)
        flags += _same_group_flags(entry, outcomes, book)
        obstacle = ""
        if book and entry.format == "canvas":
            obstacle = _canvas_obstacle(entry.students[0], book)
        elif sheet and entry.format == "moodle":
            has_row = not entry.unmatched and any(each.id in in_sheet for each in entry.students)
            obstacle = "" if has_row else "not in the worksheet"
        elif has_site and (book or sheet):
            obstacle = "not in the import file: the site's id for this student is not known"
        if sheet and not obstacle and _is_above_total(outcome):
            flags.append("above the total: Moodle takes no more than its maximum, and gets that")
        if obstacle and not outcome.fault:
            flags.append(obstacle)
        withheld = bool(obstacle) or not has_site
        reviewed.append(replace(outcome, remarks=(*outcome.remarks, *flags), withheld=withheld))
    return reviewed


def _is_above_total(outcome: Outcome) -> bool:
    scores = filter(None, map(outcome.score_of, outcome.entry.students))
    return max(scores, default=0) > (outcome.out_of or 0)


def _marks(entry: Entry) -> list[tuple[str, tuple[str, ...]]]:
    """List the ids, addresses and names of an entry's students: as shown, and as compared."""
    marks: list[tuple[str, tuple[str, ...]]] = []
    for student in entry.students:
        if student.id:
            marks.append((student.id, ("id", student.id.casefold())))
        if student.email:
            marks.append((student.email, ("email", student.email.casefold())))
        # Sites run a name's words together, and put them in any order.
        if letters := sorted(re.findall(r"[^\W_]", student.name.casefold())):
            marks.append((student.name, ("name", "".join(letters))))
    return marks


def _doubles(entry: Entry, sharing: dict[tuple[str, ...], list[Entry]]) -> list[str]:
    flags = {}  # One for each other entry.
    for shown, mark in _marks(entry):
        for other in sharing[mark]:
            if other.format != entry.format:
                flags[other.results] = f"may be the same student as {other.label} ({other.results})"
            elif other is not entry and _must_be_unique(mark[0], entry, other):
                flags.setdefault(other.results, f"doubled id: {shown} is also in {other.results}")
    return list(flags.values())


def _must_be_unique(kind: str, entry: Entry, other: Entry) -> bool:
    """On one site, ids tell namesakes apart. Gradescope's accounts go by their addresses."""
    if entry.unmatched or other.unmatched:
        return False
    return kind == "id" or (kind == "email" and entry.format == "gradescope")


def _group_flags(entry: Entry, book: Gradebook | None) -> list[str]:
    student = entry.students[0]
    if entry.format == "canvas" and book and student.id in book.names:
        member = book.names[student.id]
        if is_own_name(student.name, member):
            return []
        return [f"group: only {member} gets this grade, and other members may have no row"]
    is_unknown = (entry.format == "canvas" and student.id) or entry.unmatched
    if is_unknown and GROUP_NAME.search(student.name):
        return ["may be a group, whose other members have no row"]
    return []


def _same_group_flags(entry: Entry, outcomes: list[Outcome], book: Gradebook | None) -> list[str]:
    """A Canvas group that resubmits may be exported under another member's id."""
    student = entry.students[0]
    if not book or entry.format != "canvas" or not student.id:
        return []
    if is_own_name(student.name, book.names.get(student.id, "")):
        return []
    return [
        f"may be the same group as user {twin.id}, whose grade is for another submission"
        for other in outcomes
        if (twin := other.entry.students[0]).name == student.name
        and other.entry.format == "canvas"
        and twin.id not in (student.id, "")
        and (entry.is_kept or other.entry.is_kept)  # One export has a group only once.
    ]


def _canvas_obstacle(student: Student, book: Gradebook) -> str:
    if not student.id:
        return "not in the import file: the export gives no user id"
    if book.names and student.id not in book.names:
        return "not in the gradebook"
    if student.id in book.excused:
        return "excused in the gradebook, so not in the import file"
    return ""
