"""The catalogue of known mistakes: small edits of the reference, each with a hint."""

import ast
from dataclasses import dataclass

import tomli

from rlgrade.common.locations import REFERENCE


class StaleMistake(Exception):
    """The reference no longer has the text that a mistake edits."""


@dataclass(frozen=True)
class Mistake:
    """One entry of reference/mistakes/PART.toml."""

    id: str  # Such as "rollouts.utility/starts-at-one".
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


def load_mistakes(part: str) -> list[Mistake]:
    """Read a part's entries. Each table [WHERE.LABEL] is one mistake."""
    path = REFERENCE / "mistakes" / f"{part}.toml"
    tables = tomli.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    return [
        Mistake(
            id=f"{part}.{where}/{label}",
            names=tuple(f"{part}.{name}" for name in entry.get("names", [where])),
            where=where,
            edits=entry["edits"],
            hint=entry["hint"],
        )
        for where, entries in tables.items()
        for label, entry in entries.items()
    ]
