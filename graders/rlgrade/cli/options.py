"""The options that `check` shares with the staff's commands."""

import shlex
import shutil
import sys
from pathlib import Path

import click

from rlgrade.common import outputs
from rlgrade.common.errors import CommandError
from rlgrade.common.locations import BUNDLE, PACKAGE
from rlgrade.key.opening import open_assignment
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.manifest import FILE_NAME, find_folder
from rlgrade.view.results_file import is_own_json


def _json_path(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path:
        outputs.check_output(path, is_own_json)
    return path


assignment_option = click.option(
    "--assignment",
    "assignment_folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help=f"The folder with the {FILE_NAME}.  [default: this one if it has one, else rlgrade's own]",
)
only_option = click.option(
    "--only",
    metavar="NAME",
    multiple=True,
    help="A part, or one name in it as PART.NAME. May repeat.",
)
json_option = click.option(
    "--json",
    "json_path",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_json_path,
    help="Write Gradescope's results.json here.",
)


def chosen_assignment(folder: Path | None, graded: Path | None = None) -> Assignment:
    """Open the assignment of --assignment, or else the one that is at hand.

    An assignment's code runs unconfined, so one that is found in what is `graded` is refused.
    """
    if folder:
        return open_assignment(folder)
    found = find_folder()
    if graded and found == Path.cwd() and found.resolve().is_relative_to(graded.resolve()):
        raise CommandError(
            f"The {FILE_NAME} here lies inside what is to be graded, so a student may have written"
            " it. Name the assignment with --assignment."
        )
    return open_assignment(found)


def own_assignment(folder: Path | None) -> Assignment:
    """Open the assignment for checking one's own code. In an unpacked handout, that is its own."""
    handout = Path(BUNDLE.relative_to(PACKAGE.parent))
    return chosen_assignment(folder or (handout if (handout / FILE_NAME).is_file() else None))


def typed(command: str, path: Path, assignment_folder: Path | None = None) -> str:
    """Write a command on a path, the way that this user starts rlgrade."""
    program = "rlgrade" if shutil.which("rlgrade") else sys.argv[0]
    if sys.argv[0].endswith("__main__.py"):
        program = "python -m rlgrade"
    quote = (lambda word: f'"{word}"') if sys.platform == "win32" else shlex.quote
    words = [program, command]
    if command != "check" or path != Path("."):
        words.append(quote(str(path)))
    if assignment_folder:
        words += ["--assignment", quote(str(assignment_folder))]
    return " ".join(words)
