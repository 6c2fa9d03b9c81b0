"""Choosing, for each part, the file or the notebook that it is graded from."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from rlgrade.common.text import listing
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.archives import File, Refused
from rlgrade.submission.copies import MAX_NAMED, Choice, backups_around, choose_copy, copies_of
from rlgrade.submission.filenames import is_notebook, may_be_sole_part, without_prefix
from rlgrade.submission.notebook_files import (
    Saved,
    find_notebooks,
    notebooks_run_by,
    read_saved,
    with_run_notebooks,
)
from rlgrade.submission.notebooks import Notebook
from rlgrade.submission.stubs import stubs_of

RULE = "A part is graded from where most of its names are written, and from its file on a tie."


class Sent(NamedTuple):
    """A notebook that was handed in."""

    file: File
    notebook: Notebook


@dataclass
class Sources:
    """Where the parts are. Each is in one of the first three."""

    files: dict[str, Choice] = field(default_factory=dict)
    notebooks: dict[str, Sent] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    rivals: dict[str, list[File]] = field(default_factory=dict)  # They hold other work on a part.
    read: dict[File, Saved] = field(default_factory=dict)  # All that was read as a notebook.
    unreadable: list[str] = field(default_factory=list)  # Why other notebooks were not.
    is_empty: bool = False  # Nothing that was sent could be any part.

    @property
    def chosen(self) -> dict[str, File]:
        sources: dict[str, Choice | Sent] = {**self.files, **self.notebooks}
        return {part: source.file for part, source in sources.items()}

    @property
    def parts_by_notebook(self) -> dict[Sent, list[str]]:
        parts = defaultdict(list)
        for part, sent in self.notebooks.items():
            parts[sent].append(part)
        return parts

    @property
    def bare_notebooks(self) -> dict[File, bytes]:
        """Those that are graded and those that they run, without their outputs."""
        graded = [sent.file for sent in self.notebooks.values()]
        run = {name for file in graded for name in notebooks_run_by(self.read[file].cells)}
        return {
            file: saved.bare
            for file, saved in self.read.items()
            if file in graded or without_prefix(file.name) in run
        }

    def set(self, part: str, source: Choice | Sent | Refused) -> None:
        for each in (self.files, self.notebooks, self.problems):
            each.pop(part, None)
        if isinstance(source, Choice):
            self.files[part] = source
        elif isinstance(source, Sent):
            self.notebooks[part] = source
        else:
            self.problems[part] = str(source)


def choose_sources(files: list[File], assignment: Assignment) -> Sources:
    sources = Sources()
    copies = copies_of(files, assignment.parts) or _lone_file(files, assignment)
    for part in assignment.parts:
        try:
            if part not in copies:
                raise Refused(_why_missing(part, files))
            stubs = assignment.outline.versions_of_stub(part)
            sources.set(part, choose_copy(part, stubs, copies[part]))
        except Refused as error:
            sources.set(part, error)
    found = find_notebooks(files, assignment, has_part_files=bool(copies))
    if notebooks := _read_notebooks(found, sources, assignment):
        unwritten = [part for part in assignment.parts if not _weigh(part, notebooks, sources)]
        _place_unwritten(unwritten, notebooks, sources)
    sources.is_empty = not (copies or notebooks)
    return sources


def source_notes(sources: Sources, assignment: Assignment) -> list[str]:
    """Say which notebooks were graded, and what lost to what."""
    notes = [note for choice in sources.files.values() for note in choice.notes]
    if sources.problems or sources.notebooks or any(c.is_stub for c in sources.files.values()):
        notes += sources.unreadable
    for sent, parts in sources.parts_by_notebook.items():
        written = [part for part in parts if sent.notebook.work(part)] or parts
        which = "" if len(parts) == len(assignment.parts) else f" for {listing(written)}"
        notes.append(f"{sent.file} was graded{which}.")
    winners = defaultdict(list)
    for part, losers in sources.rivals.items():
        winners[listing(losers, MAX_NAMED)].append(sources.chosen[part])
    for passed_over, graded in winners.items():
        notes.append(
            f"Graded: {listing(dict.fromkeys(graded))}, and not the work in {passed_over}."
        )
    return [*notes, RULE] if winners else notes


def _lone_file(files: list[File], assignment: Assignment) -> dict[str, list[File]]:
    """Where there is one part and one file of code, that is the part, whatever its name."""
    code = [file for file in files if may_be_sole_part(file.name, assignment)]
    return {assignment.parts[0]: code} if len(code) == 1 else {}


def _why_missing(part: str, files: list[File]) -> str:
    for file in files:
        name = file.name.lower()
        if name.endswith(".py") and part.lower() in name and not name.startswith("test"):
            return f"{part}.py is missing. If {file} is meant, rename it."
    return f"{part}.py is missing."


def _read_notebooks(files: list[File], sources: Sources, assignment: Assignment) -> list[Sent]:
    """Return those that have to do with the assignment."""
    for file in files:
        try:
            sources.read[file] = read_saved(file, label_start=f"{file}, " if len(files) > 1 else "")
        except Refused as error:
            sources.unreadable.append(str(error))
    by_name = {without_prefix(file.name): saved.cells for file, saved in sources.read.items()}
    notebooks = [
        Sent(file, Notebook(with_run_notebooks(saved.cells, by_name), stubs_of(assignment)))
        for file, saved in sources.read.items()
    ]
    return [sent for sent in notebooks if sent.notebook.knows_the_assignment()]


def _weigh(part: str, notebooks: list[Sent], sources: Sources) -> bool:
    """Give a part to the notebook that has more of it than its file. Say if any has work on it."""
    work = {sent: names for sent in notebooks if (names := sent.notebook.work(part))}
    if not work:
        return False

    def rank(sent: Sent) -> tuple[int, int, int, bool]:
        file = sent.file
        return -len(work[sent]), backups_around(file), len(file.path), not is_notebook(file.name)

    best, choice = min(work, key=rank), sources.files.get(part)
    # An export that bears the part's name is better read as a notebook.
    if choice and choice.file != best.file:
        in_file = len(best.notebook.stubs.written_in(part, choice.content))
    else:
        in_file = 0
    others = [sent for sent in work if work[sent] != work[best]]
    if in_file >= len(work[best]):
        losers = [sent.file for sent in work]
    elif level := [sent.file for sent in others if rank(sent) == rank(best)]:
        tied = listing([best.file, *level], MAX_NAMED)
        why = f"{tied} differ, and each could hold your work on {part}. Keep only one."
        sources.set(part, Refused(why))
        return True
    else:
        sources.set(part, best)
        losers = [sent.file for sent in others] + ([choice.file] if choice and in_file else [])
    if losers:
        sources.rivals[part] = losers
    return True


def _place_unwritten(parts: list[str], notebooks: list[Sent], sources: Sources) -> None:
    """Have the student's notebook, rather than a stub or nothing, say why a part has no work."""
    has_work_in_files = any(not choice.is_stub for choice in sources.files.values())
    in_use = [*sources.notebooks.values(), *(sent for sent in notebooks if sent.notebook.broken)]
    for part in parts:
        if part in sources.files:
            if in_use and not has_work_in_files:
                sources.set(part, in_use[0])
        elif not has_work_in_files or sources.notebooks:
            sources.set(part, [*in_use, *notebooks][0])
