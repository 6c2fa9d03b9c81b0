"""The assignment and the settings that a class is graded by, which no run changes unasked."""

import shlex
from pathlib import Path

from rlgrade.classroom import store
from rlgrade.classroom.record import Homework, Record
from rlgrade.classroom.summary import say
from rlgrade.common.errors import CommandError
from rlgrade.common.text import listing
from rlgrade.result.points import assigned_names, total_points
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings

MAX_NAMES = 3  # In one message.


def check_assignment(out: Path, record: Record | None, assignment: Assignment) -> None:
    """Refuse an assignment that has another title than the class's, or lacks a name of it.

    Its folder does not count, since that may have moved. Nor do new names or changed checks.
    """
    earlier = record.assignment if record and record.assignment else _from_results(out)
    title = assignment.manifest.title
    lacking = [name for name in earlier.names if name not in assignment.names]
    if earlier.title not in ("", title):
        why = f"was graded by “{earlier.title}”, and this run's assignment is “{title}”"
    elif lacking:
        why = f"was graded on {listing(lacking, MAX_NAMES)}, which “{title}” lacks"
    else:
        return
    advice = "If this is another homework, choose another --out."
    if earlier.folder != str(assignment.manifest.folder):
        folder = shlex.quote(earlier.folder or "DIR")
        advice = f"To go on with the class's own, give --assignment {folder}. {advice}"
    raise CommandError(
        f"The class in {out} {why}. Nothing was changed. {advice} To regrade the class by this"
        " assignment, add --change-assignment."
    )


def _from_results(out: Path) -> Homework:
    """Find out what can be of the assignment of a class whose record does not name it."""
    grades = (store.load_if_whole(out, name) for name in store.results_names(out))
    names = (result.name for grade in grades if grade for result in grade.report.results)
    return Homework(names=list(dict.fromkeys(names)))


def settle_terms(out: Path, record: Record, assignment: Assignment, given: Settings) -> Settings:
    """Return the settings to grade by, and note them and the assignment in the record.

    Without --config, a class that has had a settings file keeps what that said. Any other class
    follows its assignment's defaults.
    """
    if given.file or record.uses_defaults or not record.settings:
        settings = given
        record.settings, record.needs_config = given.public, bool(given.seed)
        record.uses_defaults = not given.file
    else:
        settings = _kept_settings(out, record, assignment)
        if settings != given:
            points = total_points(assignment, settings)
            say(f"Using the settings that the class was graded with: {points:g} points.")
    names = assigned_names(assignment, settings)
    record.assignment = Homework(assignment.manifest.title, names, str(assignment.manifest.folder))
    return settings


def _kept_settings(out: Path, record: Record, assignment: Assignment) -> Settings:
    if record.needs_config:
        is_upgraded = not any(entry.source for entry in record.entries)
        why = "a secret seed is never stored"
        if is_upgraded:
            why = "its results may not tell all of it"
        raise CommandError(
            f"The class in {out} was graded with a settings file, and {why}. Give that file again,"
            " with --config."
        )
    settings = Settings(**record.settings)
    mentioned = [*settings.points, *settings.name_points, *settings.skip, *settings.extra]
    if gone := [each for each in dict.fromkeys(mentioned) if not assignment.checks_of(each)]:
        raise CommandError(
            f"The settings of the class in {out} have {listing(gone, MAX_NAMES)}, which the"
            " assignment lacks. Give new ones with --config. An empty file gives the defaults."
        )
    return settings
