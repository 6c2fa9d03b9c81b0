"""feedback/ID.html: a page for each student who has a grade."""

import re
import unicodedata

from rlgrade.classroom.entries import Student
from rlgrade.classroom.outcomes import Outcome
from rlgrade.common import outputs

FOLDER = "feedback"
# Windows keeps these names for its devices, whatever follows a dot.
DEVICE = re.compile(r"(?:con|prn|aux|nul|com\w|lpt\w) *(?:\..*)?", re.IGNORECASE)


def page_path(student: Student, outcome: Outcome) -> str:
    """Return where a student's page lies in --out. Only an outcome with a score has pages.

    A page is named as its results file is. In a group, a + and the member's id follow.
    """
    name = _safe(outcome.entry.results)
    ids = [each.id for each in outcome.entry.students]
    if len(ids) > 1:
        is_clear = re.fullmatch(r"[0-9]{1,15}", student.id) and ids.count(student.id) == 1
        name += f"+{student.id if is_clear else _digest(student.name, student.id, student.email)}"
    return f"{FOLDER}/{name}.html"


def _safe(name: str) -> str:
    """Keep names apart, also on a disk that takes two spellings of a letter for the same."""
    is_plain = re.fullmatch(r"\w[\w ,.@()-]*", name) and unicodedata.is_normalized("NFC", name)
    return name if is_plain and not DEVICE.fullmatch(name) else f"={_digest(name)}"


def _digest(*texts: str) -> str:
    return outputs.digest(ascii(texts).encode())
