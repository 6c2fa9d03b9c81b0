"""The course's settings, from one TOML file or from the defaults."""

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

import tomli

from rlgrade.common.text import listing, suggestion
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of, parts_of, short
from rlgrade.spec.tables import (
    naming_the_file,
    read_toml,
    require_known,
    require_number,
    require_points,
)

KEYS = ("points", "call_seconds", "deadline_seconds", "memory_mb", "visibility", "seed")
FILE_KEYS = ("parts", "skip", "extra", "hints", *KEYS)
Hints = Literal["line", "cause", "none"]  # From the most help for students to the least.
VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")
# Gradescope allows 40 minutes at most. Less memory than this cannot load a solution.
RANGES = {"call_seconds": (1, 600), "deadline_seconds": (1, 2400), "memory_mb": (128, 65536)}
MIN_SEED_LENGTH = 12  # A short seed could be found by trying them all.
UNQUOTED_NAME = re.compile(r"(?m)^[ \t]*(\w+\.\w+)(?=[ \t]*=)")


@dataclass(frozen=True)
class Settings:
    """docs/settings.md describes each field. result/points.py works out what a check is worth."""

    points: dict[str, float]  # Each assigned part's own line, whatever is set for its names.
    call_seconds: float = 15
    deadline_seconds: float = 480
    memory_mb: float = 256
    visibility: str = "visible"
    seed: str = ""
    hints: Hints = "line"
    # These three hold full names, of assigned parts only, in the assignment's order.
    name_points: dict[str, float] = field(default_factory=dict)
    skip: list[str] = field(default_factory=list)
    extra: list[str] = field(default_factory=list)
    file: Path | None = field(default=None, compare=False)  # The one that --config named.

    @property
    def public(self) -> dict[str, Any]:
        """The settings that may be stored and handed out: never the secret seed.

        `hints` and those for single names are left out unless they are used, as in earlier
        releases' results.
        """
        for_names = {"name_points": self.name_points, "skip": self.skip, "extra": self.extra}
        used: dict[str, Any] = {key: value for key, value in for_names.items() if value}
        if self.hints != Settings.hints:
            used["hints"] = self.hints
        return {key: getattr(self, key) for key in KEYS if key != "seed"} | used

    @property
    def as_table(self) -> dict[str, Any]:
        """The public settings, as a settings file has them."""
        table = {"parts": list(self.points), **self.public}
        table["points"] = self.points | table.pop("name_points", {})
        return table


def load_settings(assignment: Assignment, path: Path | None = None) -> Settings:
    """Read `path`. Without one, use the settings that `rlgrade build` packed, or the defaults."""
    manifest = assignment.manifest
    if path is None and not manifest.is_built:
        return Settings(manifest.points)
    source = path or manifest.folder / "course.toml"
    with naming_the_file(source):
        return dataclasses.replace(_parse(_read(source), assignment), file=path)


def _read(path: Path) -> dict[str, Any]:
    """To TOML, `a.b = 1` makes `a` a table, which it cannot be beside the line `a = 2`."""
    try:
        return read_toml(path)
    except tomli.TOMLDecodeError:
        text = path.read_text(encoding="utf-8-sig")
        tomli.loads(UNQUOTED_NAME.sub(r'"\1"', text))  # This raises any other error.
        quoted = listing(f'"{name}"' for name in UNQUOTED_NAME.findall(text))
        raise ValueError(f"a name with a dot needs quotes. Write {quoted}.") from None


