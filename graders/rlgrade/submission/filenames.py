"""What browsers, file managers and course sites do to a file's name, and how to undo it."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from rlgrade.spec.assignment import Assignment

# Canvas writes name[_LATE]_user_attachment_FILE, or [LATE_]anon_code_attachment_FILE. Where
# nothing was uploaded, text.html or link.html takes the place of attachment_FILE.
CANVAS_ID = "[1-9][0-9]*"
CANVAS_REST = rf"_(?:(?P<attachment>{CANVAS_ID})_(?P<file>.+)|(?:text|link)\.html)"
CANVAS_ANONYMOUS = re.compile(rf"(?P<late>(?i:late)_)?(?P<name>anon_[A-Za-z0-9]+){CANVAS_REST}")
CANVAS_USER = re.compile(rf"(?P<owner>(?P<late>_(?i:late))?_(?P<user>{CANVAS_ID})){CANVAS_REST}")
CANVAS_FIRST_USER = re.compile(rf"[^\s.]*?{CANVAS_USER.pattern}")
# Moodle writes Name_id_assignsubmission_PLUGIN as a folder, or in front of each file.
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
# Such as " (1)", "-1", " 2", " - Copy" and Canvas's "-<uuid>".
COPY_MARKS = re.compile(r"(?: ?\(\d+\)|-[0-9a-f-]{36}|[- ]\d+|(?: -)? copy){1,3}$", re.IGNORECASE)
PYTHON = re.compile(r"(?:\.py){1,2}(?:\.txt)?$", re.IGNORECASE)  # Windows hides extensions.
BACKUP = re.compile(r"(?<![a-z])(?:backups?|bak|old|original|previous)(?![a-z])", re.IGNORECASE)
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
MAX_NAME = 255  # As on most disks. A zip allows names that would keep the patterns busy.


class Upload(NamedTuple):
    """One way to read the name of a file from Canvas."""

    name: str
    user: str  # Empty if the export is anonymous.
    is_late: bool
    attachment: str  # This and the file's own name are empty if nothing was uploaded.
    file: str


@functools.lru_cache(2**16)  # Listing an export asks about each name several times.
def canvas_readings(file_name: str) -> list[Upload]:
    """List the ways in which Canvas could have made this name, the shortest owner's name first."""

    def upload(name: str, user: str, match: re.Match[str]) -> Upload:
        return Upload(
            name, user, bool(match["late"]), match["attachment"] or "", match["file"] or ""
        )

    if match := CANVAS_ANONYMOUS.fullmatch(file_name):
        return [upload(match["name"], "", match)]
    match = CANVAS_FIRST_USER.fullmatch(file_name)
    readings = []
    # The number that looks like the user's id may end a group's name, and the next be the id.
    while match:
        readings.append(upload(file_name[: match.start("owner")], match["user"], match))
        match = None if match["late"] else CANVAS_USER.fullmatch(file_name, match.end("user"))
    return readings


def without_prefix(name: str) -> str:
    """Remove what Canvas or Moodle put in front of a file's name."""
    if match := MOODLE.fullmatch(name):
        return match["file"] or name
    files = [reading.file for reading in canvas_readings(name) if reading.file]
    if not files:
        return name
    return files[-1] if PYTHON.search(name) else files[0]  # No module's name starts with a digit.


def without_marks(name: str) -> str:
    """Remove the marks of a copy: "tools (1).PY" was "tools.py"."""
    stem, dot, extension = PYTHON.sub(".py", name).rpartition(".")
    return COPY_MARKS.sub("", stem) + dot + extension


def module_of(name: str, modules: Iterable[str]) -> str | None:
    """Return the one of these modules that a file of this name is meant to be."""
    if len(name) > MAX_NAME or not PYTHON.search(name):
        return None
    stem = without_marks(without_prefix(name)).removesuffix(".py")
    meant = re.sub(r"[- ]", "_", stem.strip().lower())
    return next((module for module in modules if module.lower() == meant), None)


def may_be_sole_part(file_name: str, assignment: Assignment) -> bool:
    """Tell whether the assignment has one part, and a file of this name could hold it."""
    return (
        len(assignment.parts) == 1
        and file_name.lower().endswith(".py")
        and not file_name.startswith("test_")
        and not module_of(file_name, assignment.manifest.given_modules)
    )


def is_notebook(name: str) -> bool:
    """Some browsers add an extension to a notebook that they save."""
    return name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")
