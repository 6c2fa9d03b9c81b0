"""class.json: the class's students, assignment and settings, and which files are rlgrade's."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import filelock

from rlgrade.classroom.adjustments.adjustment import Adjustment
from rlgrade.classroom.entries import Entry, Stamp, Student
from rlgrade.classroom.history import Move
from rlgrade.classroom.sites.canvas import Gradebook
from rlgrade.classroom.store import check_format
from rlgrade.common import outputs
from rlgrade.common.errors import CommandError

FORMAT = 1
NAME = "class.json"
LOCK = ".rlgrade.lock"
LOCK_SECONDS = 1  # The processes of a run that was just killed may take a moment to end.


@dataclass(frozen=True)
class Homework:
    """What tells a class's assignment from another. A field is empty where it is not known."""

    title: str = ""
    names: list[str] = field(default_factory=list)  # Those that the class is graded on.
    folder: str = ""  # Only ever shown. No code is run because a class.json points to it.


@dataclass
class Record:
    assignment: Homework | None = None  # Older records do not name it.
    entries: list[Entry] = field(default_factory=list)
    absent: list[Student] = field(default_factory=list)  # Those who handed nothing in.
    dropped: list[Student] = field(default_factory=list)  # So that a --drop may be repeated.
    settings: dict[str, Any] = field(default_factory=dict)  # Never the secret seed.
    uses_defaults: bool = False  # Whether the class is known to have had no settings file.
    needs_config: bool = False  # Whether the settings had a secret seed, or may have had.
    needs_worksheet: bool = False
    wrappers: list[str] = field(default_factory=list)  # Folders that exports had around the class.
    gradebook: Gradebook = field(default_factory=Gradebook)
    given: dict[str, list[float]] = field(default_factory=dict)  # Each student's scores so far.
    adjustments: list[Adjustment] = field(default_factory=list)
    # For each student, how their adjustments have moved their score.
    adjustment_moves: dict[str, list[Move]] = field(default_factory=dict)
    written: dict[str, list[str]] = field(default_factory=dict)  # Each output's own digests.

    @property
    def students(self) -> list[Student]:
        """Everyone who is known to be in the class."""
        entries = (entry for entry in self.entries if not entry.is_refused)
        return [*(student for entry in entries for student in entry.students), *self.absent]


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Keep other runs out. The system frees the lock when this process ends, however it does."""
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(out / LOCK).acquire(timeout=LOCK_SECONDS)
    except filelock.Timeout:
        raise CommandError(f"Another run is using {out}. Wait for it, or stop it.") from None
    with lock:
        yield


def load_record(out: Path) -> Record | None:
    path = out / NAME
    outputs.check_output(path, outputs.is_intact)
    if not path.is_file() or not (data := path.read_bytes()):
        return None
    stored = json.loads(data)
    check_format(path, stored.pop("format"), FORMAT)
    del stored["seal"]
    if stored.get("assignment"):
        stored["assignment"] = Homework(**stored["assignment"])
    stored["entries"] = [_entry(each) for each in stored["entries"]]
    stored["absent"] = [Student(**each) for each in stored["absent"]]
    stored["dropped"] = [Student(**each) for each in stored.get("dropped", [])]
    stored["gradebook"] = Gradebook(**stored["gradebook"])
    stored["adjustments"] = [Adjustment(**each) for each in stored.get("adjustments", [])]
    stored["adjustment_moves"] = {
        student: [Move(**each | {"checks": tuple(each["checks"])}) for each in moves]
        for student, moves in stored.get("adjustment_moves", {}).items()
    }
    return Record(**stored)


def _entry(stored: dict[str, Any]) -> Entry:
    stored["students"] = tuple(Student(**each) for each in stored["students"])
    stored["stamp"] = Stamp(**stored["stamp"])
    stored["folder"] = Student(**stored["folder"])
    for key in ("flags", "aliases", "problems", "earlier_digests"):
        stored[key] = tuple(stored[key])
    return Entry(**stored)


def save_record(out: Path, record: Record) -> None:
    entries = [replace(entry, read=None) for entry in record.entries]
    stored = asdict(replace(record, entries=entries))
    for entry in stored["entries"]:
        del entry["read"]
    text = json.dumps({"format": FORMAT, **stored, "seal": outputs.BLANK_SEAL}, indent=1)
    outputs.write_outputs({out / NAME: outputs.sealed(text.encode())}, outputs.is_intact)


def check_outputs(out: Path, record: Record, names: Iterable[str]) -> None:
    for name in names:
        outputs.check_output(out / name, partial(_is_own, record, name))


def write_outputs(out: Path, record: Record, files: Mapping[str, bytes]) -> None:
    """Note the old and the new digests first, so that after a kill either counts as our own."""
    check_outputs(out, record, files)
    for name, data in files.items():
        old = (out / name).read_bytes() if (out / name).is_file() else b""
        record.written[name] = [outputs.digest(old), outputs.digest(data)]
    save_record(out, record)
    for name, data in files.items():
        outputs.write_outputs({out / name: data}, partial(_is_own, record, name))


def _is_own(record: Record, name: str, data: bytes) -> bool:
    return outputs.digest(data) in record.written.get(name, [])
