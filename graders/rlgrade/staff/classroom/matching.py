"""Finds the rows of Moodle's worksheet to which each submission belongs."""

from collections import defaultdict
from dataclasses import replace

from rlgrade.errors import CommandError
from rlgrade.staff.classroom.entries import Entry, Student
from rlgrade.staff.classroom.worksheet import Row, Worksheet, words


def match_entries(sheet: Worksheet, entries: list[Entry]) -> tuple[list[Entry], list[Student]]:
    """Give each submission its students from the worksheet. Also return those who have none."""
    matched = _matched(sheet, entries)
    owners = {student.id for entry in matched if not entry.unmatched for student in entry.students}
    if not owners:
        raise CommandError(f"No row of the worksheet matches a submission. {_advice(sheet)}")
    return matched, [row.student for row in sheet.rows if row.student.id not in owners]


def match_kept(sheet: Worksheet, entries: list[Entry]) -> list[Entry]:
    """Match those entries of the class that no worksheet has named, if this one has room."""
    settled = [entry for entry in entries if not entry.unmatched]
    owners = {each.id for entry in settled if entry.format == "moodle" for each in entry.students}
    free = replace(sheet, rows=[row for row in sheet.rows if row.student.id not in owners])
    return settled + _matched(free, [entry for entry in entries if entry.unmatched])


def _advice(sheet: Worksheet) -> str:
    if not any(row.student.name for row in sheet.rows):
        return "It has no column of names. If it is in another language, add --heading name=TEXT."
    advice = "Download both from the same assignment."
    if "group" not in sheet.columns:
        advice += " For teams, the worksheet needs its Group column."
    return advice


def _matched(sheet: Worksheet, entries: list[Entry]) -> list[Entry]:
    by_id = {row.student.id: row for row in sheet.rows}
    groups = defaultdict(list)
    for row in sheet.rows:
        if row.student.group:
            groups[words(row.student.group)].append(row)
    folder_ids = {entry.id for entry in entries}

    def rows_of(entry: Entry) -> list[Row]:
        folder = entry.students[0]
        # A team's folder bears the group's id, which can be some participant's by chance.
        if members := groups.get(words(folder.name)):
            return members
        row = by_id.get(folder.id or entry.id)
        if not row or not _is_named(row, folder.name):
            return []
        # Older versions name a team's folder for the group and a member. It is the whole team's.
        group = row.student.group
        if group and _joined(folder.name).startswith(_joined(group) + "-"):
            team = [each for each in groups[words(group)] if each.student.group == group]
            with_folder = [each for each in team if each.student.id in folder_ids]
            if with_folder[:1] == [row]:
                return [row] + [each for each in team if each not in with_folder]
        return [row]

    matched, owners = [], dict[str, Entry]()
    for entry in entries:
        folder, rows = entry.students[0], rows_of(entry)
        for row in rows:
            is_taken = owners.setdefault(row.student.id, entry) is not entry
            if is_taken or row.student.group != rows[0].student.group:
                raise CommandError(
                    f"The names of two groups or folders read as {folder.name!r}, so their grades"
                    " cannot be told apart. Rename one in Moodle, and download both files again."
                )
        if rows:
            students = tuple(row.student for row in rows)
            flags = tuple(dict.fromkeys(row.flag for row in rows if row.flag))
            matched.append(replace(entry, students=students, flags=flags, unmatched=False))
        else:  # Without an id, it can fill no one else's row.
            matched.append(replace(entry, students=(replace(folder, id=""),)))
    return matched


def _joined(name: str) -> str:
    return " ".join(words(name))


def _is_named(row: Row, folder_name: str) -> bool:
    """Allow for anonymous grading, and for sites that add a user name or a group to the folder."""

    def pieces(name: str) -> set[str]:
        return set(words(name.replace("-", " ")))

    folder, own, anonymous = pieces(folder_name), pieces(row.student.name), pieces(row.prefix)
    return folder <= own | anonymous or anonymous <= folder or (bool(own) and own <= folder)
