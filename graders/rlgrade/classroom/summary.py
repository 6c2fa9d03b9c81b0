"""What `rlgrade grade-class` says in the terminal."""

import click

from rlgrade.classroom.entries import Student
from rlgrade.classroom.outcomes import Outcome
from rlgrade.classroom.record import Record
from rlgrade.common.errors import CommandError
from rlgrade.common.text import printable

MAX_LINES = 20  # Of one list. The files have it whole.


def sum_up(outcomes: list[Outcome], absent: list[Student], undated: list[Student]) -> None:
    """List what staff should know. Raise CommandError if a submission has no usable grade."""
    if kept := sum(outcome.entry.is_kept for outcome in outcomes):
        say(f"Kept from earlier exports, and marked so in grades.csv: {kept}.")
    say_list(
        "Scores that moved when last graded (changes.csv has each check):",
        [
            f"{who}: {move.before:g} → {move.after:g}, because {move.why}"
            for outcome in outcomes
            for who, move in outcome.latest_moves
        ],
    )
    say_list("No submission, so no grade:", [student.label for student in absent])
    flagged = sorted((each for each in outcomes if each.flags), key=lambda each: each.counts)
    say_list("To look at:", [f"{each.entry.label}: {'; '.join(each.flags)}" for each in flagged])
    say_list("Skipped, as the class has other files of theirs:", [each.label for each in undated])

    errors = []
    if undated:
        errors.append(
            "The class has no dates for the submissions that it had before its class.json, and"
            " keeps them. If this export's are later, add --replace. If not, run the later export."
        )
    if refused := sum(each.entry.is_refused for each in outcomes):
        errors.append(
            f"For {refused} of {len(outcomes)} submissions, it cannot be told whose they are. Do"
            " what their rows say and run their export again, or --drop those rows."
        )
    if faults := sum(bool(each.fault) for each in outcomes) - refused:
        errors.append(
            f"{faults} of {len(outcomes)} submissions could not be graded, through no fault of the"
            " students. Their grades are blank. Run their export again to try once more."
        )
    if stale := sum(each.has_other_points for each in outcomes):
        errors.append(
            f"{stale} of {len(outcomes)} submissions were graded with other parts or points, and"
            " are in no import file. Run their export again to regrade them, or --drop them."
        )
    if errors:
        raise CommandError(" ".join(errors))


def say_adjustments(outcomes: list[Outcome], record: Record) -> None:
    """Say how many adjustments the class has, and which of them have no score to change."""
    if record.adjustments:
        say(f"Adjustments: {len(record.adjustments)}. They stay until --adjust gives others.")
    counted = {each for outcome in outcomes if outcome.counts for each in outcome.adjustments}
    say_list(
        "Adjustments that wait for a graded submission:",
        [f"{each.student}: {each}" for each in record.adjustments if each not in counted],
    )


def say_list(title: str, lines: list[str]) -> None:
    if lines:
        say(title)
    for line in lines[:MAX_LINES]:
        say(f"  {line}")
    if len(lines) > MAX_LINES:
        say(f"  and {len(lines) - MAX_LINES} more")


def say(line: str) -> None:
    click.echo(printable(line.replace("\n", " ")))