def _parse(table: dict[str, Any], assignment: Assignment) -> Settings:
    defaults = assignment.manifest.points
    for key in table:
        if key not in FILE_KEYS and _meanings(key, assignment):
            raise ValueError(f"the points of {key} belong under a line [points].")
    require_known("setting", table, FILE_KEYS)
    parts = table.pop("parts", list(defaults))
    if not (_is_texts(parts) and parts):
        raise ValueError(f'parts must be a list of names, such as ["{assignment.parts[0]}"].')
    require_known("part", parts, defaults)
    points = _points(table.pop("points", {}), assignment)
    name_points = {name: points[name] for name in assignment.names if name in points}
    skip = _names("skip", table.pop("skip", []), assignment)
    extra = _names("extra", table.pop("extra", []), assignment)
    _check_agreement(parts, skip, extra, list(name_points))
    _check_others(table)

    left = [name for name in assignment.names if part_of(name) in parts and name not in skip]
    if not left:
        raise ValueError("skip leaves nothing to grade. Take a name out of it.")
    if left == extra:
        raise ValueError("extra leaves nothing in the total. Take a name out of it.")
    assigned = parts_of(left)
    return Settings(
        {part: points.get(part, defaults[part]) for part in assigned},
        name_points=name_points,
        skip=[name for name in skip if part_of(name) in assigned],
        extra=extra,
        **table,
    )


def _points(table: Any, assignment: Assignment) -> dict[str, float]:
    """Read [points], whose keys are parts and names."""
    if not isinstance(table, dict):
        raise ValueError(
            "points must be a table: a line [points], then lines such as"
            f" {assignment.parts[0]} = 8."
        )
    points = {}
    for word, value in _lines(table):
        if word in FILE_KEYS and word not in assignment.parts:
            raise ValueError(f"{word} stands under [points]. Move it above that line.")
        key = word if word in assignment.parts else _name(word, "under [points]", assignment)
        require_points(f"points.{word}", value)
        if key in points:
            raise ValueError(f"{key} has two lines under [points]. Remove one.")
        points[key] = value
    return points


def _lines(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Give each key with its value. A full name without quotes has become a table."""
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from ((f"{key}.{inner}", value[inner]) for inner in value)
        else:
            yield key, value


def _names(key: str, words: Any, assignment: Assignment) -> list[str]:
    """Read a list of names, in which a part stands for all of its own."""
    if not _is_texts(words):
        raise ValueError(f'{key} must be a list of names, such as ["{assignment.names[-1]}"].')
    meant = {w if w in assignment.parts else _name(w, f"in {key}", assignment) for w in words}
    return [name for name in assignment.names if name in meant or part_of(name) in meant]


def _name(word: str, where: str, assignment: Assignment) -> str:
    """Return the full name that a full or a short one stands for."""
    meant = _meanings(word, assignment)
    if len(meant) > 1:
        either = listing((f'"{name}"' for name in meant), last="or")
        raise ValueError(f"{word} {where} is in more than one part. Write {either}.")
    if not meant:
        names = assignment.names if "." in word else map(short, assignment.names)
        offer = suggestion(word, [*assignment.parts, *names])
        raise ValueError(f"unknown part or name {word!r} {where}. {offer}")
    return meant[0]


def _meanings(word: str, assignment: Assignment) -> list[str]:
    return [name for name in assignment.names if word in (part_of(name), name, short(name))]


def _check_agreement(
    parts: list[str], skip: list[str], extra: list[str], with_points: list[str]
) -> None:
    """Refuse a name of which the settings say two things."""
    places = {"in skip": skip, "in extra": extra, "under [points]": with_points}
    for where, names in places.items():
        for name in names:
            if part_of(name) not in parts:
                raise ValueError(
                    f"{name} is {where}, but its part is not assigned. Remove the name, or add"
                    f' "{part_of(name)}" to parts.'
                )
            if name in skip and names is not skip:
                raise ValueError(f"{name} is both in skip and {where}. Remove one of the two.")


def _check_others(table: dict[str, Any]) -> None:
    for key in RANGES.keys() & table.keys():
        require_number(key, table[key], *RANGES[key])
    for key, choices in {"visibility": VISIBILITIES, "hints": get_args(Hints)}.items():
        if key in table and table[key] not in choices:
            raise ValueError(f"{key} must be one of {', '.join(choices)}.")
    if "seed" in table and not (
        isinstance(table["seed"], str) and len(table["seed"].strip()) >= MIN_SEED_LENGTH
    ):
        raise ValueError(f"seed must be text in quotes, of {MIN_SEED_LENGTH} characters or more.")


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
