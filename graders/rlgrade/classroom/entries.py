"""Who handed in what."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from rlgrade.submission.reading import Submission


@dataclass(frozen=True, slots=True)
class Student:
    """One row of grades.csv. A field is empty where the export does not give it."""

    name: str = ""
    id: str = ""
    email: str = ""
    group: str = ""
    submitted: str = ""
    late: str = ""

    @property
    def label(self) -> str:
        return self.name or self.id

    @property
    def folder_name(self) -> str:
        """As on Moodle, such as Ann_301."""
        return "_".join(filter(None, [self.name, self.id]))


@dataclass(frozen=True, slots=True)
class Stamp:
    """When a submission was made. Only stamps of the same clock can be compared."""

    clock: str = ""  # "site" for a serial number, "zip" or "disk" for a file's date.
    time: list[float] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Entry:
    """One submission. Its files stay in the export until `read` is called."""

    id: str  # What the export calls it, fit for a file's name.
    students: tuple[Student, ...]
    read: Callable[[], Submission] | None = None  # None if it is kept from an earlier export.
    stamp: Stamp = field(default_factory=Stamp)
    flags: tuple[str, ...] = ()  # What staff should look at in the export.
    fault: str = ""  # Why it gets no grade.
    is_refused: bool = False  # Whose it is cannot be told, so it has a row of its own with no id.
    aliases: tuple[str, ...] = ()  # What marks it out even after it was renamed or moved.
    folder: Student = Student()  # The name and the id of a Moodle folder.
    unmatched: bool = False  # A Moodle folder whose id may be a group's: no worksheet has told.
    # On Canvas, the names of its uploads by their ids. Older classes did not store them.
    attachments: dict[str, str] | None = None
    format: str = ""
    source: str = ""  # The export's path.

    # Known once its files have been read.
    digest: str = ""
    unread: str = ""  # A digest of what was passed over, if anything was.
    sent: str = ""  # A digest of all that it was read from and by. While that holds, so do these.
    problems: tuple[str, ...] = ()  # Why assigned parts have no file.

    # Known once it has joined the class.
    results: str = ""  # The name of its file in results/.
    # Those of the submissions that it replaced, each with the students who had it, unless all did.
    earlier_results: dict[str, list[str]] = field(default_factory=dict)
    earlier_digests: tuple[str, ...] = ()  # Those of all that it replaced.

    @property
    def label(self) -> str:
        return ", ".join(student.label for student in self.students) or self.id

    @property
    def is_kept(self) -> bool:
        return self.read is None

    def refused(self, name: str, why: str, aliases: tuple[str, ...]) -> "Entry":
        """Return it as nobody's, listed under `name` until an entry has one of its `aliases`."""
        return replace(
            self, students=(Student(name),), fault=why, is_refused=True, aliases=aliases, flags=()
        )
