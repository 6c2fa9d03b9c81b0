"""mistakes/planted/*.toml: a right solution, and mistakes in it that no hint was written for."""

import ast
import dataclasses
import difflib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rlgrade.spec import tables
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.reading import Submission
from rlgrade.submission.source import parse

FOLDER = "mistakes/planted"
KINDS = ("one place", "beginner")
LABELS = ("true", "vague", "misleading")
REQUIRED = ("kind", "name", "file", "old", "new", "what")


@dataclass(frozen=True)
class Planted:
    """A right solution with one mistake made in it."""

    kind: str
    name: str  # The graded name that it makes wrong.
    what: str
    right: Submission
    path: str
    source: bytes  # Of that file, with the mistake.
    said: str = ""  # A cause that a reader has judged,
    label: str = ""  # and how.

    @property
    def submission(self) -> Submission:
        return dataclasses.replace(self.right, files=self.right.files | {self.path: self.source})

    def lines(self) -> set[int]:
        """Find the statements that differ. Where one is missing, take those on either side."""
        right, wrong = self.right.files[self.path].splitlines(), self.source.splitlines()
        written = [number for number, line in enumerate(wrong, 1) if _is_code(line)]
        found = set()
        for how, _, _, start, stop in difflib.SequenceMatcher(
            None, right, wrong, False
        ).get_opcodes():
            if how == "delete":
                found.update([number for number in written if number <= start][-1:])
                found.update([number for number in written if number > start][:1])
            elif how != "equal":
                found.update(range(start + 1, stop + 1))
        for node in (node for statement in parse(self.source) for node in ast.walk(statement)):
            if isinstance(node, ast.stmt) and not hasattr(node, "body"):
                whole = range(node.lineno, (node.end_lineno or 0) + 1)
                found.update([] if found.isdisjoint(whole) else whole)
        return found


def _is_code(line: bytes) -> bool:
    return bool(line.strip()) and not line.strip().startswith(b"#")


def load_planted(assignment: Assignment) -> list[Planted]:
    """Read every file of the folder, which is optional."""
    paths = sorted((assignment.manifest.folder / FOLDER).glob("*.toml"))
    return [each for path in paths for each in read_planted(path, assignment)]


def read_planted(path: Path, assignment: Assignment) -> list[Planted]:
    with tables.naming_the_file(path):
        table = tables.read_toml(path)
        tables.require_known("key", table, ["files", "mistake"])
        files, entries = table.get("files", {}), table.get("mistake", [])
        if not (isinstance(files, dict) and all(isinstance(text, str) for text in files.values())):
            raise ValueError("under [files], give each file's name and its text.")
        if not (isinstance(entries, list) and all(isinstance(each, dict) for each in entries)):
            raise ValueError("start each mistake with a line [[mistake]].")
        own = {name: text.encode() for name, text in files.items()}
        right = Submission(assignment.reference_files | own)
        return [
            _planted(entry, f"mistake {number}", right, assignment)
            for number, entry in enumerate(entries, 1)
        ]


def _planted(
    entry: dict[str, Any], title: str, right: Submission, assignment: Assignment
) -> Planted:
    tables.require_known(f"key of {title}", entry, [*REQUIRED, "said", "label"])
    for key in [*REQUIRED, *entry]:
        if not isinstance(entry.get(key), str):
            raise ValueError(f"{title} needs {key} = 'some text'.")
    choices = {"kind": KINDS, "name": assignment.names, "file": right.files, "label": LABELS}
    for key in choices.keys() & entry.keys():
        tables.require_known(f"{key} of {title}", [entry[key]], list(choices[key]))
    source, old = right.files[entry["file"]].replace(b"\r\n", b"\n"), entry["old"].encode()
    if source.count(old) != 1:
        raise ValueError(f"the old text of {title} occurs {source.count(old)} times, and not once.")
    return Planted(
        kind=entry["kind"],
        name=entry["name"],
        what=entry["what"],
        right=right,
        path=entry["file"],
        source=source.replace(old, entry["new"].encode()),
        said=entry.get("said", ""),
        label=entry.get("label", ""),
    )
