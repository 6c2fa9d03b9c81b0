"""Adds an export to the class, so that each student has their latest submission."""

from collections import defaultdict
from dataclasses import replace
from itertools import count

from rlgrade.staff.classroom.entries import Entry, Student

Identity = tuple[str, ...]  # Two rows that share one are the same person's.


def merge(held: list[Entry], new: list[Entry], force: bool) -> tuple[list[Entry], list[Entry]]:
    """Return the class, and the new entries that lost to later ones. With `force`, none loses."""
    rows: dict[Identity, list[tuple[int, Student]]] = defaultdict(list)
    for index, entry in enumerate(held):
        for student in entry.students:
            for identity in identities(entry, student):
                rows[identity].append((index, student))
    # One export may have two submissions of a student, and then neither replaces the other.
    listed_again = {
        (entry.id, identity)
        for entry in new
        for student in entry.students
        for identity in identities(entry, student)
    }

    def earlier_rows(entry: Entry, student: Student) -> list[tuple[int, Student]]:
        # A result whose student, or even site, is not known goes to the entry that has its id.
        nameless = [(entry.format, "entry", entry.id), ("", "entry", entry.id)]
        return [
            (index, old)
            for identity in [*identities(entry, student), *nameless]
            for index, old in rows.get(identity, [])
            if held[index].id == entry.id or (held[index].id, identity) not in listed_again
        ]

    taken, outdated, replaced = [], [], set()
    for entry in new:
        students, before = [], []
        for student in entry.students:
            found = earlier_rows(entry, student)
            if force or not any(_stays(held[index], entry) for index, _ in found):
                students.append(student)
                before += [held[index] for index, _ in found]
                replaced.update(found)
        if students:
            taken.append(_succeeding(replace(entry, students=tuple(students)), before))
        if len(students) < len(entry.students) and not entry.fault:
            outdated.append(entry)

    kept = []
    for index, entry in enumerate(held):
        if left := tuple(each for each in entry.students if (index, each) not in replaced):
            kept.append(replace(entry, students=left))
    return _with_results_names(taken, kept) + kept, outdated


def identities(entry: Entry, student: Student) -> list[Identity]:
    """List what marks a student out. One site's ids mean nothing on another."""
    found: list[Identity] = []
    if entry.format == "gradescope":
        # Its ids are typed in by people, so two students may have the same one.
        if student.email:
            found.append(("email", student.email.casefold()))
        if student.id:
            found.append(("id", student.id, student.name))
    elif student.id and not entry.unmatched:
        found.append(("id", student.id))
    if entry.format == "canvas":
        # What was once read as "team", user 1, may now be known to be the group "team_1".
        if student.id:
            found.append(("prefix", f"{student.name}_{student.id}"))
        if student.name.rpartition("_")[2].isdigit():
            found.append(("prefix", student.name))
    return [(entry.format, *each) for each in found or [("entry", entry.id)]]


def _stays(old: Entry, new: Entry) -> bool:
    """Tell whether the submission that the class has is to be preferred to the export's."""
    is_same_id = old.id == new.id
    if new.format == "gradescope" and is_same_id and new.fault:
        return not old.fault  # Its submissions never change, so the result still holds.
    if is_same_id and (old.digest, old.students) == (new.digest, new.students):
        return False
    if new.stamp.clock == "disk" and old.source == new.source:
        return False  # The folder itself was edited.
    if old.stamp.clock == new.stamp.clock and old.stamp.time != new.stamp.time:
        return old.stamp.time > new.stamp.time
    return new.digest in old.earlier_digests and old.source != new.source


def _succeeding(entry: Entry, before: list[Entry]) -> Entry:
    """Let an entry take over the history of those that it replaces."""
    if not before:
        return entry
    digests = {digest for old in before for digest in (old.digest, *old.earlier_digests)}
    entry = replace(entry, earlier_digests=tuple(sorted(digests - {"", entry.digest})))
    for old in before:
        if old.id == entry.id:
            return replace(entry, results=old.results, earlier_results=old.earlier_results)
    return replace(entry, earlier_results=before[0].results)


def _with_results_names(taken: list[Entry], kept: list[Entry]) -> list[Entry]:
    """Give each new entry a results file that no other uses, also on a disk that ignores case."""
    used = {entry.results.casefold() for entry in kept}
    named = []
    for entry in sorted(taken, key=lambda entry: not entry.results):  # Those with a name keep it.
        name, numbers = entry.results or entry.id, count(2)
        while name.casefold() in used:
            name = f"{entry.id}-{next(numbers)}"
        used.add(name.casefold())
        if entry.results and name != entry.results:  # Someone who left its group keeps that file.
            entry = replace(entry, earlier_results=entry.results)
        named.append(replace(entry, results=name))
    return named
