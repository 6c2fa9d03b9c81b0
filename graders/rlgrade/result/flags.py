"""What staff should look at: points that were lost to files, and not to wrong answers."""

from collections import defaultdict

from rlgrade.result.grading import Grading
from rlgrade.result.stops import stops_behind
from rlgrade.spec.check import part_of, short
from rlgrade.submission.effects import defined

MAX_FILES = 3  # Named for one part.
FILE_ERRORS = (
    *("ModuleNotFoundError", "ImportError", "SyntaxError", "IndentationError", "TabError"),
    *("FileNotFoundError", "PermissionError"),
)


def file_flags(grading: Grading, names: list[str]) -> list[str]:
    """Write a line for each kind of loss among these names."""
    submission, losses = grading.submission, defaultdict(list)
    for name in (name for name in grading.failed() if name in names):
        part = part_of(name)
        if part in submission.problems:
            losses["file problem"].append(submission.problems[part].removesuffix("."))
        elif grading.kind(name) == "no import":
            losses["syntax error"].append(f"{part}.py")
        elif submission.undefined.get(name):
            losses["not defined in the notebook"].append(name)
        elif kind := _kind_of_loss(grading, name):
            losses[kind].append(name)
        if others := submission.passed_over.get(part):
            losses["passed over"] += others[:MAX_FILES]
    return [f"{kind}: {', '.join(dict.fromkeys(each))}" for kind, each in losses.items()]


def _kind_of_loss(grading: Grading, name: str) -> str:
    failures = [failure for run in grading.runs[name] for failure in run.failures if failure]
    if failures and stops_behind(grading.top_level, name, failures[0]):
        return "needs a top-level line that stopped"
    if any(failure.exception in FILE_ERRORS for failure in failures):
        return "needs a library, file or process that it cannot have"
    if grading.kind(name) in ("absent", "not started") and _is_in_another_file(grading, name):
        return "written in another file"
    return "missing name" if grading.kind(name) == "absent" else ""


def _is_in_another_file(grading: Grading, name: str) -> bool:
    return any(
        short(name) in defined(statement)
        for module, statements in grading.uses.statements.items()
        if module != part_of(name)
        for statement in statements
    )
