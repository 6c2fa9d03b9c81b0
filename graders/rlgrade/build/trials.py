"""Trying an assignment before it is handed out: on the reference, and on the stubs."""

import subprocess
import sys
import tempfile
from pathlib import Path

from rlgrade.build.files import Files, encoded, write_tree
from rlgrade.common.errors import AuthorError
from rlgrade.common.text import listing
from rlgrade.key.key import Key
from rlgrade.result.grader import Grader
from rlgrade.result.points import assigned_names
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings
from rlgrade.submission.reading import read_submission


def require_full_marks(grader: Grader) -> None:
    """Grade the reference as a submission, and raise AuthorError unless it passes every check."""
    assignment = grader.assignment
    report = grader.grade(read_submission(assignment.manifest.reference, assignment))
    if failed := [result for result in report.results if result.status != "passed"]:
        raise AuthorError(
            "Nothing was written, since the reference does not get full marks. It fails"
            f" {listing(result.check for result in failed)}.\n\n{failed[0].output}"
        )


def require_no_marks(grader: Grader) -> None:
    """Grade the stubs as they are handed out, and raise AuthorError if they pass any check."""
    assignment = grader.assignment
    stubs = {f"{part}.py": assignment.outline.stubs[part] for part in grader.settings.points}
    with tempfile.TemporaryDirectory(prefix="rlgrade-") as folder:
        write_tree(Path(folder), encoded(stubs))
        report = grader.grade(read_submission(Path(folder), assignment))
    if passed := [result.check for result in report.results if result.passed]:
        raise AuthorError(
            f"Nothing was written, since the untouched stubs pass {listing(passed)}. Put all of the"
            " solution between its markers, or check something that students have to write."
        )


def require_working_checker(assignment: Assignment, handout: Files) -> None:
    """Unpack the handout and solve it. Its own `check` must pass, without what was withheld."""
    with tempfile.TemporaryDirectory(prefix="rlgrade-") as folder:
        write_tree(Path(folder), handout)
        write_tree(Path(folder, "solved"), assignment.reference_files)
        command = [sys.executable, "-m", "rlgrade", "check", "solved"]
        done = subprocess.run(command, cwd=folder, capture_output=True)
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise AuthorError(
            "Nothing was written, since the reference fails the handout's own `check`. A probe or"
            f" a judge may use something that is not handed out, such as `ref`.\n\n{said}"
        )


def names_without_hidden_cases(assignment: Assignment, settings: Settings, key: Key) -> list[str]:
    """List the assigned names whose hidden cases are all among the visible ones."""

    def has_new_case(name: str) -> bool:
        return any(
            {case.blob for case in key.cases(check, "hidden")}
            - {case.blob for case in key.cases(check)}
            for check in assignment.checks_of(name)
        )

    return [name for name in assigned_names(assignment, settings) if not has_new_case(name)]
