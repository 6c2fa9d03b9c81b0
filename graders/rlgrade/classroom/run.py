"""Grades those submissions of a class that have no up-to-date result."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import click

from rlgrade.common.errors import CommandError
from rlgrade.result.results import Report
from rlgrade.spec.settings import Settings
from rlgrade.classroom import store
from rlgrade.classroom.entries import Entry
from rlgrade.classroom.outcomes import Outcome, outcome_of
from rlgrade.classroom.pool import fault_in_words, grade_all
from rlgrade.result.grader import Grader
from rlgrade.submission.reading import Submission
from rlgrade.common.text import printable


@dataclass
class _Run:
    grader: Grader
    settings: Settings
    out: Path
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # By the name of the results file.

    def inputs(self, entry: Entry) -> store.Inputs:
        return store.inputs_of(entry.digest, self.grader.version, self.settings)

    def stored(self, name: str) -> store.Stored | None:
        """Return a result if it is there and whole."""
        try:
            return store.load(store.results_path(self.out, name))
        except store.Damaged:
            return None

    def fail(self, entry: Entry, fault: str) -> None:
        """Leave a grade blank. The scores that it moved through before are still listed."""
        stored = self.stored(entry.results)
        moves = tuple(stored["extra_data"]["moves"]) if stored else ()
        self.outcomes[entry.results] = Outcome(replace(entry, fault=fault), moves=moves)

    def keep(self, entry: Entry) -> None:
        """Take an entry that the export lacks as it was last graded."""
        stored = self.stored(entry.results)
        if not stored or stored["extra_data"]["inputs"]["submission"] != entry.digest:
            self.fail(entry, "its result is missing or damaged, and this export lacks its files.")
            return
        inputs = stored["extra_data"]["inputs"]
        self.outcomes[entry.results] = replace(
            outcome_of(entry, stored),
            is_outdated=inputs != self.inputs(entry),
            has_other_points=inputs["settings"]["points"] != self.settings.points,
        )

    def reuse(self, entry: Entry) -> bool:
        """Take an entry's stored result, if that is up to date."""
        path = store.results_path(self.out, entry.results)
        try:
            stored = store.load(path)
        except store.Damaged:
            kept = store.set_aside(path)
            warning = f"{path} was edited or damaged. It is kept as {kept.name}, and graded again."
            click.echo(printable(warning), err=True)
            return False
        if not stored or stored["extra_data"]["inputs"] != self.inputs(entry):
            return False
        self.outcomes[entry.results] = outcome_of(entry, stored)
        return True

    def warm_up(self, pending: list[Entry]) -> bool:
        """Start the grader. If it fails, that is its fault for all who are waiting."""
        try:
            self.grader.warm_up()
        except Exception as error:
            for entry in pending:
                self.fail(entry, fault_in_words(error))
            return False
        return True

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
        names = {entry.results: []} if self.stored(entry.results) else entry.earlier_results
        earlier = [(old, who) for name, who in names.items() if (old := self.stored(name))]
        path = store.results_path(self.out, entry.results)
        stored = store.save(path, report, self.inputs(entry), earlier)
        self.outcomes[entry.results] = outcome_of(entry, stored)


def grade_entries(
    entries: list[Entry], grader: Grader, settings: Settings, out: Path, jobs: int
) -> list[Outcome]:
    """Return every entry's outcome. Each new result is on disk as soon as it is known."""
    run = _Run(grader, settings, out)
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
        graded = grade_all(partial(grader.grade, threads=1), run.read(pending), jobs)
        with click.progressbar(
            graded, len(pending), "Grading", show_pos=True, file=sys.stderr
        ) as bar:
            for entry, report in bar:
                if isinstance(report, str):
                    run.fail(entry, report)
                else:
                    run.save(entry, report)
    return [run.outcomes[entry.results] for entry in entries]
