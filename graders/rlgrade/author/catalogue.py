"""The catalogue of known mistakes: small edits of the reference, each with a hint."""

import ast
from dataclasses import dataclass
from typing import Any

from rlgrade.spec import tables
from rlgrade.spec.manifest import Manifest


class StaleMistake(Exception):
    """The reference no longer has the text that a mistake edits."""


@dataclass(frozen=True)
class Mistake:
    """One entry of mistakes/PART.toml."""

    id: str  # Such as "sums.mean/divides-by-zero".
    names: tuple[str, ...]  # The names that it makes wrong.
    where: str  # The top-level function or class that it edits.
    edits: list[list[str]]  # Pairs of old and new text. Each old text occurs there once.
    hint: str

    @property
    def part(self) -> str:
        return self.id.partition(".")[0]

    def apply(self, source: str) -> str:
        """Return the part's source with this mistake made."""
        lines = source.splitlines(keepends=True)
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == self.where:
                span = slice(node.lineno - 1, node.end_lineno)
                text = "".join(lines[span])
                for old, new in self.edits:
                    if text.count(old) != 1:
                        raise StaleMistake(f"{old!r} occurs {text.count(old)} times in {node.name}")
                    text = text.replace(old, new)
                lines[span] = [text]
                return "".join(lines)
        raise StaleMistake(f"{self.part}.py does not define {self.where}")


def load_mistakes(manifest: Manifest, part: str) -> list[Mistake]:
    """Read a part's entries. Each table [WHERE.LABEL] is one mistake."""
    path = manifest.folder / "mistakes" / f"{part}.toml"
    if not path.exists():
        return []
    with tables.naming_the_file(path):
        return [
            _mistake(part, where, label, entry)
            for where, entries in tables.read_toml(path).items()
            for label, entry in (entries.items() if isinstance(entries, dict) else [("", None)])
        ]


def _mistake(part: str, where: str, label: str, entry: Any) -> Mistake:
    if not isinstance(entry, dict):
        raise ValueError("start each mistake with a line [NAME.LABEL], such as [mean.no-division].")
    title = f"[{where}.{label}]"
    tables.require_known(f"key of {title}", entry, ["edits", "hint", "names"])
    tables.require_text(f"the hint of {title}", entry.get("hint"))
    tables.require_texts(f"the names of {title}", entry.get("names", []))
    edits = entry.get("edits")
    if not (isinstance(edits, list) and edits and all(map(_is_edit, edits))):
        raise ValueError(f"{title} needs edits = [['old text', 'new text']].")
    names = tuple(f"{part}.{name}" for name in entry.get("names", [where]))
    return Mistake(f"{part}.{where}/{label}", names, where, edits, entry["hint"])


def _is_edit(edit: Any) -> bool:
    return isinstance(edit, list) and [type(text) for text in edit] == [str, str]
