"""Finds the rows of Moodle's worksheet to which each submission belongs."""

from collections import Counter, defaultdict
from dataclasses import replace

from rlgrade.classroom.entries import Entry, Student
from rlgrade.classroom.sites.worksheet import Row, Worksheet, words
from rlgrade.common.errors import CommandError


def match_entries(sheet: Worksheet, entries: list[Entry]) -> list[Entry]:
    """Give each submission of an export its students from the worksheet."""
    matched = _matched(sheet, entries)
    if all(entry.unmatched and not entry.is_refused for entry in matched):
        raise CommandError(f"No row of the worksheet matches a submission. {_advice(sheet)}")
    return matched


def match_kept(sheet: Worksheet, entries: list[Entry]) -> list[Entry]:
    """Match the class's submissions again, since teams and statuses change."""
    others = [entry for entry in entries if not _is_folder(entry)]
    return others + _matched(sheet, list(filter(_is_folder, entries)))


def refuse_clashes(held: list[Entry], new: list[Entry]) -> list[Entry]:
    """Refuse a folder that would take the place of someone else's."""
    folders = list(filter(_is_folder, held))

    def checked(entry: Entry) -> Entry:
        for old in folders:
            if _is_folder(entry) and _clash(old, entry):
                name = entry.folder.folder_name
                why = (
                    f"the class has {old.folder.folder_name}, which may be someone else's. Add"
                    " --replace if this folder takes its place."
                )
                return entry.refused(name, why, (name,))
        return entry

    return list(map(checked, new))


def _clash(old: Entry, new: Entry) -> bool:
    """Tell whether two folders have one id for different people, or one team's name and two ids."""
    share_rows = not new.unmatched and any(each in old.students for each in new.students)
    if old.id == new.id:
        return not share_rows and words(old.folder.name) != words(new.folder.name)
    return share_rows and words(old.folder.name) == words(new.folder.name)


def _is_folder(entry: Entry) -> bool:
    return entry.format == "moodle" and not entry.is_refused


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
        folder = entry.folder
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

    found = [rows_of(entry) for entry in entries]
    claims = Counter(row.student.id for rows in found for row in rows)
    matched = []
    for entry, rows in zip(entries, found, strict=True):
        students = tuple(row.student for row in rows)
        if any(claims[each.id] > 1 or each.group != students[0].group for each in students):
            why = (
                f"the names of two groups or folders read as {entry.folder.name!r}, so their grades"
                " cannot be told apart. Rename one in Moodle, and download both files again."
            )
            matched.append(entry.refused(entry.folder.folder_name, why, entry.aliases))
        elif rows:
            flags = tuple(dict.fromkeys(row.flag for row in rows if row.flag))
            matched.append(replace(entry, students=students, flags=flags, unmatched=False))
        elif not entry.unmatched and not any(each.id in by_id for each in entry.students):
            matched.append(entry)  # Its students have left the course.
        else:  # Without an id, it can fill no one else's row.
            matched.append(replace(entry, students=(Student(entry.folder.name),), unmatched=True))
    return matched


def _joined(name: str) -> str:
    return " ".join(words(name))


def _is_named(row: Row, folder_name: str) -> bool:
    """Allow for anonymous grading, and for sites that add a user name or a group to the folder."""

    def pieces(name: str) -> set[str]:
        return set(words(name.replace("-", " ")))

    folder, own, anonymous = pieces(folder_name), pieces(row.student.name), pieces(row.prefix)
    return folder <= own | anonymous or anonymous <= folder or (bool(own) and own <= folder)
