"""One failing case, in full, as plain text."""

import textwrap
from pathlib import Path

from rlgrade.common.text import folded, printable, quoted
from rlgrade.result.pasteable import call_script
from rlgrade.result.values import show, show_chances, show_pair
from rlgrade.spec.check import Case, Check
from rlgrade.spec.failure import Failure, Return

MAX_SHOWN = 12  # Variables.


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
        lines.append(show_chances(failure))
    elif list(case.answer) == [""] and blocks:
        lines.insert(0, show("Expected: ", case.answer[""], quotes_text=True))
    if failure.error or failure.trace:
        title = "Got an exception:" if failure.error else "It was here:"
        if failure.kind == "raised" and not failure.last_line:
            title = "The check got an exception in calling the code, or in using what it gave:"
        lines += [title, _traceback(failure)]
    if values := _values_on_the_line(failure):
        lines += ["On that line:", quoted(values)]
    if failure.returned:
        lines += _how_it_returned(failure.returned, failure)
    blocks.append("\n".join(lines))
    if failure.printed:
        blocks.append(f"It printed:\n{quoted(folded(failure.printed))}")
    return "\n\n".join(blocks)


def _traceback(failure: Failure) -> str:
    """Quote the student's frames and the exception, with the name that may have been meant."""
    error = failure.error
    if failure.suggestion and failure.exception != "NotImplementedError":
        error = f"{error.removesuffix('.')}. Did you mean: {failure.suggestion!r}?"
    return quoted(f"{failure.trace}\n{error}".strip())


def _values_on_the_line(failure: Failure) -> str:
    shown = [each for each in failure.variables if each.text and each.source != "self"]
    return "\n".join(f"{each.source} = {each.text}" for each in shown[:MAX_SHOWN])


def _how_it_returned(returned: Return, failure: Failure) -> list[str]:
    name = f"`{printable(returned.function)}`"
    if returned.ending == "ran off the end":
        return [f"{name} reached its end, and none of its `return`s ran."]
    where = quoted(f"{returned.place}\n    {returned.code}")
    if failure.kind == "raised":
        value = printable(returned.value)
        return [f"It was using what {name} had returned, which is {value}:", where]
    if returned.ending == "one of several" or (
        failure.is_wrong_form and returned.ending == "only return"
    ):
        return [f"{name} returned here:", where]
    return []
