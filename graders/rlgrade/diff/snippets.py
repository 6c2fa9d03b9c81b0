"""A failure's input, and the lines of Python that reproduce it."""

import inspect
from collections import defaultdict
from typing import Any

from rlgrade.common.text import listing
from rlgrade.diff.model import Code
from rlgrade.diff.shrink import length_of
from rlgrade.diff.smallest import FailingCase
from rlgrade.result.pasteable import MAX_LINES, Unwritable, call_script, mounting_line, source
from rlgrade.spec.check import short
from rlgrade.spec.manifest import Manifest

MAX_INPUT_LINES = 14  # For each argument.
FIRST_LINES, LAST_LINES = 5, 3  # Those that are shown of a longer one.


def input_code(failing: FailingCase) -> Code:
    probe = failing.check.probe.function
    summary = (inspect.getdoc(probe.load()) or "").partition("\n")[0] if probe else ""
    lines = [f"# {summary}"] if summary else []
    for name, value in failing.case.args.items():
        lines += _assignment_lines(name, value)
    title = "Smallest failing case"
    if failing.length:
        title += f": length {failing.length:,}"
    if failing.is_cut:
        whole = length_of(failing.check, failing.original.args)
        title += f", cut down from {whole:,}" if whole > failing.length else ", cut down"
    return Code(title, "\n".join(lines) or "# No arguments.")


def _assignment_lines(name: str, value: Any) -> list[str]:
    start = f"{name} = "
    try:
        lines = (start + source(value, defaultdict(set), len(start), 0)).split("\n")
    except Unwritable:
        return [f"{start}...  # a {type(value).__name__}"]
    if len(lines) > MAX_INPUT_LINES:
        left_out = len(lines) - FIRST_LINES - LAST_LINES
        lines[FIRST_LINES:-LAST_LINES] = [f"    … {left_out:,} more lines"]
    return lines


def reproduction(failing: FailingCase, manifest: Manifest, in_cells: bool, elsewhere: str) -> Code:
    """Write a script that stops in the debugger just before the failing call.

    It is for the submission's folder or notebook, unless `elsewhere` names a folder with its files.
    """
    in_cells = in_cells and not elsewhere
    check, folder = failing.check, manifest.folder
    number = None if failing.is_cut else failing.number
    script = call_script(check, failing.case, number, folder, may_pickle=True)
    if str(script).count("\n") > 2 * MAX_LINES and failing.number is not None:
        script = call_script(check, failing.original, failing.number, folder)  # Read from the key.
    mounting = mounting_line(folder)  # The submission's folder may lack the given files.
    given = [f"{module}.py" for module in manifest.given_modules]
    name = short(check.name)
    needless = [mounting, f"from {check.part} import {name}"] if in_cells else [mounting]
    stop = f"{name}.METHOD" if name[0].isupper() else name
    lines = [
        f"{mounting}  # Supplies {listing(given)}." if given else mounting,
        *(line for line in script.imports if line not in needless),
        f"breakpoint()  # To stop in the student's code: b {stop}, then c",
        f"answer = {script.call[0]}",
        *script.call[1:],
        "print(answer)",
    ]
    where = "a last cell of the notebook" if in_cells else "the submission's folder"
    title = f"To debug, run this in {elsewhere or where} (there, the code is not confined)"
    return Code(title, "\n".join(lines))
