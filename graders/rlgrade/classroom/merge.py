"""Adds an export to the class, so that each student has their latest submission."""

from collections import defaultdict
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from rlgrade.classroom.entries import Entry, Student

Identity = tuple[str, ...]  # Two rows that share one are the same person's.


class Merged(NamedTuple):
    entries: list[Entry]  # The class.
    outdated: list[Student]  # Those whose new entry lost to a later one.
    undated: list[Student]  # Those left out since nothing tells which entry is the later.


def merge(held: list[Entry], new: list[Entry], force: bool) -> Merged:
    """Add the new entries to those that the class holds. With `force`, each new one wins."""
    held = [old for old in held if not (old.is_refused and any(_settles(e, old) for e in new))]
    rows: dict[Identity, list[tuple[int, Student]]] = defaultdict(list)
    for index, entry in enumerate(held):
        for student in () if entry.is_refused else entry.students:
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
            if not entry.is_refused or _may_be_misread(held[index])
        ]

    taken, outdated, undated, replaced = [], [], [], set()
    for entry in new:
        before: dict[Student, list[Entry]] = {}
        for student in entry.students:
            found = earlier_rows(entry, student)
            olds = [held[index] for index, _ in found]
            if not force and any(_stays(old, entry) for old in olds):
                outdated += [] if entry.fault else [student]
            elif not force and any(_is_undated(old, entry) for old in olds):
                undated.append(student)
            else:
                before[student] = olds
                replaced.update(found)
        if before:
            taken.append(_succeeding(replace(entry, students=tuple(before)), before))

    kept = []
    for index, entry in enumerate(held):
        if left := tuple(each for each in entry.students if (index, each) not in replaced):
            kept.append(_with_leavers_flagged(replace(entry, students=left), new))
    return Merged(_with_results_names(taken, kept) + kept, outdated, undated)


def _settles(entry: Entry, refused: Entry) -> bool:
    """Tell whether an export's entry shows that an earlier refusal is out of date."""
    if entry.source == refused.source and Path(entry.source).is_dir():
        return True  # The folder is read anew, with or without it.
    if entry.is_refused:
        return entry.label == refused.label
    return entry.format == refused.format and not set(entry.aliases).isdisjoint(refused.aliases)


def _may_be_misread(old: Entry) -> bool:
    """The first release, which stored no source, took the group team_1 for user 1."""
    return old.format == "canvas" and not old.source


def _with_leavers_flagged(kept: Entry, new: list[Entry]) -> Entry:
    """Flag those whom Gradescope's export no longer lists under their submission."""
    if kept.format != "gradescope":
        return kept
    for entry in new:
        if (entry.format, entry.id) == (kept.format, kept.id):
            listed = {each for student in entry.students for each in identities(entry, student)}
            if any(listed.isdisjoint(identities(kept, student)) for student in kept.students):
                flag = f"left the group: this is the grade of {kept.id}, which now lists others"
                return replace(kept, flags=(flag,))
    return kept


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
    if new.format == "canvas" and old.stamp.clock and not new.stamp.clock:
        return True  # Typed text or a link takes no upload's place.
    if new.stamp.clock == "disk" and old.source == new.source:
        return False  # The folder itself was edited.
    if old.stamp.clock == new.stamp.clock and old.stamp.time != new.stamp.time:
        return old.stamp.time > new.stamp.time
    return new.digest in old.earlier_digests and old.source != new.source


def _is_undated(old: Entry, new: Entry) -> bool:
    """A class that was made again from its results has their digests, and no dates."""
    has_grade = bool(old.digest) and not old.fault and not new.is_refused
    return has_grade and not old.source and not old.stamp.clock and old.digest != new.digest


def _succeeding(entry: Entry, before: dict[Student, list[Entry]]) -> Entry:
    """Let an entry take over the history of those that it replaces for each of its students."""
    olds = [old for each in before.values() for old in each]
    digests = {digest for old in olds for digest in (old.digest, *old.earlier_digests)}
    entry = replace(entry, earlier_digests=tuple(sorted(digests - {"", entry.digest})))
    for old in olds:
        if old.id == entry.id:
            return replace(entry, results=old.results, earlier_results=old.earlier_results)
    had = defaultdict(list)
    for student, each in before.items():
        if each:
            had[each[0].results].append(student.label)
    earlier = {name: who if len(who) < len(before) else [] for name, who in had.items()}
    return replace(entry, earlier_results=earlier)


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
            entry = replace(entry, earlier_results={entry.results: []})
        named.append(replace(entry, results=name))
    return named
