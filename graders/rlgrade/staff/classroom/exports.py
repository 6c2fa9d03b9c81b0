"""Finds the submissions in an export of Gradescope, Canvas or Moodle, or in a plain folder."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from rlgrade.archives import File, disk_file
from rlgrade.errors import CommandError
from rlgrade.filenames import MOODLE, OTHER_ARCHIVES, Upload, canvas_readings, is_zip
from rlgrade.layout import PARTS
from rlgrade.staff.classroom.entries import Entry, Stamp, Student
from rlgrade.staff.classroom.metadata import METADATA, read_metadata
from rlgrade.staff.classroom.tree import Node, children, date_of, read_nodes, renamed
from rlgrade.staff.classroom.uploads import read_uploads

Nodes = dict[str, Node]
FORMATS = ("gradescope", "canvas", "moodle", "plain")
MAX_WRAPPERS = 10  # Folders around the export.


@dataclass(frozen=True)
class Export:
    format: str  # One of FORMATS.
    entries: list[Entry]
    skipped: list[str]  # Names at the top that belong to no submission.
    mistaken_for: str  # The format that its names suggest, if another was asked for.


@contextmanager
def open_export(
    path: Path, format: str | None = None, canvas_names: Mapping[str, str] | None = None
) -> Iterator[Export]:
    """List an export, which is a folder or a zip. Without a `format`, its names tell it.

    `canvas_names` has the students of Canvas's gradebook, by user id.
    """
    with ExitStack() as stack:
        try:
            nodes = _unwrap(children(path if path.is_dir() else disk_file(path), stack), stack)
        except OSError as error:
            raise CommandError(f"Cannot read {error.filename or path}: {error.strerror}") from None
        if any(f"{part}.py" in nodes for part in PARTS):
            raise CommandError(
                f"{path} has a submission's files at its top. Give the folder that holds the"
                " whole class, or use `rlgrade grade` for one submission."
            )
        detected = _detect(nodes)
        format = format or detected
        readers: dict[str, Callable[[Nodes], Iterator[Entry]]] = {
            "gradescope": _gradescope,
            "canvas": partial(_canvas, names=canvas_names or {}),
            "moodle": _moodle,
            "plain": _plain,
        }
        source = str(path.resolve())
        entries = [replace(each, format=format, source=source) for each in readers[format](nodes)]
        if not entries:
            raise CommandError(f"{path} holds no submissions in the {format} format.")
        mistaken_for = detected if detected != format else ""
        yield Export(format, _with_file_names(entries), list(nodes), mistaken_for)


def _unwrap(nodes: Nodes, stack: ExitStack) -> Nodes:
    """Step into a lone folder or zip if it holds a class, and not one student's work."""
    inner = nodes
    for _ in range(MAX_WRAPPERS):
        boxes = _boxes(inner)
        if _detect(inner) != "plain" or len(boxes) > 1:
            return inner
        if not boxes or (isinstance(boxes[0], File) and not boxes[0].disk):
            break
        try:
            inner = children(boxes[0], stack)
        except CommandError:  # The only student's zip is damaged.
            break
        if any(name.endswith(".py") and _detect({name: inner[name]}) == "plain" for name in inner):
            break
    return nodes


def _boxes(nodes: Nodes) -> list[Node]:
    return [node for name, node in nodes.items() if not isinstance(node, File) or is_zip(name)]


def _detect(nodes: Nodes) -> str:
    if METADATA in nodes:
        return "gradescope"
    if any(map(MOODLE.fullmatch, nodes)):
        return "moodle"
    # A plain file's name may look like Canvas's by chance, so they must outnumber the rest.
    others = {name: node for name, node in nodes.items() if not _is_upload(name, node)}
    return "canvas" if len(nodes) - len(others) > len(_boxes(others)) else "plain"


# Each reader removes from `nodes` what it uses.


def _gradescope(nodes: Nodes) -> Iterator[Entry]:
    file = nodes.pop(METADATA, None)
    if not isinstance(file, File):
        raise CommandError(f"A Gradescope export has a {METADATA}, and this one has none.")
    submitters = read_metadata(file)
    for folder in sorted(submitters.keys() | {n for n in nodes if n.startswith("submission_")}):
        read = partial(read_nodes, [nodes.pop(folder)]) if folder in nodes else _absent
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


def _canvas(nodes: Nodes, names: Mapping[str, str]) -> Iterator[Entry]:
    file_names = [name for name, node in nodes.items() if _is_upload(name, node)]
    uploads: dict[str, list[tuple[Upload, Node]]] = defaultdict(list)
    doubtful: dict[str, Entry] = {}
    for file_name, ways in read_uploads(file_names, names).items():
        node, first = nodes.pop(file_name), ways[0]
        if len(ways) == 1:
            uploads[first.user or first.name].append((first, renamed(node, first.file)))
        else:
            name = f"{first.name}_{first.user}"
            doubtful.setdefault(
                name, Entry(name, (Student(name),), partial(_refuse, file_name, ways))
            )
    for key, own in uploads.items():
        first = own[0][0]
        if other := next((upload for upload, _ in own if upload.name != first.name), None):
            raise CommandError(
                f"As a Canvas export, {first.name} and {other.name} would both be"
                f" user {key}. If each file is one student's, add --format plain."
            )
        late = "late" if any(upload.is_late for upload, _ in own) else ""
        attachments = [int(upload.attachment) for upload, _ in own if upload.attachment]
        stamp = Stamp("site", [min(attachments)]) if attachments else Stamp()
        read = partial(read_nodes, [node for _, node in own])
        yield Entry(key, (Student(first.name or key, first.user, late=late),), read, stamp)
    yield from doubtful.values()


def _refuse(file_name: str, ways: list[Upload]) -> NoReturn:
    users = " or ".join(way.user for way in ways)
    raise CommandError(
        f"{file_name} could be the file of user {users}. Add --gradebook FILE, or rename the file"
        " so that the user's id and the attachment's are its only numbers between underscores."
    )


def _moodle(nodes: Nodes) -> Iterator[Entry]:
    files = defaultdict(list)
    for name in list(nodes):
        if match := MOODLE.fullmatch(name):
            student = Student(match["name"], match["id"] or "")
            files[student].append(renamed(nodes.pop(name), match["file"]))
    for student, own in files.items():
        read = partial(read_nodes, own)
        yield Entry(student.id or student.name, (student,), read, date_of(own), unmatched=True)


def _plain(nodes: Nodes) -> Iterator[Entry]:
    stems = {
        name: Path(name).stem if isinstance(node, File) else name
        for name, node in nodes.items()
        if not isinstance(node, File) or name.lower().endswith((".zip", ".ipynb", *OTHER_ARCHIVES))
    }
    counts = Counter(stems.values())
    for name, stem in stems.items():
        is_alone = counts[stem] == 1
        key = stem if is_alone else name
        flags = () if is_alone else (f"{stem} has several submissions",)
        own = [nodes.pop(name)]
        yield Entry(key, (Student(key, key),), partial(read_nodes, own), date_of(own), flags)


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
