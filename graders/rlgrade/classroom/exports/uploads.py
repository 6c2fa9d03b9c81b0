"""Tells whose each file of a Canvas export is.

team_1_103_9003_sums.py is either user 103's sums.py or user 1's 9003_sums.py, since a group's
name may end in a number and a file's name may start with one. Only facts may decide.
"""

import re
import statistics
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from rlgrade.submission.filenames import Upload, canvas_readings

Readings = dict[str, list[Upload]]  # By the name of each file, the ways in which it can be read.
Owner = tuple[str, str]  # The name in front of a file, and the user id.


def read_uploads(
    file_names: Iterable[str], names: Mapping[str, str], owners: Collection[Owner] = ()
) -> Readings:
    """Rule out what can be, by the gradebook's `names` and the `owners` of earlier exports."""
    readings = {file_name: canvas_readings(file_name) for file_name in file_names}
    readings = _by_other_files(readings, owners)
    readings = _by_gradebook(readings, names)
    readings = _by_attachment_ids(readings)
    return _by_other_files(readings, owners)


def strays(readings: Readings, names: Mapping[str, str]) -> set[str]:
    """Find names like hw_1_2_solution.py. Canvas numbers all of a site's files in one series."""
    uploads = {name: ways[0] for name, ways in readings.items() if ways[0].attachment}
    usual = statistics.median_high(
        [len(each.attachment) for name, each in uploads.items() if len(readings[name]) == 1] or [0]
    )
    return {
        name
        for name, upload in uploads.items()
        if len(upload.attachment) < usual - 1
        and not (upload.user in names and is_own_name(upload.name, names[upload.user]))
    }


def is_own_name(name_in_file: str, sortable_name: str) -> bool:
    """Tell whether Canvas made the one from the other. If not, it is the name of a group."""

    def letters(text: str) -> list[str]:
        return sorted(re.findall(r"[a-z0-9]", text.lower())) or sorted(
            re.findall(r"\w", text.lower())
        )

    return letters(name_in_file) == letters(sortable_name)


def _by_other_files(readings: Readings, owners: Collection[Owner]) -> Readings:
    """A name and an id that are certain for one file hold for the others too."""
    certain = {(ways[0].name, ways[0].user) for ways in readings.values() if len(ways) == 1}
    certain.update(owners)
    return {
        file_name: [way for way in ways if (way.name, way.user) in certain] or ways
        for file_name, ways in readings.items()
    }


def _by_gradebook(readings: Readings, names: Mapping[str, str]) -> Readings:
    narrowed = {}
    for file_name, ways in readings.items():
        enrolled = [way for way in ways if way.user in names]
        named = [way for way in enrolled if is_own_name(way.name, names[way.user])]
        # The 7 of team_7 is some user's id by chance, and the real owner may have left the course.
        narrowed[file_name] = named or (enrolled if enrolled == ways[-1:] else ways)
    return narrowed


def _by_attachment_ids(readings: Readings) -> Readings:
    """No two files have the same attachment id."""
    counts = Counter((way.name, way.attachment) for ways in readings.values() for way in ways)
    return {
        file_name: [way for way in ways if counts[way.name, way.attachment] == 1] or ways
        for file_name, ways in readings.items()
    }
