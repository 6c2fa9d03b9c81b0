"""A zip of feedback that a course site takes in one upload."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from rlgrade.classroom.outcomes import Outcome
from rlgrade.common import outputs
from rlgrade.common.zips import zipped

PAGE_IN_UPLOAD = "rlgrade-feedback.html"  # No file of the staff's own will have this name.


@dataclass
class Bundle:
    """Its files name no student, so that anonymous grading stays so."""

    files: dict[str, bytes] = field(default_factory=dict)
    flags: dict[str, list[str]] = field(default_factory=dict)  # By the name of the results file.

    def flag(self, outcome: Outcome, text: str) -> None:
        self.flags.setdefault(outcome.entry.results, []).append(text)

    def flagged(self, outcome: Outcome) -> Outcome:
        flags = self.flags.get(outcome.entry.results, [])
        return replace(outcome, remarks=(*outcome.remarks, *flags))

    def write(self, path: Path) -> None:
        """With no files, an earlier zip goes, so that nobody uploads it."""
        if self.files:
            outputs.write_outputs({path: packed(self.files)}, outputs.is_intact)
        else:
            outputs.remove_output(path, outputs.is_intact)


def packed(files: dict[str, bytes]) -> bytes:
    return zipped(files, dated=False)
