"""A failure's input, and the lines of Python that reproduce it."""

from collections import defaultdict

from rlgrade.spec.check import short
from rlgrade.result.pasteable import MAX_LINES, call_source, source
from rlgrade.diff.model import Code
from rlgrade.diff.shrink import count_steps
from rlgrade.diff.smallest import FailingCase

MAX_INPUT_LINES = 14  # For each argument.


def input_code(failing: FailingCase) -> Code:
    lines = []
    if failing.check.probe:
        lines.append("# " + (failing.check.probe.__doc__ or "").partition("\n")[0])
    for key, value in failing.case.args.items():
        written = f"{key} = {source(value, defaultdict(set), len(key) + 3, 0)}".split("\n")
        if len(written) > MAX_INPUT_LINES:
            written[5:-3] = [f"    … {len(written) - 8:,} more lines"]
        lines += written
    title, steps = "Smallest failing case", failing.steps
    if steps:
        title += f": {steps:,} step{'s' * (steps != 1)}"
    if failing.case is not failing.original:
        title += f", cut down from {count_steps(failing.original.args):,}"
    return Code(title, "\n".join(lines) or "# No arguments.")


def reproduction(failing: FailingCase) -> Code:
    """Write a script that stops in the debugger just before the failing call."""
    check, cut = failing.check, failing.case is not failing.original
    call = call_source(check, failing.case, None if cut else failing.number)
    if cut and call.count("\n") > 2 * MAX_LINES and failing.number is not None:
        call = call_source(check, failing.original, failing.number)  # It is read from the key.
    lines = call.split("\n")
    imports = [line for line in lines if line.startswith(("import ", "from "))]
    if not any("rlgrade.checks" in line for line in imports):
        imports.insert(0, "import rlgrade.checks  # Supplies core.py.")
    called = [line for line in lines if not line.startswith(("import ", "from ", "#"))]
    stop = short(check.name) + ".METHOD" * short(check.name)[0].isupper()
    script = [
        *imports,
        f"breakpoint()  # To stop in the student's code: b {stop}, then c",
        f"answer = {called[0]}",
        *called[1:],
        "print(answer)",
    ]
    title = "To debug, run this in the submission's folder (there, the code is not confined)"
    return Code(title, "\n".join(script))
