"""Reading and checking a user's own work, as `check` and `pack` both do."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rlgrade.common.parallel import cores
from rlgrade.probe.launch import Launcher
from rlgrade.result.results import Report
from rlgrade.result.selection import warm_up, with_given
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings
from rlgrade.submission.archives import Refused, disk_file, list_folder
from rlgrade.submission.filenames import module_of
from rlgrade.submission.notebook_files import is_export
from rlgrade.submission.reading import Submission, assemble, read_submission, refusal
from rlgrade.view.summary import summarise
from rlgrade.view.terminal import show_ending, show_line, show_verdicts

if TYPE_CHECKING:
    from rlgrade.result.grading import Grading


def part_at(path: Path, assignment: Assignment) -> str | None:
    """Name the part whose file this is. Any other path holds a whole submission."""
    part = module_of(path.name, assignment.parts)
    return part if part and path.is_file() and not is_export(disk_file(path)) else None


def read_work(path: Path, assignment: Assignment) -> Submission:
    """Read a submission. A part's file brings its folder along, but for other copies of itself."""
    part = part_at(path, assignment)
    if not part:
        return read_submission(path, assignment)
    try:
        listed = list_folder(path.parent, assignment.parts)
        others = [file for file in listed if not module_of(file.name, [part])]
        return assemble([disk_file(path), *others], assignment)
    except Refused as error:
        return refusal(str(error), assignment)


@contextmanager
def run_visible(
    submission: Submission, names: list[str], assignment: Assignment, settings: Settings
) -> Iterator["Grading"]:
    """Run the visible cases of these names. More code can be run until the block ends."""
    submission = with_given(submission, assignment, settings)
    with Launcher(assignment, at_home=True) as launcher:
        warm_up(launcher, submission, names)
        # These import NumPy, which the fork servers are now doing too.
        from rlgrade.result.grading import Grading
        from rlgrade.result.home import home_harness

        grading = Grading(home_harness(launcher, settings), submission, settings, threads=cores())
        grading.run(names)
        yield grading


def own_report(grading: "Grading", names: list[str]) -> Report:
    """Give what `show_own_report` ends with. The search is not made twice."""
    from rlgrade.result.home import home_report
    from rlgrade.result.lines import with_lines

    report = home_report(grading, names)
    return with_lines(report, grading, summarise(report).unplaced)


def show_own_report(grading: "Grading", names: list[str], command: str) -> Report:
    """Print the verdicts at once, and only then search for the line of the first failure."""
    from rlgrade.result.home import home_report

    report = home_report(grading, names)
    summary = summarise(report)
    show_verdicts(summary, shown=1)
    if summary.unplaced:
        report = own_report(grading, names)
        show_line(summarise(report).in_full(1)[0])
    show_ending(summary, command, shown=1)
    return report
