"""The key: each check's cases and answers, read from the bundle or the cache."""

import pickle
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from rlgrade.spec.check import Case, Check, Failure, part_of
from rlgrade.common.errors import CommandError
from rlgrade.common.locations import BUNDLE

AS_IF = "/as-if-"  # In the id of a hint that alters an argument, rather than the code.
Section = Literal["visible", "hidden", "hints"]
# What is compared of a failure: its kind, and the answer or the error. None for a pass.
Fingerprint = tuple[str, Any] | None


@dataclass(frozen=True)
class Hint:
    """How a known mistake fares on each visible case of one name. Its code is not here."""

    id: str
    text: str
    marks: list[Fingerprint]


def mark(failure: Failure | None) -> Fingerprint:
    return (failure.kind, failure.got or failure.error or failure.message) if failure else None


class Key:
    """Reads sections of the key as they are needed, one file for each part."""

    def __init__(self, locate: Callable[[str, Section], Path]) -> None:
        self.locate = locate
        self.loaded: dict[tuple[str, Section], Any] = {}
        self.locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def section(self, part: str, section: Section) -> Any:
        with self.locks[part]:
            if (part, section) not in self.loaded:
                path = self.locate(part, section)
                try:
                    self.loaded[part, section] = pickle.loads(path.read_bytes())
                except (OSError, EOFError, pickle.UnpicklingError) as error:
                    message = (
                        f"The key {path} cannot be read ({error}). Remove it, or unpack it afresh."
                    )
                    raise CommandError(message) from None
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


def open_key(seed: str = "") -> Key:
    """Return the key that `rlgrade build` packed, or else one made from the reference."""
    if BUNDLE.is_dir():
        return Key(lambda scope, section: BUNDLE / file_name(part_of(scope), section))
    from rlgrade.key.cache import locator

    return Key(locator(seed))


def stored(check: str, number: int) -> dict[str, Any]:
    """Return the arguments of a visible case that is too long to print."""
    return dict(open_key().section(part_of(check), "visible")[check][number].args)
