"""A repair as staff see it, in a diff and in the class report."""

import textwrap

from rlgrade.spec.repair import Repair

MAX_LINES, MAX_WIDTH = 12, 200  # Of each side, so that a pasted table does not bury the rest.


def edit_text(repair: Repair) -> str:
    """Write the old lines after a minus sign, and the new ones after a plus sign."""
    before, after = _clipped(repair.before), _clipped(repair.after)
    signs = "-" * len(before) + "+" * len(after)
    # Both lose the same indentation, since that may be all that the edit changes.
    lines = textwrap.dedent("\n".join([*before, *after])).split("\n")
    return "\n".join(f"{sign} {line}" for sign, line in zip(signs, lines, strict=False))


def _clipped(code: str) -> list[str]:
    lines = code.expandtabs(4).splitlines()
    shown = [line[:MAX_WIDTH] + "…" if line[MAX_WIDTH:] else line for line in lines[:MAX_LINES]]
    if lines[MAX_LINES:]:
        shown[-1] += " …"
    return shown
