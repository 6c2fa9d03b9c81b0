"""A submission, as the grader holds it, and how it is found among what a student sent."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from rlgrade.common.errors import CommandError
from rlgrade.common.text import listing
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.archives import File, Refused, disk_file, list_folder, list_zip
from rlgrade.submission.copies import MAX_NAMED, backups_around, copies_of, is_edited, likely_work
from rlgrade.submission.filenames import (
    MAX_NAME,
    OTHER_ARCHIVES,
    is_notebook,
    is_zip,
    module_of,
    without_prefix,
)
from rlgrade.submission.helpers import helpers_among
from rlgrade.submission.notebooks import Cut
from rlgrade.submission.packed import is_leftover, parts_in_zip, started_parts
from rlgrade.submission.sources import Sources, choose_sources, source_notes

MAX_ZIPS = 5


@dataclass(frozen=True)
class Submission:
    """The files that a worker gets, under the names by which they import each other."""

    files: dict[str, bytes]  # Such as "sums.py" or "helpers/maths.py". Never a given module.
    problems: dict[str, str] = field(default_factory=dict)  # Why a part's file is not there.
    notes: list[str] = field(default_factory=list)  # For the top of the report.
    folder: Path | None = None  # Where the parts lie, if they came from a folder.
    # For a part, files that were not graded but may hold the work that was meant.
    passed_over: dict[str, list[str]] = field(default_factory=dict)
    undefined: dict[str, str] = field(default_factory=dict)  # Why no cell may define a name.
    # What was read, by its path in a zip to hand in. A notebook stands for the files cut from it.
    sent: dict[str, bytes] = field(default_factory=dict)


def read_submission(path: Path, assignment: Assignment) -> Submission:
    """Read a folder, a zip, a notebook or a file. A student's fault ends up in `problems`."""
    try:
        listed = list_folder(path, assignment.parts) if path.is_dir() else [disk_file(path)]
        return assemble(listed, assignment)
    except Refused as error:
        return refusal(str(error), assignment)
    except OSError as error:
        raise CommandError(f"Cannot read {error.filename or path}: {error.strerror}") from None


def refusal(cause: str, assignment: Assignment) -> Submission:
    """Return a submission of which nothing can be graded."""
    return Submission({}, dict.fromkeys(assignment.parts, cause), [cause])


def assemble(listed: Iterable[File], assignment: Assignment) -> Submission:
    """Pick the parts and their helpers from all that was sent."""
    with ExitStack() as stack:
        files, refused = _open_zips(listed, stack, assignment)
        sources = choose_sources(files, assignment)
        if sources.is_empty:
            causes = [*refused.values(), *sources.unreadable, _why_no_parts(files)]
            return refusal(causes[0], assignment)
        notes = [*refused.values(), *source_notes(sources, assignment)]
        chosen = list(sources.chosen.values())
        if not chosen:
            return Submission({}, sources.problems, notes)

        home = Counter(file.folder for file in chosen).most_common(1)[0][0]
        for part, choice in sources.files.items():
            if choice.file.folder != home or without_prefix(choice.file.name) != f"{part}.py":
                notes.append(f"{choice.file} was read as {part}.py.")
        notes += _edited_given_notes([file for file in files if file.folder == home], assignment)

        prefixed = any(without_prefix(file.name) != file.name for file in chosen)
        others = [file for file in files if file not in chosen]
        helpers, helper_notes = helpers_among(others, assignment, home, prefixed)
        contents = {f"{part}.py": each.content for part, each in sources.files.items()} | helpers
        bare_notebooks = {
            "_".join([*file.folder[len(home) :], without_prefix(file.name)]): bare
            for file, bare in sources.bare_notebooks.items()
        }
        disk = next(file.disk for file in chosen if file.folder == home)
        submission = Submission(
            files=contents,
            problems=sources.problems,
            notes=notes + helper_notes,
            folder=disk and disk.parent,
            passed_over=_passed_over(sources, contents, [*others, *refused], assignment),
            sent=contents | bare_notebooks,
        )
    for sent, parts in sources.parts_by_notebook.items():
        submission = with_cells(submission, sent.notebook.cut(parts))
    return submission


def with_cells(submission: Submission, cut: Cut) -> Submission:
    """Add what was cut from a notebook."""
    return replace(
        submission,
        files=submission.files | cut.files,
        notes=list(dict.fromkeys(submission.notes + cut.notes)),
        undefined=submission.undefined | cut.undefined,
    )


def _passed_over(
    sources: Sources, contents: dict[str, bytes], others: list[File], assignment: Assignment
) -> dict[str, list[str]]:
    modules = [*assignment.parts, *assignment.manifest.given_modules]
    unused = [
        file for file in others if not (module_of(file.name, modules) or file in sources.read)
    ]
    found = {part: list(map(str, sources.rivals.get(part, []))) for part in sources.chosen}
    for part, choice in sources.files.items():
        found[part] += choice.other_versions + likely_work(part, choice.is_stub, contents, unused)
    return found


def _edited_given_notes(files: list[File], assignment: Assignment) -> list[str]:
    return [
        f"Your {module}.py differs from the course's. The course's own was used."
        for module, copies in copies_of(files, list(assignment.manifest.given_modules)).items()
        if any(is_edited(file, assignment.given_files[f"{module}.py"]) for file in copies)
    ]


def _open_zips(
    listed: Iterable[File], stack: ExitStack, assignment: Assignment
) -> tuple[list[File], dict[File, str]]:
    """Look into zips, and zips in zips, while a part is still missing. Say which were refused."""
    parts, refusals = assignment.parts, {}
    files = _without_leftovers(_in_order(listed), assignment)
    for _ in range(MAX_ZIPS):
        zips = [file for file in files if is_zip(file.name)]
        # Zips that lie side by side are rivals, so none of them may win by coming first.
        level = [file for file in files if zips and len(file.path) <= len(zips[0].path)]
        if not zips or len(copies_of(level, parts)) == len(parts):
            break
        files.remove(zips[0])
        try:
            inside = _without_leftovers(list_zip(zips[0], stack, parts), assignment)
            files = _in_order(files + inside)
        except Refused as error:
            refusals[zips[0]] = str(error)
    return files, refusals


def _without_leftovers(files: list[File], assignment: Assignment) -> list[File]:
    """Drop each zip that `pack` has left among the work that it was made from."""
    packed = {file: parts for file in files if (parts := parts_in_zip(file))}
    if not packed:
        return files
    loose = [file for file in files if not is_zip(file.name) and not backups_around(file)]
    work = assemble(loose, assignment)
    started = started_parts(work.files, assignment)
    leftovers = {file for file in packed if is_leftover(packed[file], started, set(work.problems))}
    return [file for file in files if file not in leftovers]


def _in_order(files: Iterable[File]) -> list[File]:
    usable = (file for file in files if len(file.name) <= MAX_NAME)
    return sorted(usable, key=lambda file: (len(file.path), file.path))


def _why_no_parts(files: list[File]) -> str:
    for file in files:
        if file.name.lower().endswith(OTHER_ARCHIVES):
            return f"{file} is a kind of archive that cannot be opened here. Hand in a .zip."
    for file in files:
        if is_notebook(file.name):
            return f"{file} defines none of the assignment's functions or classes."
    if not files:
        return "The submission holds no files."
    return (
        f"The submission holds none of the handout's .py files, only {listing(files, MAX_NAMED)}."
    )
