"""Cutting the student template from the reference: `make template`."""

import re

from rlgrade.common.errors import CommandError
from rlgrade.common.locations import PARTS, REFERENCE, TEMPLATE

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
# These say nothing of any part, so they are kept beside the reference as they are.
HANDOUT = REFERENCE / "handout"


def split(source: str, name: str) -> tuple[str, list[list[str]]]:
    """Return a file's stubs, and the lines of each block that was cut out of it."""
    kept: list[str] = []
    blocks: list[list[str]] = []
    inside = False
    for number, line in enumerate(source.splitlines(), 1):
        if line.strip() in (BEGIN, END):
            if inside == (line.strip() == BEGIN):
                raise CommandError(f"{name}, line {number}: unbalanced {line.strip()}")
            inside = not inside
            if inside:
                blocks.append([])
                indent = line[: len(line) - len(line.lstrip())]
                kept += [f"{indent}raise NotImplementedError"] if indent else []  # Else a helper.
        else:
            (blocks[-1] if inside else kept).append(line)
    if inside:
        raise CommandError(f"{name}: the last {BEGIN} is never closed")
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(kept).rstrip()) + "\n", blocks


def template_files() -> dict[str, str]:
    """Return what student_template/ should hold."""
    files = {path.name: path.read_text("utf-8-sig") for path in HANDOUT.iterdir() if path.is_file()}
    for name in ["core.py", *(f"{part}.py" for part in PARTS)]:
        files[name] = split((REFERENCE / name).read_text("utf-8-sig"), name)[0]
    return files


if __name__ == "__main__":
    TEMPLATE.mkdir(exist_ok=True)
    for name, text in template_files().items():
        (TEMPLATE / name).write_text(text, "utf-8")
