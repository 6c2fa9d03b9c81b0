"""Finds the submissions in an export of Gradescope, Canvas or Moodle, or in a plain folder."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from rlgrade.classroom.entries import Entry, Stamp, Student
from rlgrade.classroom.exports.levels import candidates, find_level, owners_in, stem_of
from rlgrade.classroom.exports.metadata import METADATA, read_metadata
from rlgrade.classroom.exports.tree import Node, Nodes, Reader, children, date_of, renamed
from rlgrade.classroom.exports.uploads import read_uploads, strays
from rlgrade.classroom.record import Record
from rlgrade.common.errors import CommandError
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.archives import File, disk_file
from rlgrade.submission.filenames import (
    MOODLE,
    OTHER_ARCHIVES,
    Upload,
    canvas_readings,
    may_be_sole_part,
)

FORMATS = ("gradescope", "canvas", "moodle", "plain")


@dataclass(frozen=True)
class Export:
    format: str  # One of FORMATS.
    entries: list[Entry]
    skipped: list[str]  # Names at the top that belong to no submission.
    mistaken_for: str  # The format that its names suggest, if another was asked for.
    wrappers: list[str]  # The folders around the submissions.


@contextmanager
def open_export(
    path: Path, assignment: Assignment, format: str | None = None, record: Record | None = None
) -> Iterator[Export]:
    """List an export, which is a folder or a zip. Without a `format`, its names tell it.

    What the `record` knows of the class settles names that could be read in two ways.
    """
    record = record or Record()
    plain = [entry for entry in record.entries if entry.format == "plain"]
    students = {student.name for entry in plain for student in entry.students if student.id}

    def is_site(nodes: Nodes) -> bool:
        return _detect(nodes, assignment) != "plain"

    with ExitStack() as stack:
        try:
            top = children(path if path.is_dir() else disk_file(path), stack)
            nodes, wrappers, doubt = find_level(
                top, assignment, is_site, students, record.wrappers, stack
            )
        except OSError as error:
            raise CommandError(f"Cannot read {error.filename or path}: {error.strerror}") from None
        if own := [part for part in assignment.parts if f"{part}.py" in nodes]:
            raise CommandError(
                f"{path} has a submission's files at its top, such as {own[0]}.py. Give the folder"
                " that holds the whole class, or use `rlgrade grade` for one submission."
            )
        detected = _detect(nodes, assignment)
        if detected == "canvas" and _continues_plain_class(nodes, assignment, record):
            detected = "plain"
        format = format or detected
        readers: dict[str, Callable[[Nodes, Assignment], Iterator[Entry]]] = {
            "gradescope": _gradescope,
            "canvas": partial(_canvas, record=record),
            "moodle": _moodle,
            "plain": partial(_plain, doubt=doubt, stack=stack),
        }
        source = str(path.resolve())
        found = readers[format](nodes, assignment)
        entries = [replace(entry, format=format, source=source) for entry in found]
        if not entries:
            raise CommandError(f"{path} holds no submissions in the {format} format.")
        mistaken_for = detected if detected != format else ""
        yield Export(format, _with_file_names(entries), list(nodes), mistaken_for, wrappers)


def _continues_plain_class(nodes: Nodes, assignment: Assignment, record: Record) -> bool:
    """In a plain class, a whole submission such as cy_2026_10_hw.zip is not from Canvas."""
    uploads = {name for name, node in nodes.items() if _is_upload(name, node)}
    is_plain = {entry.format for entry in record.entries} == {"plain"}
    return is_plain and uploads.issubset(candidates(nodes, assignment))


def _detect(nodes: Nodes, assignment: Assignment) -> str:
    if METADATA in nodes:
        return "gradescope"
    if any(map(MOODLE.fullmatch, nodes)):
        return "moodle"
    # A plain file's name may look like Canvas's by chance, so they must outnumber the rest.
    others = {name: node for name, node in nodes.items() if not _is_upload(name, node)}
    uploads = len(nodes) - len(others)
    return "canvas" if uploads > len(candidates(others, assignment)) else "plain"


# Each reader removes from `nodes` what it uses.


def _gradescope(nodes: Nodes, assignment: Assignment) -> Iterator[Entry]:
    file = nodes.pop(METADATA, None)
    if not isinstance(file, File):
        raise CommandError(f"A Gradescope export has a {METADATA}, and this one has none.")
    submitters = read_metadata(file)
    for folder in sorted(submitters.keys() | {n for n in nodes if n.startswith("submission_")}):
        read = Reader([nodes.pop(folder)], assignment) if folder in nodes else _absent
        stamp = gradescope_stamp(folder)
        if students := submitters.get(folder):
            yield Entry(folder, students, read, stamp)
        else:
            yield Entry(folder, (Student(folder),), read, stamp, (f"{METADATA} names no student",))


def gradescope_stamp(folder: str) -> Stamp:
    number = re.fullmatch(r"submission_([0-9]{1,15})", folder)
    return Stamp("site", [int(number[1])]) if number else Stamp()


def _absent() -> NoReturn:
    raise CommandError(f"{METADATA} lists this submission, but the export lacks its folder.")


def _is_upload(name: str, node: Node) -> bool:
    return isinstance(node, File) and bool(canvas_readings(name))


def _canvas(nodes: Nodes, assignment: Assignment, record: Record) -> Iterator[Entry]:
    file_names = [name for name, node in nodes.items() if _is_upload(name, node)]
    owners = {
        (student.name, student.id)
        for entry in record.entries
        if entry.format == "canvas" and entry.source  # The first release guessed its ids.
        for student in entry.students
    }
    readings = read_uploads(file_names, record.gradebook.names, owners)
    unlikely = strays(readings, record.gradebook.names)
    uploads: dict[str, list[tuple[Upload, Node]]] = defaultdict(list)
    doubtful: dict[str, Entry] = {}
    for file_name, ways in readings.items():
        node, first = nodes.pop(file_name), ways[0]
        if len(ways) == 1 and file_name not in unlikely:
            uploads[first.user or first.name].append((first, renamed(node, first.file)))
        else:
            name = f"{first.name}_{first.user}"
            entry = Entry(name, (), Reader([node], assignment))
            doubtful.setdefault(name, entry.refused(name, _doubt(file_name, ways), _aliases(ways)))
    for key, own in uploads.items():
        first = own[0][0]
        if other := next((upload for upload, _ in own if upload.name != first.name), None):
            raise CommandError(
                f"As a Canvas export, {first.name} and {other.name} would both be"
                f" user {key}. If each file is one student's, add --format plain."
            )
        late = "late" if any(upload.is_late for upload, _ in own) else ""
        attachments = {upload.attachment: upload.file for upload, _ in own if upload.attachment}
        stamp = Stamp("site", [min(map(int, attachments))]) if attachments else Stamp()
        read = Reader([node for _, node in own], assignment)
        student = Student(first.name or key, first.user, late=late)
        aliases = _aliases([upload for upload, _ in own])
        yield Entry(key, (student,), read, stamp, aliases=aliases, attachments=attachments)
    yield from doubtful.values()


def _aliases(uploads: list[Upload]) -> tuple[str, ...]:
    """The two ids stay in a file's name when it is renamed."""
    return tuple(f"{upload.user}/{upload.attachment}" for upload in uploads)


