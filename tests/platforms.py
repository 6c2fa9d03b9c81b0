"""Models of what Canvas and Moodle do with an upload, to tell who would get each file.

They follow the platforms' public source, and share no code with rlgrade.
"""

import csv
import html
import io
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@dataclass
class Person:
    id: int
    name: str
    files: dict = field(default_factory=dict)  # By their names. A group's members have the same.
    group: str = ""
    is_late: bool = False


class Canvas:
    """One assignment. A group's export has one member, unless it is graded `one_by_one`."""

    def __init__(self, people, anonymous=False, one_by_one=False):
        self.people, self.anonymous, self.one_by_one = people, anonymous, one_by_one
        self.codes = {person.id: f"aB{number}dE" for number, person in enumerate(people)}
        self.attachments = {}  # By the group or the user, and the file's name.
        for person in people:
            for name in person.files:
                key = (person.group or person.id, name)
                self.attachments.setdefault(key, 9001 + len(self.attachments))

    def uploads_of(self, person):
        return {self.attachments[person.group or person.id, name]: name for name in person.files}

    def group_of(self, person):
        return [each for each in self.people if person.group == each.group != ""] or [person]

    def export(self):
        files = {}
        for person in self.people:
            as_group = person.group and not self.one_by_one
            if as_group and person is not self.group_of(person)[0]:
                continue
            name = re.sub(r"\W", "", (person.group if as_group else person.name).lower())
            late = ["LATE"] if person.is_late else []
            anonymous = [*late, "anon", self.codes[person.id]]
            prefix = "_".join(anonymous if self.anonymous else [name, *late, str(person.id)])
            for number, file in self.uploads_of(person).items():
                files[f"{prefix}_{number}_{file}"] = person.files[file]
        return files

    def gradebook(self):
        rows = "".join(f'"{person.name}",{person.id},A,\n' for person in self.people)
        return f"Student,ID,Section,Homework (5)\nPoints Possible,,,6\n{rows}"

    def reupload(self, path):
        """Return what each user gets, as (the name that it is shown under, its contents)."""
        received = defaultdict(list)
        for name, data in members(path).items():
            pieces = [piece for piece in name.split("_") if piece != "LATE"]
            if pieces[0] == "anon":
                code, attachment = pieces[1:3]
                (owner,) = [each for each in self.people if self.codes[each.id] == code]
            else:
                user, attachment = [piece for piece in pieces if piece.isdigit()][:2]
                (owner,) = [each for each in self.people if each.id == int(user)]
            assert not pieces[-1].startswith("link")  # Canvas would ignore it.
            shown = self.uploads_of(owner)[int(attachment)]
            for person in self.group_of(owner):
                received[person.id].append((shown, data))
        return dict(received)


class Moodle:
    """One assignment. `teams` gives each group's id. Versions differ in whose id a team's files
    bear: "old" uses a participant's, "new" the group's, and "mixed" exports as the new does and
    imports as the old does.
    """

    HEADER = ["Identifier", "Full name", "Group", "Grade", "Maximum Grade", "Feedback comments"]

    def __init__(self, people, teams=None, version="new", blind=False, strips_tags=False):
        self.people, self.teams, self.version = people, teams, version
        self.blind, self.strips_tags = blind, strips_tags
        self.comments = defaultdict(str)

    def export(self):
        files = {}
        for person in self.people:
            prefix = f"{'Participant' if self.blind else person.name}_{person.id}"
            if self.teams and self.version == "old":
                prefix = f"{person.group}-{prefix}"
            elif self.teams:
                number = self.teams.get(person.group)
                prefix = f"{person.group}_{number}" if number else person.group
            for name, data in person.files.items():
                files[f"{prefix}_assignsubmission_file_{name}"] = data
        return files

    def worksheet(self):
        rows = [self.HEADER]
        for person in self.people:
            comment = self.comments[person.id]
            if self.strips_tags:
                comment = html.unescape(re.sub(r"<(?!\s)[^>]*>?", "", comment))
            name = "" if self.blind else person.name
            rows.append([f"Participant {person.id}", name, person.group, "", "6.00", comment])
        text = io.StringIO()
        csv.writer(text).writerows(rows)
        return text.getvalue()

    def upload_worksheet(self, path):
        """Each cell takes the place of the comment, even a blank one."""
        with path.open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                self.comments[int(row["Identifier"].split()[-1])] = row["Feedback comments"]

    def upload_zip(self, path):
        """Return what each participant gets, as (its name, its contents)."""
        by_group = self.teams and self.version == "new"
        received = defaultdict(list)
        for name, data in members(path).items():
            _, number, kind, plugin, shown = name.split("_", 4)
            assert (kind, plugin) == ("assignsubmission", "file")
            for person in self.people:
                if int(number) == (self.teams.get(person.group) if by_group else person.id):
                    received[person.id].append((shown, data))
        return dict(received)
