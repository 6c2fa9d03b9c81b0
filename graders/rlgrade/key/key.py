"""The key: each check's cases and answers, read from the bundle or the cache."""

import pickle
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from rlgrade.common.errors import CommandError
from rlgrade.spec.check import Case, Check, part_of
from rlgrade.spec.failure import Failure, FailureKind

Section = Literal["visible", "hidden", "hints"]


class Fingerprint(NamedTuple):
    """What is compared of two failures."""

    kind: FailureKind
    content: Any  # The answer, or else the error.
    is_exact: bool = False  # Whether the answer is exact chances.


def fingerprint(failure: Failure | None) -> Fingerprint | None:
    if not failure:
        return None
    content = failure.got or failure.error or failure.message
    return Fingerprint(failure.kind, content, failure.is_exact)


@dataclass(frozen=True)
class Hint:
    """How a known mistake fares on each visible case of one name. Its code is not here."""

    id: str
    text: str
    fingerprints: list[Fingerprint | None]  # None where it passes.
    is_as_if: bool = False  # Whether it alters an argument, rather than the code.


class Key:
    """Reads sections of the key as they are needed, one file for each part."""

    def __init__(self, locate: Callable[[str, Section], Path]) -> None:
        self.locate = locate
        self.loaded: dict[tuple[str, Section], Any] = {}
        self.locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def section(self, part: str, section: Section) -> Any:
        with self.locks[part]:
            if (part, section) not in self.loaded:
                self.loaded[part, section] = read_key_file(self.locate(part, section))
        return self.loaded[part, section]

    def with_sections(self, sections: dict[tuple[str, Section], Any]) -> "Key":
        """Return a key that has these in place of its own, for the audit."""
        key = Key(self.locate)
        key.loaded = self.loaded | sections
        return key

    def cases(self, check: Check, section: Section = "visible") -> list[Case]:
        return self.section(check.part, section)[check.id]

    def hints(self, name: str) -> list[Hint]:
        scope = part_of(name) if (part_of(name), "hints") in self.loaded else name
        return self.section(scope, "hints")[name]


def file_name(part: str, section: Section) -> str:
    return f"{part}.{section}.pickle"


def read_key_file(path: Path) -> Any:
    try:
        return pickle.loads(path.read_bytes())
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        message = f"The key {path} cannot be read ({error}). Remove it, or unpack it afresh."
        raise CommandError(message) from None
