"""Wording what a name relies on, where that is why it fails."""

from rlgrade.common.text import listing, printable
from rlgrade.result.diagnosis.stopping import stopped_early, when_to_stop
from rlgrade.result.grading import Grading
from rlgrade.spec.check import part_of
from rlgrade.submission.places import place

STATES = {"not started": "is not started", "absent": "is missing"}


def to_fix(grading: Grading, blamed: list[str]) -> tuple[str, ...]:
    """List these names, but put the place of the error for those whose file does not import."""
    return tuple(dict.fromkeys(_broken_place(grading, name) or name for name in blamed))


def culprits(grading: Grading, blamed: list[str]) -> str:
    """Name the names at the root of a failure, or the files if they do not import."""
    roots = [name for name in blamed if not (grading.unearned(name) and grading.blame(name))]
    return ", and on ".join(dict.fromkeys(_culprit(grading, name) for name in roots or blamed))


def cause_elsewhere(grading: Grading, name: str) -> str:
    """Say which other names a student should see to first, if any."""
    advice = advice_on_stopping(grading, name)
    at_fault = culprits(grading, grading.blame(name))
    if name in grading.loans.borrowed:
        return f"this relies on {at_fault}. Fix that first, but expect a mistake here too.{advice}"
    if at_fault:
        return f"this relies on {at_fault}. Fix that first.{advice}"
    if (inexact := grading.inexact.get(name)) and not grading.hidden:
        return (
            f"{listing([f'`{each}`' for each in inexact])} is within the tolerance but not exact, "
            "and its error may grow here. Make that more exact first. If it is the only cause, "
            f"grading takes no points for it.{advice}"
        )
    return ""


def advice_on_stopping(grading: Grading, name: str) -> str:
    """Give a sentence to append, if a name relies on an iteration that may stop too soon."""
    runs, key = grading.runs, grading.harness.key
    early = [
        other
        for other in grading.blame(name)
        if any(stopped_early(run, key) for run in runs[other])
    ]
    advice = [when_to_stop(runs[other]) for other in [*early, *grading.inexact.get(name, [])]]
    return "".join(f" {text}" for text in dict.fromkeys(advice) if text)


def _culprit(grading: Grading, name: str) -> str:
    if where := _broken_place(grading, name):
        file = f"{part_of(name)}.py"
        return f"{file}, which does not import" + ("" if where == file else f" ({where})")
    if name in grading.settings.skip:
        return f"`{name}`, which is not assigned, and is not as the reference has it"
    if name not in grading.assigned:
        return f"`{name}`, whose mistake is charged once, to another name that uses it"
    if all(run.passed for run in grading.runs[name]):
        return f"`{name}`, which passes but is not quite the reference's"
    extra = "is extra credit and " if name in grading.settings.extra else ""
    return f"`{name}`, which {extra}{STATES.get(grading.kind(name), 'fails')}"


def _broken_place(grading: Grading, name: str) -> str:
    """If a name's file does not import, give the line that stops it, or else the file."""
    if grading.kind(name) != "no import":
        return ""
    failure = grading.runs[name][0].failure
    if failure and failure.last_line:
        return printable(place(grading.submission.files, *failure.last_line))
    return f"{part_of(name)}.py"