def _doubt(file_name: str, ways: list[Upload]) -> str:
    if len(ways) == 1:
        return (
            f"{file_name} may not be from Canvas, since the other attachment ids are much longer."
            " Take it out of the export, or add --gradebook FILE."
        )
    users = " or ".join(way.user for way in ways)
    return (
        f"{file_name} could be the file of user {users}. Add --gradebook FILE, or rename the file"
        " so that the user's id and the attachment's are its only numbers between underscores."
    )


def _moodle(nodes: Nodes, assignment: Assignment) -> Iterator[Entry]:
    files = defaultdict(list)
    for name in list(nodes):
        if match := MOODLE.fullmatch(name):
            student = Student(match["name"], match["id"] or "")
            files[student].append(renamed(nodes.pop(name), match["file"]))
    for student, own in files.items():
        read = Reader(own, assignment)
        key = student.id or student.name
        aliases = (key, student.folder_name)
        stamp = date_of(own, assignment.parts)
        yield Entry(key, (student,), read, stamp, aliases=aliases, folder=student, unmatched=True)


def _plain(
    nodes: Nodes, assignment: Assignment, doubt: list[str], stack: ExitStack
) -> Iterator[Entry]:
    gradable = set(candidates(nodes, assignment))
    stems = {
        name: stem_of(name, node)
        for name, node in nodes.items()
        # A .rar cannot be graded, but its student must have a row that says so.
        if name in gradable or name.lower().endswith(OTHER_ARCHIVES)
    }
    counts = Counter(stems.values())
    for name, stem in stems.items():
        is_alone = counts[stem] == 1
        key = stem if is_alone else name
        flags = () if is_alone else (f"{stem} has several submissions",)
        node = nodes.pop(name)
        if may_be_sole_part(name, assignment):  # It bears its student's name, and not its own.
            node = renamed(node, f"{assignment.parts[0]}.py")
        read, stamp = Reader([node], assignment), date_of([node], assignment.parts)
        entry = Entry(key, (Student(key, key),), read, stamp, flags, aliases=(key,))
        if name in doubt[:1]:
            path = "/".join(doubt)
            why = (
                f"{path} does not tell who the student is. Give an export that has a folder with"
                " the student's name at its top, and the files straight in that."
            )
            yield entry.refused(path, why, tuple(Path(each).stem for each in doubt))
        elif len(owners := _owners_within(node, assignment, stack)) > 1:
            why = (
                f"{name} may hold several students: {', '.join(owners)}. If so, move their folders"
                " to the top of the export. If not, keep only the one to grade."
            )
            yield entry.refused(f"{name}/", why, (key, *owners))
        else:
            yield entry


def _owners_within(node: Node, assignment: Assignment, stack: ExitStack) -> list[str]:
    try:
        return [] if isinstance(node, File) else owners_in(children(node, stack), assignment)
    except OSError:  # Reading the submission will say why.
        return []


def _with_file_names(entries: list[Entry]) -> list[Entry]:
    """Make each id a file name of its own, also on a disk that ignores case."""
    names = [re.sub(r"[^\w ,.@()-]", "_", entry.id)[:50] for entry in entries]
    counts = Counter(name.casefold() for name in names)
    safe = []
    for entry, name in zip(entries, names, strict=True):
        if not name or name != entry.id or counts[name.casefold()] > 1:
            name += "-" + hashlib.sha256(ascii((entry.id, entry.label)).encode()).hexdigest()[:8]
        safe.append(replace(entry, id=name))
    return safe
