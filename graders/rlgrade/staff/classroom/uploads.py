"""Tells whose each file of a Canvas export is.

team_1_103_9003_envs.py is either user 103's envs.py or user 1's 9003_envs.py, since a group's
name may end in a number and a file's name may start with one. Only facts may decide.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from rlgrade.filenames import Upload, canvas_readings

Readings = dict[str, list[Upload]]  # By the name of each file, the ways in which it can be read.


def read_uploads(file_names: Iterable[str], names: Mapping[str, str]) -> Readings:
    """Rule out what can be. `names` has the gradebook's students by user id, if it is known."""
    readings = {file_name: canvas_readings(file_name) for file_name in file_names}
    readings = _by_other_files(readings)
    readings = _by_gradebook(readings, names)
    readings = _by_attachment_ids(readings)
    return _by_other_files(readings)


def is_own_name(name_in_file: str, sortable_name: str) -> bool:
    """Tell whether Canvas made the one from the other. If not, it is the name of a group."""

    def letters(text: str) -> list[str]:
        return sorted(re.findall(r"[a-z0-9]", text.lower())) or sorted(
            re.findall(r"\w", text.lower())
        )

    return letters(name_in_file) == letters(sortable_name)


def _by_other_files(readings: Readings) -> Readings:
    """A name and an id that are certain for one file hold for the others too."""
    certain = {(ways[0].name, ways[0].user) for ways in readings.values() if len(ways) == 1}
    return {
        file_name: [way for way in ways if (way.name, way.user) in certain] or ways
        for file_name, ways in readings.items()
    }


def _by_gradebook(readings: Readings, names: Mapping[str, str]) -> Readings:
    narrowed = {}
    for file_name, ways in readings.items():
        enrolled = [way for way in ways if way.user in names]
        named = [way for way in enrolled if is_own_name(way.name, names[way.user])]
        narrowed[file_name] = named or enrolled or ways
    return narrowed


def _by_attachment_ids(readings: Readings) -> Readings:
    """No two files have the same attachment id."""
    counts = Counter((way.name, way.attachment) for ways in readings.values() for way in ways)
    return {
        file_name: [way for way in ways if counts[way.name, way.attachment] == 1] or ways
        for file_name, ways in readings.items()
    }
