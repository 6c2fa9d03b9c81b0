"""The course's settings, from one TOML file or from the defaults."""

import dataclasses
import difflib
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rlgrade.common.errors import CommandError
from rlgrade.common.locations import BUNDLE, PARTS

VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")
# Gradescope allows 40 minutes at most. Less memory than this cannot load a solution.
RANGES = {"call_seconds": (1, 600), "deadline_seconds": (1, 2400), "memory_mb": (128, 65536)}
MIN_SEED_LENGTH = 12  # A short seed could be found by trying them all.


@dataclass(frozen=True)
class Settings:
    """docs/settings.md describes each field."""

    points: dict[str, float] = field(default_factory=lambda: dict(PARTS))  # Assigned parts only.
    call_seconds: float = 15
    deadline_seconds: float = 480
    memory_mb: float = 256
    visibility: str = "visible"
    seed: str = ""


def load_settings(path: Path | None = None) -> Settings:
    """Read `path`. Without one, use the settings that `rlgrade build` packed, or the defaults."""
    if path is None:
        path = BUNDLE / "course.toml"
        if not path.exists():
            return Settings()
    import tomli

    try:
        return _parse(tomli.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeError:
        raise CommandError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomli.TOMLDecodeError as error:
        raise CommandError(f"{path} is not valid TOML: {error}") from None
    except (OSError, ValueError) as error:
        raise CommandError(f"{path}: {error}") from None


def suggestion(word: str, known: Iterable[str]) -> str:
    """Offer the known word nearest to a misspelt one, or else all of them."""
    known = list(known)
    nearest = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean {nearest[0]}?" if nearest else f"Choose from {', '.join(known)}."


def _parse(table: dict[str, Any]) -> Settings:
    keys = ["parts", *(each.name for each in dataclasses.fields(Settings))]
    _known("setting", table, keys)
    parts, points = table.pop("parts", list(PARTS)), table.pop("points", {})
    if not (isinstance(parts, list) and parts and all(isinstance(part, str) for part in parts)):
        raise ValueError('parts must be a list of names, such as ["envs", "rollouts"].')
    if not isinstance(points, dict):
        raise ValueError("points must be a table: a line [points], then lines such as envs = 8.")
    _known("part", parts, PARTS)
    for key in set(points) & set(keys):
        raise ValueError(f"{key} stands under [points]. Move it above that line.")
    _known("part under [points]", points, PARTS)
    for part, value in points.items():
        _number(f"points.{part}", value, 0, 1000)
        if not math.isclose(value, round(value, 2)):
            raise ValueError(f"points.{part} may have two decimals at most, not {value}.")
    for key in RANGES.keys() & table.keys():
        _number(key, table[key], *RANGES[key])
    if table.get("visibility", "visible") not in VISIBILITIES:
        raise ValueError(f"visibility must be one of {', '.join(VISIBILITIES)}.")
    if "seed" in table and not (
        isinstance(table["seed"], str) and len(table["seed"].strip()) >= MIN_SEED_LENGTH
    ):
        raise ValueError(f"seed must be text in quotes, of {MIN_SEED_LENGTH} characters or more.")
    return Settings(
        {part: points.get(part, PARTS[part]) for part in PARTS if part in parts}, **table
    )


def _known(kind: str, given: Iterable[str], known: Iterable[str]) -> None:
    for word in given:
        if word not in known:
            raise ValueError(f"unknown {kind} {word!r}. {suggestion(word, known)}")


def _number(key: str, value: Any, low: float, high: float) -> None:
    if type(value) not in (int, float) or not low <= value <= high:
        raise ValueError(f"{key} must be a number from {low} to {high}, not {value!r}.")
