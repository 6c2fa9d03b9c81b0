"""A submission, as the grader holds it, and how it is found among what a student sent."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from rlgrade.common.errors import CommandError
from rlgrade.common.text import listing
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.archives import File, Refused, disk_file, list_folder, list_zip
from rlgrade.submission.copies import MAX_NAMED, Choice, choose_copy, is_edited, likely_work
from rlgrade.submission.filenames import MAX_NAME, OTHER_ARCHIVES, is_zip, module_of, without_prefix
from rlgrade.submission.helpers import find_helpers, read_helpers
from rlgrade.submission.notebooks import Cut
from rlgrade.submission.rivals import weigh_notebooks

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
    parts, given = assignment.parts, list(assignment.manifest.given_modules)
    with ExitStack() as stack:
        files, refused = _open_zips(listed, stack, parts)
        copies = _copies(files, parts) or _lone_file(files, assignment)
        choices, problems = _choose_files(copies, files, assignment)
        notebooks = weigh_notebooks(files, copies, choices, assignment)
        taken = {part: sent.file for sent, own in notebooks.parts.items() for part in own}
        if not (copies or taken or notebooks.problems):
            causes = [*refused.values(), *notebooks.unread.values(), _why_no_parts(files)]
            return refusal(causes[0], assignment)

        choices = {
            part: choice
            for part, choice in choices.items()
            if part not in taken and part not in notebooks.problems
        }
        problems = {part: problems[part] for part in problems if part not in taken}
        problems |= notebooks.problems
        notes = [*refused.values(), *(note for each in choices.values() for note in each.notes)]
        notes += notebooks.notes
        chosen = {part: choice.file for part, choice in choices.items()} | taken
        if not chosen:
            return Submission({}, problems, notes)

        home = Counter(file.folder for file in chosen.values()).most_common(1)[0][0]
        for part, choice in choices.items():
            if choice.file.folder != home or without_prefix(choice.file.name) != f"{part}.py":
                notes.append(f"{choice.file} was read as {part}.py.")
        notes += _edited_given_notes([file for file in files if file.folder == home], assignment)

        prefixed = any(without_prefix(file.name) != file.name for file in chosen.values())
        others = [file for file in files if file not in chosen.values()]
        helpers, helper_notes = read_helpers(
            find_helpers(others, home, prefixed, parts + given), assignment.outline.libraries
        )
        contents = {f"{part}.py": choice.content for part, choice in choices.items()} | helpers
        unused = [file for file in [*others, *refused] if not module_of(file.name, parts + given)]
        unused = [file for file in unused if file not in notebooks.read]
        passed_over = {
            part: choice.other_versions + likely_work(part, choice.is_stub, contents, unused)
            for part, choice in choices.items()
        }
        for part, losers in notebooks.passed_over.items():
            passed_over[part] = passed_over.get(part, []) + losers
        disk = next(file.disk for file in chosen.values() if file.folder == home)
        submission = Submission(
            contents,
            problems,
            notes + helper_notes,
            disk and disk.parent,
            passed_over,
            {},
            contents,
        )
        for sent, own in notebooks.parts.items():
            submission = with_cells(submission, sent.notebook.cut(own))
            name = "_".join([*sent.file.folder[len(home) :], without_prefix(sent.file.name)])
            submission = replace(submission, sent=submission.sent | {name: sent.bare})
        return submission


def with_cells(submission: Submission, cut: Cut) -> Submission:
    """Add what was cut from a notebook."""
    return replace(
        submission,
        files=submission.files | cut.files,
        notes=submission.notes + cut.notes,
        undefined=submission.undefined | cut.undefined,
    )


def _choose_files(
    copies: dict[str, list[File]], files: list[File], assignment: Assignment
) -> tuple[dict[str, Choice], dict[str, str]]:
    """Return the file of each part that has one, and for the others the reason that they do not."""
    choices, problems = {}, {}
    for part in assignment.parts:
        try:
            if part not in copies:
                raise Refused(_why_missing(part, files))
            choices[part] = choose_copy(part, assignment.outline.stubs[part], copies[part])
        except Refused as error:
            problems[part] = str(error)
    return choices, problems


def may_be_sole_part(file_name: str, assignment: Assignment) -> bool:
    """Tell whether the assignment has one part, and a file of this name could hold it."""
    return (
        len(assignment.parts) == 1
        and file_name.lower().endswith(".py")
        and not file_name.startswith("test_")
        and not module_of(file_name, assignment.manifest.given_modules)
    )


def _lone_file(files: list[File], assignment: Assignment) -> dict[str, list[File]]:
    """Where there is one part and one file of code, that is the part, whatever its name."""
    code = [file for file in files if may_be_sole_part(file.name, assignment)]
    return {assignment.parts[0]: code} if len(code) == 1 else {}


def _edited_given_notes(files: list[File], assignment: Assignment) -> list[str]:
    return [
        f"Your {module}.py differs from the course's. The course's own was used."
        for module, copies in _copies(files, list(assignment.manifest.given_modules)).items()
        if any(is_edited(file, assignment.given_files[f"{module}.py"]) for file in copies)
    ]


def _open_zips(
    listed: Iterable[File], stack: ExitStack, parts: list[str]
) -> tuple[list[File], dict[File, str]]:
    """Look into zips, and zips in zips, while a part is still missing. Say which were refused."""
    files, refusals = _in_order(listed), {}
    for _ in range(MAX_ZIPS):
        zips = [file for file in files if is_zip(file.name)]
        # Zips that lie side by side are rivals, so none of them may win by coming first.
        level = [file for file in files if zips and len(file.path) <= len(zips[0].path)]
        if not zips or len(_copies(level, parts)) == len(parts):
            break
        files.remove(zips[0])
        try:
            files = _in_order(files + list_zip(zips[0], stack, parts))
        except Refused as error:
            refusals[zips[0]] = str(error)
    return files, refusals


def _in_order(files: Iterable[File]) -> list[File]:
    usable = (file for file in files if len(file.name) <= MAX_NAME)
    return sorted(usable, key=lambda file: (len(file.path), file.path))


def _copies(files: list[File], modules: list[str]) -> dict[str, list[File]]:
    copies = defaultdict(list)
    for file in files:
        if module := module_of(file.name, modules):
            copies[module].append(file)
    return dict(copies)


def _why_no_parts(files: list[File]) -> str:
    for file in files:
        if file.name.lower().endswith(OTHER_ARCHIVES):
            return f"{file} is a kind of archive that cannot be opened here. Hand in a .zip."
    if not files:
        return "The submission holds no files."
    return (
        f"The submission holds none of the handout's .py files, only {listing(files, MAX_NAMED)}."
    )


def _why_missing(part: str, files: list[File]) -> str:
    for file in files:
        name = file.name.lower()
        if name.endswith(".py") and part.lower() in name and not name.startswith("test"):
            return f"{part}.py is missing. If {file} is meant, rename it."
    return f"{part}.py is missing."
