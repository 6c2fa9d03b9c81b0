"""Grades those submissions of a class that have no up-to-date result."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import click

from rlgrade.classroom import store
from rlgrade.classroom.entries import Entry
from rlgrade.classroom.history import Grade, Inputs, new_grade
from rlgrade.classroom.outcomes import Outcome, outcome_of
from rlgrade.common.errors import AuthorError, CommandError
from rlgrade.common.processes import Fault, in_processes
from rlgrade.common.text import printable
from rlgrade.result.grader import Grader
from rlgrade.result.results import Report
from rlgrade.submission.reading import Submission


@dataclass
class _Run:
    grader: Grader
    out: Path
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # By the name of the results file.

    def inputs(self, entry: Entry) -> Inputs:
        return Inputs(entry.digest, self.grader.version, self.grader.settings.public)

    def fail(self, entry: Entry, fault: str) -> None:
        """Leave a grade blank. The scores that it moved through before are still listed."""
        grade = store.load_if_whole(self.out, entry.results)
        moves = grade.moves if grade else ()
        self.outcomes[entry.results] = Outcome(replace(entry, fault=fault), moves=moves)

    def keep(self, entry: Entry) -> None:
        """Take an entry that the export lacks as it was last graded."""
        grade = store.load_if_whole(self.out, entry.results)
        if not grade or grade.inputs.submission != entry.digest:
            self.fail(entry, "its result is missing or damaged, and this export lacks its files.")
            return
        self.outcomes[entry.results] = replace(
            outcome_of(entry, grade),
            is_outdated=grade.inputs != self.inputs(entry),
            has_other_points=grade.inputs.points != self.grader.settings.points,
        )

    def reuse(self, entry: Entry) -> bool:
        """Take an entry's stored result, if that is up to date."""
        path = store.results_path(self.out, entry.results)
        try:
            grade = store.load(path)
        except store.Damaged:
            kept = store.set_aside(path)
            warning = f"{path} was edited or damaged. It is kept as {kept.name}, and graded again."
            click.echo(printable(warning), err=True)
            return False
        if not grade or grade.inputs != self.inputs(entry):
            return False
        self.outcomes[entry.results] = outcome_of(entry, grade)
        return True

    def warm_up(self, pending: list[Entry]) -> bool:
        """Start the grader. If it fails, that is its fault for all who are waiting."""
        try:
            self.grader.warm_up()
        except AuthorError as error:  # Its traceback is shown once, and not in every row.
            click.echo(printable(error.message), err=True)
            fault = "the assignment has an error, which must be mended first."
        except Exception as error:
            fault = Fault.of(error).message
        else:
            return True
        for entry in pending:
            self.fail(entry, fault)
        return False

    def read(self, entries: list[Entry]) -> Iterator[tuple[Entry, Submission]]:
        """Read submissions one at a time. One that cannot be read gets no grade."""
        for entry in entries:
            assert entry.read
            try:
                submission = entry.read()
            except CommandError as error:
                self.fail(entry, error.message)
            else:
                yield replace(entry, digest=store.digest_of(submission)), submission

    def save(self, entry: Entry, report: Report) -> None:
        grade = new_grade(report, self.inputs(entry), self.earlier_grades(entry))
        store.save(store.results_path(self.out, entry.results), grade)
        self.outcomes[entry.results] = outcome_of(entry, grade)

    def earlier_grades(self, entry: Entry) -> list[tuple[Grade, list[str]]]:
        """Return the entry's own last grade, or else those of the submissions that it replaced."""
        if own := store.load_if_whole(self.out, entry.results):
            return [(own, [])]
        return [
            (grade, who)
            for name, who in entry.earlier_results.items()
            if (grade := store.load_if_whole(self.out, name))
        ]


def grade_entries(entries: list[Entry], grader: Grader, out: Path, jobs: int) -> list[Outcome]:
    """Return every entry's outcome. Each new result is on disk as soon as it is known."""
    run = _Run(grader, out)
    done, pending = 0, []
    for entry in entries:
        if entry.fault:
            run.fail(entry, entry.fault)
        elif entry.is_kept:
            run.keep(entry)
        elif run.reuse(entry):
            done += 1
        else:
            pending.append(entry)
    click.echo(f"{done} already graded, {len(pending)} to grade.")
    if pending and run.warm_up(pending):
        click.echo(grader.confinement)
        graded = in_processes(partial(grader.grade, threads=1), run.read(pending), jobs)
        with click.progressbar(
            graded, len(pending), "Grading", show_pos=True, file=sys.stderr
        ) as bar:
            for entry, report in bar:
                if isinstance(report, Fault):
                    run.fail(entry, report.message)
                else:
                    run.save(entry, report)
    return [run.outcomes[entry.results] for entry in entries]
