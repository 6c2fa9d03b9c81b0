"""The course's settings, from one TOML file or from the defaults."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rlgrade.spec.manifest import Manifest
from rlgrade.spec.tables import (
    naming_the_file,
    read_toml,
    require_known,
    require_number,
    require_points,
)

KEYS = ("points", "call_seconds", "deadline_seconds", "memory_mb", "visibility", "seed")
VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")
# Gradescope allows 40 minutes at most. Less memory than this cannot load a solution.
RANGES = {"call_seconds": (1, 600), "deadline_seconds": (1, 2400), "memory_mb": (128, 65536)}
MIN_SEED_LENGTH = 12  # A short seed could be found by trying them all.


@dataclass(frozen=True)
class Settings:
    """docs/settings.md describes each field."""

    points: dict[str, float]  # Assigned parts only.
    call_seconds: float = 15
    deadline_seconds: float = 480
    memory_mb: float = 256
    visibility: str = "visible"
    seed: str = ""
    file: Path | None = field(default=None, compare=False)  # The one that --config named.

    @property
    def public(self) -> dict[str, Any]:
        """The settings that may be stored and handed out: never the secret seed."""
        return {key: getattr(self, key) for key in KEYS if key != "seed"}


def load_settings(manifest: Manifest, path: Path | None = None) -> Settings:
    """Read `path`. Without one, use the settings that `rlgrade build` packed, or the defaults."""
    if path is None and not manifest.is_built:
        return Settings(manifest.points)
    source = path or manifest.folder / "course.toml"
    with naming_the_file(source):
        return dataclasses.replace(_parse(read_toml(source), manifest.points), file=path)


def _parse(table: dict[str, Any], defaults: dict[str, float]) -> Settings:
    keys = ["parts", *KEYS]
    require_known("setting", table, keys)
    parts, points = table.pop("parts", list(defaults)), table.pop("points", {})
    example = next(iter(defaults))
    if not (isinstance(parts, list) and parts and all(isinstance(part, str) for part in parts)):
        raise ValueError(f'parts must be a list of names, such as ["{example}"].')
    if not isinstance(points, dict):
        raise ValueError(
            f"points must be a table: a line [points], then lines such as {example} = 8."
        )
    require_known("part", parts, defaults)
    for key in set(points) & set(keys):
        raise ValueError(f"{key} stands under [points]. Move it above that line.")
    require_known("part under [points]", points, defaults)
    for part, value in points.items():
        require_points(f"points.{part}", value)
    for key in RANGES.keys() & table.keys():
        require_number(key, table[key], *RANGES[key])
    if table.get("visibility", "visible") not in VISIBILITIES:
        raise ValueError(f"visibility must be one of {', '.join(VISIBILITIES)}.")
    if "seed" in table and not (
        isinstance(table["seed"], str) and len(table["seed"].strip()) >= MIN_SEED_LENGTH
    ):
        raise ValueError(f"seed must be text in quotes, of {MIN_SEED_LENGTH} characters or more.")
    return Settings(
        {part: points.get(part, defaults[part]) for part in defaults if part in parts}, **table
    )
