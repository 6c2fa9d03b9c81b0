"""One failing case, in full, as plain text."""

import textwrap
from pathlib import Path

from rlgrade.common.text import printable, quoted
from rlgrade.result.pasteable import call_script
from rlgrade.result.values import show, show_chances, show_pair
from rlgrade.spec.check import Case, Check
from rlgrade.spec.failure import Failure


def has_a_call(failure: Failure) -> bool:
    """Say whether the name was called, so that the call can be shown and run again."""
    return failure.kind not in ("no import", "absent", "skipped")


def describe(
    check: Check, case: Case, number: int | None, failure: Failure, folder: Path | None = None
) -> str:
    """Show the call, the expected answer and the given one, the traceback and the prints.

    `number` and `folder` are as `call_script` takes them.
    """
    blocks = []
    if has_a_call(failure):
        source = textwrap.indent(str(call_script(check, case, number, folder)), "  ")
        blocks.append(f"Smallest failing call:\n{source}")
    lines = [printable(failure.message).replace("\n", " ")] if failure.message else []
    if failure.kind == "value":
        lines += [f"First difference: {failure.label}"] if failure.label else []
        lines += show_pair(failure.expected, failure.got, failure.label)
    elif failure.kind == "chance":
        lines.append(show_chances(failure.expected, failure.got, failure.label))
    elif list(case.answer) == [""] and blocks:
        lines.insert(0, show("Expected: ", case.answer[""], quotes_text=True))
    if failure.error or failure.trace:
        title = "Got an exception:" if failure.error else "It was here:"
        lines += [title, quoted(f"{failure.trace}\n{failure.error}".strip())]
    blocks.append("\n".join(lines))
    if failure.printed:
        blocks.append(f"It printed:\n{quoted(failure.printed)}")
    return "\n\n".join(blocks)
