"""The student's code for a name, beside the reference's."""

import ast
import difflib
import itertools

from rlgrade.diff.model import Line, Listing
from rlgrade.result.grading import Grading
from rlgrade.result.patching import reference_uses
from rlgrade.spec.check import part_of, short
from rlgrade.submission.effects import defined
from rlgrade.submission.places import origin
from rlgrade.submission.uses import Uses

CONTEXT = 5  # Equal lines that are kept on each side of a difference.
MAX_LINES, MAX_WIDTH = 300, 200
MARKERS = ("# BEGIN SOLUTION", "# END SOLUTION")
DOCUMENTED = ast.FunctionDef | ast.ClassDef


def beside_reference(grading: Grading, name: str) -> Listing:
    """Line the two up, and leave out the middle of a long stretch in which they agree."""
    assignment = grading.assignment
    ours = _lines(grading.submission.files, grading.uses, name, assignment.names)
    theirs = _lines(assignment.reference_files, reference_uses(assignment), name, assignment.names)
    our_texts, their_texts = ([line.text.strip() for line in lines] for lines in (ours, theirs))
    matcher = difflib.SequenceMatcher(None, our_texts, their_texts, autojunk=False)
    rows: list[tuple[Line, Line, bool]] = []
    for tag, i, i_end, j, j_end in matcher.get_opcodes():
        pairs = itertools.zip_longest(ours[i:i_end], theirs[j:j_end], fillvalue=Line())
        stretch = [(left, right, tag != "equal") for left, right in pairs]
        if tag == "equal" and len(stretch) > 3 * CONTEXT:
            start = CONTEXT if rows else 2  # The file's name, and the definition's first line.
            is_last = i_end == len(ours) and j_end == len(theirs)
            end = len(stretch) if is_last else len(stretch) - CONTEXT
            gap = Line(text=f"… {end - start} equal lines")
            stretch[start:end] = [(gap, gap, False)]
        rows += stretch
    return Listing(rows)


def _lines(files: dict[str, bytes], uses: Uses, name: str, graded: list[str]) -> list[Line]:
    """List a name's lines and those of its helpers and base classes, without docstrings."""
    others = uses.among(name, graded)
    theirs = {node for other in others for node in uses.reached(other)}
    own = {node for node in uses.reached(name) - theirs if ".".join(node) not in others}
    lines: list[Line] = []
    last_label = ""
    for module, wanted in dict.fromkeys([(part_of(name), short(name)), *sorted(own)]):
        path = f"{module.replace('.', '/')}.py"
        source = files.get(path, b"").splitlines()
        for statement in uses.statements.get(module, []) if source else []:
            if wanted in defined(statement):
                label, number = origin(files, path, statement.lineno)
                if label != last_label:
                    lines.append(Line(text=label))
                lines += _code(source, statement, shift=number - statement.lineno)
                last_label = label
    return lines[:MAX_LINES]


def _code(source: list[bytes], statement: ast.stmt, shift: int) -> list[Line]:
    """List a statement's lines, with their numbers shifted to those in its cell."""
    numbers = set(_span(statement))
    for node in ast.walk(statement):
        if isinstance(node, DOCUMENTED):
            numbers.update(*map(_span, node.decorator_list))
            if ast.get_docstring(node) and node.body[0].lineno > node.lineno:
                numbers -= set(_span(node.body[0]))
    texts = {n: b"".join(source[n - 1 : n]).decode("utf-8-sig", "replace") for n in sorted(numbers)}
    return [
        Line(str(n + shift), text.expandtabs(4).rstrip()[:MAX_WIDTH])
        for n, text in texts.items()
        if text.strip() not in ("", *MARKERS)
    ]


def _span(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)
