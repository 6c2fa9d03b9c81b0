"""The steps of a build, in order. Any of them may refuse, and nothing is written before the end."""

from collections.abc import Iterable
from dataclasses import dataclass

from rlgrade.author.skipping import cut_for_course
from rlgrade.build import trials
from rlgrade.build.contents import IN_BUNDLE, autograder_files, checker_files
from rlgrade.build.files import Files
from rlgrade.build.imports import missing_from_code, missing_from_stubs
from rlgrade.build.leaks import find_leaks
from rlgrade.build.notebook import FILE_NAME, make_notebook, notebook_file
from rlgrade.build.template import template_files
from rlgrade.common.errors import AuthorError
from rlgrade.result.grader import open_grader
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings

MAX_REASONS = 20  # A stray copy of one solution is dozens of leaks.


@dataclass(frozen=True)
class Build:
    handout: Files
    notebook: bytes
    autograder: Files
    given_helpers: list[str]  # The functions and classes that the stubs hold as they were written.
    without_hidden_cases: list[str]  # Graded names.


def pack(assignment: Assignment, settings: Settings) -> Build:
    """Gather the notebook and both zips' files. Raise AuthorError unless they are fit for use."""
    with open_grader(assignment, settings, confined=True) as grader:
        trials.require_full_marks(grader)
        grader.warm_up()  # This makes the hints, several parts at a time.
        key = grader.harness().key
        template = template_files(assignment, settings)
        notebook = make_notebook(assignment, settings, template)
        handout = template | checker_files(assignment, settings, key) | notebook.plan
        _refuse("students could not run the handout", _missing(assignment, handout))
        trials.require_no_marks(grader)
    # The cells are searched as text, since JSON spells their quotes and line ends otherwise.
    cells = {FILE_NAME: "\n".join(cell.text for cell in notebook.cells).encode()}
    leaks = find_leaks(handout | cells, assignment, settings, key, grader.seed)
    _refuse("the handout would give away secrets", leaks)
    trials.require_working_checker(assignment, handout)
    helpers = [
        f"{part}.{name}"
        for part in settings.points
        for name in cut_for_course(assignment, part, settings.skip, assignment.outline.solved).given
    ]
    return Build(
        handout=handout,
        notebook=notebook_file(notebook.cells),
        autograder=autograder_files(assignment, settings, key),
        given_helpers=helpers,
        without_hidden_cases=trials.names_without_hidden_cases(assignment, settings, key),
    )


def _missing(assignment: Assignment, handout: Files) -> list[str]:
    bundle = {
        name.removeprefix(f"{IN_BUNDLE}/"): content
        for name, content in handout.items()
        if name.startswith(f"{IN_BUNDLE}/")
    }
    return [*missing_from_stubs(assignment, handout), *missing_from_code(assignment, bundle)]


def _refuse(why: str, found: Iterable[str]) -> None:
    reasons = list(found)
    if len(reasons) > MAX_REASONS:
        reasons[MAX_REASONS:] = [f"… and {len(reasons) - MAX_REASONS} more."]
    if reasons:
        raise AuthorError("\n  ".join([f"Nothing was written, since {why}:", *reasons]))
