"""handout.ipynb: the README's text, with each part's stubs as cells under its section."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from packaging.requirements import Requirement

from rlgrade.build.examples import Examples
from rlgrade.build.files import Files, rendered
from rlgrade.build.part_cells import part_cells, parts_in_cells
from rlgrade.build.readme import CHECKING_HEADING, parts_named
from rlgrade.build.requirements import FOR_CHECKING, needs_torch, requirements
from rlgrade.build.template import FOR_PYTEST, README
from rlgrade.common import outputs
from rlgrade.common.locations import BUNDLE, PACKAGE
from rlgrade.result.experiments import has_experiments
from rlgrade.result.points import assigned_names
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.check import part_of
from rlgrade.spec.settings import Settings
from rlgrade.view.notebook import check_call

FILE_NAME = "handout.ipynb"
ONLY_FOR_THE_TERMINAL = {"gradescope-utils", "pytest", "pytest-timeout", "watchfiles"}
FENCED = r"^(?P<fence>```+|~~~+)(?P<language>.*)\n(?P<code>(?:.*\n)*?)(?P=fence)[ \t]*$"
FENCED_OR_HEADING = re.compile(rf"{FENCED}|^(?P<level>#+) .*", re.MULTILINE)
AS_A_FILE = (
    "This part's names cannot share the notebook with the others', so it is one cell. Running that"
    " cell writes `{}.py`, in place of any file of that name."
)


class Cell(NamedTuple):
    is_code: bool
    text: str


class Section(NamedTuple):
    text: str
    parts: list[str]  # Those whose cells follow it.


class Notebook(NamedTuple):
    cells: list[Cell]
    plan: Files  # To add to the handout: what notebook/unpacking.py needs to know.


def make_notebook(assignment: Assignment, settings: Settings, template: Files) -> Notebook:
    """Write the notebook that goes with these files for students."""
    title, readme = _without_title(template[README].decode(), assignment)
    sections = _sections(_with_own_checking(readme, assignment, settings), assignment, settings)
    parts = [part for section in sections for part in section.parts]
    in_cells = parts_in_cells(parts, assignment)
    # By this name, the first cell tells its handout from that of another assignment.
    mark = outputs.digest(assignment.manifest.title.encode())[:8]
    plan_file = f"{PACKAGE.name}/{BUNDLE.name}/notebook-{mark}.json"
    cells = [
        Cell(False, f"{title}\n\n{rendered('notebook_opening.md', part=parts[0])}"),
        Cell(True, rendered("notebook_set_up.py.txt", plan_file=plan_file)),
        *_body(sections, in_cells, assignment),
        Cell(False, rendered("notebook_closing.md")),
        Cell(True, "check()"),
    ]
    return Notebook(
        [Cell(is_code, text.strip("\n")) for is_code, text in cells if text.strip()],
        {plan_file: _plan(assignment, settings, template, in_cells)},
    )


def notebook_file(cells: list[Cell]) -> bytes:
    """Write a sealed .ipynb file."""
    import nbformat  # An autograder has this module, but not that library.

    v4: Any = nbformat.v4  # It has no annotations.
    notebook = v4.new_notebook(
        cells=[
            (v4.new_code_cell if is_code else v4.new_markdown_cell)(text, id=f"cell-{number}")
            for number, (is_code, text) in enumerate(cells, 1)
        ],
        metadata={
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
            "rlgrade": {"seal": outputs.BLANK_SEAL},
        },
    )
    nbformat.validate(notebook)
    return outputs.sealed(f"{v4.writes(notebook)}\n".encode())


def is_own_notebook(data: bytes) -> bool:
    return data.startswith(b'{\n "cells"') and outputs.is_intact(data)


def _plan(
    assignment: Assignment, settings: Settings, template: Files, in_cells: list[str]
) -> bytes:
    manifest = assignment.manifest
    needs = [line for line in FOR_CHECKING if Requirement(line).name not in ONLY_FOR_THE_TERMINAL]
    left_packed = {README, *FOR_PYTEST, *(f"{part}.py" for part in settings.points)}
    plan = {
        "files": sorted(template.keys() - left_packed),
        "requires": requirements(needs, manifest).splitlines(),
        "needs_torch": needs_torch(manifest),
        "stubs": {part: assignment.outline.stubs[part] for part in in_cells},
    }
    return json.dumps(plan, indent=1).encode()


def _without_title(readme: str, assignment: Assignment) -> tuple[str, str]:
    first, _, rest = readme.partition("\n")
    return (first, rest) if first.startswith("# ") else (f"# {assignment.manifest.title}", readme)


def _headings(text: str) -> list[re.Match[str]]:
    return [found for found in FENCED_OR_HEADING.finditer(text) if found["level"]]


def _with_own_checking(readme: str, assignment: Assignment, settings: Settings) -> str:
    """Put the notebook's instructions in place of the terminal's."""
    first = assigned_names(assignment, settings)[0]
    own = rendered(
        "notebook_checking.md",
        first_check=check_call(first, assignment.names),
        part=part_of(first),
        has_experiments=has_experiments(assignment.manifest),
    )
    headings = _headings(readme)
    old = next((each for each in headings if CHECKING_HEADING.match(each[0])), None)
    if not old:
        return f"{own}\n{readme}"
    deepest = max(len(old["level"]), 2)
    ends = [h.start() for h in headings if h.start() > old.start() and len(h["level"]) <= deepest]
    return f"{readme[: old.start()]}{own}\n{readme[min(ends, default=len(readme)) :]}"


def _sections(readme: str, assignment: Assignment, settings: Settings) -> list[Section]:
    """Cut the text at its headings. A part goes under the first that names it, or a new one."""
    starts = [heading.start() for heading in _headings(readme) if heading["level"] == "##"]
    sections, unplaced = [], [part for part in assignment.parts if part in settings.points]
    for start, end in zip([0, *starts], [*starts, None], strict=True):
        text = readme[start:end]
        named = parts_named(text.partition("\n")[0], unplaced) if text.startswith("## ") else []
        sections.append(Section(text, named))
        unplaced = [part for part in unplaced if part not in named]
    return sections + [Section(f"## {part}.py", [part]) for part in unplaced]


def _body(sections: list[Section], in_cells: list[str], assignment: Assignment) -> Iterator[Cell]:
    examples, parts_have_begun = Examples(assignment), False
    for text, parts in sections:
        parts_have_begun = parts_have_begun or bool(parts)
        yield from [Cell(False, text)] if parts_have_begun else _with_examples(text, examples)
        for part in parts:
            if len(parts) > 1:
                yield Cell(False, f"### {part}.py")
            if part not in in_cells:
                yield Cell(False, AS_A_FILE.format(part))
            yield from (Cell(True, code) for code in part_cells(part, in_cells, assignment))


def _with_examples(text: str, examples: Examples) -> Iterator[Cell]:
    """Make a code cell of each example that can run, and drop the output that is shown after it."""
    start = 0
    for block in FENCED_OR_HEADING.finditer(text):
        language, before = (block["language"] or "").strip(), text[start : block.start()]
        if language == "python" and examples.accept(block["code"]):
            yield from [Cell(False, before), Cell(True, block["code"])]
            start = block.end()
        elif language == "text" and start and before.isspace():
            start = block.end()
    yield Cell(False, text[start:])
