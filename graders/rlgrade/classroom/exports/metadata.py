"""Reads the students from Gradescope's submission_metadata.yml."""

import io
import re
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

import yaml

from rlgrade.classroom.entries import Student
from rlgrade.common.errors import CommandError
from rlgrade.submission.archives import File

METADATA = "submission_metadata.yml"
BULKY = ("  :results:\n", "  :history:\n")  # Nearly all of the file lies under these keys.
# Of the same submission, or the next one. A lone quote at the margin only closes a text.
NEXT_KEY = re.compile(r"  [^\s-]|\S.")
ANCHOR = re.compile(r"&\w+\s")


class _Loader(yaml.CBaseLoader, yaml.composer.Composer):
    """Keeps every value as text, so an id of 0012 stays one, and loads a node at a time."""

    def __init__(self, stream: Any) -> None:
        yaml.CBaseLoader.__init__(self, stream)
        yaml.composer.Composer.__init__(self)


def read_metadata(file: File) -> dict[str, tuple[Student, ...]]:
    """Return the submitters of each folder."""
    submitters = {}
    try:
        with io.TextIOWrapper(file.open(), encoding="utf-8-sig") as text:
            # Some exports end each entry with "...", which YAML takes for the end of it all.
            lines = ("\n" if line.rstrip() == "..." else line for line in text)
            pieces = _without_bulk(lines)
            stream = SimpleNamespace(read=lambda _size: next(pieces, ""), name=METADATA)
            for folder, entry in _items(stream):
                if folder in submitters:
                    raise CommandError(f"{METADATA} lists {folder} twice.")
                submitters[folder] = _students(folder, entry)
    except UnicodeError:
        raise CommandError(f"{METADATA} is not UTF-8 text. Download the export again.") from None
    except yaml.YAMLError as error:
        raise CommandError(f"{METADATA} is not valid YAML: {error}") from None
    return submitters


def _without_bulk(lines: Iterable[str]) -> Iterator[str]:
    """Blank out results, which are slow to parse, unless a later line may refer to one."""
    bulk: list[str] = []

    def shortened() -> str:
        text = "".join(bulk)
        return text if ANCHOR.search(text) else "\n" * len(bulk)

    for line in lines:
        if bulk and NEXT_KEY.match(line):
            yield shortened()
            bulk.clear()
        if bulk or line in BULKY:
            bulk.append(line)
        else:
            yield line
    yield shortened()


def _items(stream: Any) -> Iterator[tuple[str, Any]]:
    """Yield the top mapping's items one by one: with all past results, the file can be huge."""
    loader: Any = _Loader(stream)

    def value() -> Any:
        return loader.construct_document(loader.compose_node(None, None))

    while loader.check_event():
        event = loader.get_event()
        if isinstance(event, yaml.MappingStartEvent):
            while not loader.check_event(yaml.MappingEndEvent):
                yield str(value()), value()
        elif isinstance(event, yaml.NodeEvent) and getattr(event, "value", None) != "":
            raise CommandError(f"{METADATA} does not map folders to their submitters.")


def _students(folder: str, entry: Any) -> tuple[Student, ...]:
    try:
        people = entry[":submitters"]
        return tuple(
            Student(
                name=_text(person[":name"]),
                id=_text(person.get(":sid", "")),
                email=_text(person.get(":email", "")),
                group=folder if len(people) > 1 else "",
                submitted=_text(entry.get(":created_at", "")).replace(".000000000", ""),
            )
            for person in people
        )
    except (KeyError, TypeError, AttributeError):
        raise CommandError(f"{METADATA}: {folder} lacks :submitters, each with a :name.") from None


def _text(value: Any) -> str:
    return "" if value in ("~", "null") else value.strip()
