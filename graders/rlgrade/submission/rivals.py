"""Choosing, for each part, between its file and the notebooks that were sent."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from rlgrade.common.text import listing
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.archives import File, Refused
from rlgrade.submission.copies import MAX_NAMED, Choice, backups_around
from rlgrade.submission.filenames import is_notebook
from rlgrade.submission.notebook_files import find_notebooks, read_saved
from rlgrade.submission.notebooks import Notebook
from rlgrade.submission.stubs import stubs_of

RULE = "A part is graded from where most of its names are written, and from its file on a tie."


class Sent(NamedTuple):
    """A notebook that was handed in."""

    file: File
    notebook: Notebook
    bare: bytes  # Without its outputs.


@dataclass
class Outcome:
    """What came of the notebooks in a submission."""

    parts: dict[Sent, list[str]] = field(default_factory=lambda: defaultdict(list))
    problems: dict[str, str] = field(default_factory=dict)
    read: list[File] = field(default_factory=list)
    unread: dict[File, str] = field(default_factory=dict)  # Each with the reason.
    passed_over: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def weigh_notebooks(
    files: list[File],
    copies: dict[str, list[File]],
    choices: dict[str, Choice],
    assignment: Assignment,
) -> Outcome:
    """Read the notebooks among some files, and find the parts that each is to be graded for."""
    outcome, notebooks = Outcome(), []
    found = find_notebooks(files, assignment, has_part_files=bool(copies))
    if not found:
        return outcome
    stubs = stubs_of(assignment)
    has_every_file = all(part in choices and not choices[part].is_stub for part in assignment.parts)
    for file in found:
        try:
            saved = read_saved(file, f"{file}, " if len(found) > 1 else "")
        except Refused as error:
            outcome.unread[file] = str(error)
            outcome.notes += [] if has_every_file else [str(error)]
            continue
        outcome.read.append(file)
        notebook = Notebook(saved.cells, stubs)
        if notebook.knows_the_assignment():
            notebooks.append(Sent(file, notebook, saved.bare))
        elif is_notebook(file.name):
            outcome.unread[file] = f"{file} defines none of the assignment's functions or classes."
    unwritten, contested = [], defaultdict(list)
    for part in stubs.graded if notebooks else []:
        choice = choices.get(part)
        in_file = len(stubs.written_in(part, choice.content)) if choice else 0
        work = {sent: each for sent in notebooks if (each := sent.notebook.work(part))}
        if not work:
            unwritten += [part] if not choice or choice.is_stub else []
            continue
        ranks = {sent: _rank(sent, len(work[sent])) for sent in work}
        best = min(work, key=ranks.__getitem__)
        others = [sent for sent in work if work[sent] != work[best]]
        if choice and choice.file != best.file and in_file >= len(work[best]):
            winner, losers = "its file", [sent.file for sent in work if sent.file != choice.file]
        elif level := [sent.file for sent in others if ranks[sent] == ranks[best]]:
            outcome.problems[part] = (
                f"{listing([best.file, *level], MAX_NAMED)} differ, and each could hold your work"
                f" on {part}. Keep only one."
            )
            continue
        else:
            outcome.parts[best].append(part)
            winner, losers = str(best.file), [sent.file for sent in others]
            losers += [choice.file] if choice and in_file and choice.file != best.file else []
        if losers:
            outcome.passed_over[part] = list(map(str, losers))
            contested[winner].append(part)
    _place_unwritten(outcome, notebooks, unwritten, choices)
    outcome.notes += _notes(outcome, contested, choices, len(stubs.graded))
    return outcome


def _rank(sent: Sent, names_written: int) -> tuple[int, int, int, bool]:
    """The least wins: most names, then no backup, then the topmost, then no exported script."""
    file = sent.file
    return -names_written, backups_around(file), len(file.path), not is_notebook(file.name)


def _place_unwritten(
    outcome: Outcome, notebooks: list[Sent], parts: list[str], choices: dict[str, Choice]
) -> None:
    """Take a part that has no work anywhere from the notebook, if the student works there."""
    main = max(outcome.parts, key=lambda sent: len(outcome.parts[sent]), default=None)
    has_files = any(not choice.is_stub for choice in choices.values())
    for part in parts:
        if main and (part not in choices or not has_files):
            outcome.parts[main].append(part)
        elif not has_files and (part not in choices or notebooks[0].notebook.broken):
            outcome.parts[notebooks[0]].append(part)


def _notes(
    outcome: Outcome, contested: dict[str, list[str]], choices: dict[str, Choice], part_count: int
) -> list[str]:
    notes = [
        f"{sent.file} was graded{'' if len(parts) == part_count else f' for {listing(parts)}'}."
        for sent, parts in outcome.parts.items()
    ]
    for winner, parts in contested.items():
        losers = dict.fromkeys(loser for part in parts for loser in outcome.passed_over[part])
        graded = listing(choices[part].file for part in parts) if winner == "its file" else winner
        notes.append(f"Graded: {graded}, and not the work in {listing(losers, MAX_NAMED)}.")
    return notes + [RULE] if contested else notes
