"""Brings each submission's result up to date: by new points alone, or else by grading it."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import click

from rlgrade.classroom import store
from rlgrade.classroom.adjustments.adjustment import Adjustment, by_key, key_of
from rlgrade.classroom.entries import Entry
from rlgrade.classroom.history import Grade, Inputs, new_grade
from rlgrade.classroom.outcomes import Outcome, outcome_of
from rlgrade.common.errors import AuthorError, CommandError
from rlgrade.common.parallel import in_threads
from rlgrade.common.processes import Fault, in_processes
from rlgrade.common.text import printable
from rlgrade.result.grader import Grader
from rlgrade.result.rerun.rescoring import MustRun, Rescorer
from rlgrade.result.results import Report
from rlgrade.spec.settings import Settings
from rlgrade.submission.reading import Submission

WRITERS = 4  # Threads, so that some work while others wait for the disk.
ALREADY_GRADED = "already graded"
RESCORED, PARTLY_RUN, FULLY_RUN = WAYS = "rescored", "partly run", "fully run"
Task = tuple[Submission, Report]  # A submission, and its earlier report or an empty one.


@dataclass
class _Run:
    grader: Grader
    out: Path
    adjustments: dict[str, list[Adjustment]]  # By student.
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # By the name of the results file.
    ways: dict[str, str] = field(default_factory=dict)  # How each result came about, likewise.

    def __post_init__(self) -> None:
        self.rescorer = Rescorer(self.grader.assignment, self.grader.settings)

    def inputs(self, entry: Entry) -> Inputs:
        return Inputs(entry.digest, self.grader.version, self.grader.settings.public, entry.unread)

    def settle(self, entry: Entry) -> None:
        """Give an entry its outcome, unless code has to run for that."""
        if entry.fault:
            self.fail(entry, entry.fault)
        elif entry.is_kept:
            self.keep(entry)
        else:
            self.reuse(entry)

    def fail(self, entry: Entry, fault: str) -> None:
        """Leave a grade blank. The scores that it moved through before are still listed."""
        grade = store.load_if_whole(self.out, entry.results)
        moves = grade.moves if grade else ()
        self.outcomes[entry.results] = Outcome(replace(entry, fault=fault), moves=moves)

    def keep(self, entry: Entry) -> None:
        """Take an entry that the export lacks as it was last graded, with today's points."""
        grade = store.load_if_whole(self.out, entry.results)
        if not grade or grade.inputs.submission != entry.digest:
            self.fail(entry, "its result is missing or damaged, and this export lacks its files.")
            return
        inputs = self.inputs(entry)
        grade = self.rescore(entry, grade) or self.refresh(entry, grade)
        self.outcomes[entry.results] = replace(
            outcome_of(entry, grade),
            is_outdated=grade.inputs != inputs,
            has_other_points=grade.inputs.scale != inputs.scale,
        )

    def rescore(self, entry: Entry, grade: Grade) -> Grade | None:
        """Give a grade today's points and visibility, unless it has them or code has to run."""
        inputs = grade.inputs.with_scoring_of(self.inputs(entry))
        if inputs == grade.inputs:
            return None
        try:
            report = self.rescorer.rescored(grade.report, Settings(**grade.inputs.settings))
        except MustRun:
            return None
        self.ways[entry.results] = RESCORED
        return self.save(entry, new_grade(report, inputs, [(grade, [])]))

    def stored(self, entry: Entry) -> Grade | None:
        """Return an entry's own grade. Set a damaged one aside."""
        path = store.results_path(self.out, entry.results)
        try:
            return store.load(path)
        except store.Damaged:
            kept = store.set_aside(path)
            warning = f"{path} was edited or damaged. It is kept as {kept.name}, and graded again."
            click.echo(printable(warning), err=True)
            return None

    def reuse(self, entry: Entry) -> None:
        """Take an entry's stored result, if that is up to date or needs only other points."""
        grade, inputs = self.stored(entry), self.inputs(entry)
        if not grade or grade.inputs.with_scoring_of(inputs) != inputs:
            return
        if grade.inputs == inputs:
            self.ways[entry.results] = ALREADY_GRADED
            grade = self.refresh(entry, grade)
        else:
            grade = self.rescore(entry, grade)
        if grade:
            self.outcomes[entry.results] = outcome_of(entry, grade)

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

    def read(self, entries: list[Entry]) -> Iterator[tuple[Entry, Task]]:
        """Read submissions one at a time. One that cannot be read gets no grade."""
        for entry in entries:
            assert entry.read
            try:
                submission = entry.read()
            except CommandError as error:
                self.fail(entry, error.message)
                continue
            digest, unread = store.digest_of(submission), store.digest_of_unread(submission)
            if (digest, unread) != (entry.digest, entry.unread):  # It was edited during this run.
                entry = replace(entry, digest=digest, unread=unread, sent="")
            earlier = self.earlier_grades(entry)
            yield entry, (submission, earlier[0][0].report if earlier else Report([]))

    def grade(self, task: Task) -> Report:
        submission, earlier = task
        return self.grader.grade(submission, threads=1, earlier=earlier)

    def take(self, entry: Entry, report: Report) -> None:
        """Make a new report the entry's grade."""
        grade = self.save(entry, new_grade(report, self.inputs(entry), self.earlier_grades(entry)))
        self.outcomes[entry.results] = outcome_of(entry, grade)
        if not report.basis or report.basis.ran == list(self.grader.settings.points):
            self.ways[entry.results] = FULLY_RUN
        else:
            self.ways[entry.results] = PARTLY_RUN if report.basis.ran else RESCORED

    def adjustments_of(self, entry: Entry) -> tuple[Adjustment, ...]:
        keys = map(key_of, entry.students)
        return tuple(each for key in keys for each in self.adjustments.get(key, []))

    def refresh(self, entry: Entry, grade: Grade) -> Grade:
        """Write a grade again if only its adjustments have changed."""
        return grade if grade.adjustments == self.adjustments_of(entry) else self.save(entry, grade)

    def save(self, entry: Entry, grade: Grade) -> Grade:
        grade = replace(grade, adjustments=self.adjustments_of(entry))
        store.save(store.results_path(self.out, entry.results), grade)
        return grade

    def earlier_grades(self, entry: Entry) -> list[tuple[Grade, list[str]]]:
        """Return the entry's own last grade, or else those of the submissions that it replaced."""
        if own := store.load_if_whole(self.out, entry.results):
            return [(own, [])]
        return [
            (grade, who)
            for name, who in entry.earlier_results.items()
            if (grade := store.load_if_whole(self.out, name))
        ]


def grade_entries(
    entries: list[Entry], adjustments: list[Adjustment], grader: Grader, out: Path, jobs: int
) -> list[Outcome]:
    """Return every entry's outcome. Each new result is on disk as soon as it is known."""
    run = _Run(grader, out, by_key(adjustments))
    in_threads(run.settle, entries, WRITERS)
    pending = [entry for entry in entries if entry.results not in run.outcomes]
    done = Counter(run.ways.values())[ALREADY_GRADED]
    click.echo(f"{done} already graded, {len(pending)} to grade.")
    if pending and run.warm_up(pending):
        click.echo(grader.confinement)
        graded = in_processes(run.grade, run.read(pending), jobs)
        with click.progressbar(
            graded, len(pending), "Grading", show_pos=True, file=sys.stderr
        ) as bar:
            for entry, report in bar:
                if isinstance(report, Fault):
                    run.fail(entry, report.message)
                else:
                    run.take(entry, report)
    counts = Counter(run.ways.values())
    if any(counts[way] for way in WAYS):
        click.echo(", ".join(f"{counts[way]} {way}" for way in WAYS) + ".")
    return [run.outcomes[entry.results] for entry in entries]
