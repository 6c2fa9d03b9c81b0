"""The student's code for a name, beside the reference's."""

import ast
import difflib
import itertools

from rlgrade.spec.check import part_of, short
from rlgrade.checks import NAMES
from rlgrade.result.selection import reference_files
from rlgrade.diff.model import Line, Listing
from rlgrade.result.patching import reference_uses
from rlgrade.submission.uses import Uses, defined

CONTEXT = 5  # Equal lines that are kept on each side of a difference.
MAX_LINES, MAX_WIDTH = 300, 200
MARKERS = ("# BEGIN SOLUTION", "# END SOLUTION")
DOCUMENTED = ast.FunctionDef | ast.ClassDef


def beside_reference(files: dict[str, bytes], uses: Uses, name: str) -> Listing:
    """Line the two up, and leave out the middle of a long stretch in which they agree."""
    ours, theirs = _lines(files, uses, name), _lines(reference_files(), reference_uses(), name)
    a, b = ([line.text.strip() for line in lines] for lines in (ours, theirs))
    rows: list[tuple[Line, Line, bool]] = []
    for tag, i, i_end, j, j_end in difflib.SequenceMatcher(None, a, b, False).get_opcodes():
        pairs = itertools.zip_longest(ours[i:i_end], theirs[j:j_end], fillvalue=Line())
        stretch = [(left, right, tag != "equal") for left, right in pairs]
        if tag == "equal" and len(stretch) > 3 * CONTEXT:
            start = CONTEXT if rows else 2  # The file's name, and the definition's first line.
            end = len(stretch) - CONTEXT * (i_end < len(a) or j_end < len(b))
            gap = Line(text=f"… {end - start} equal lines")
            stretch[start:end] = [(gap, gap, False)]
        rows += stretch
    return Listing(rows)


def _lines(files: dict[str, bytes], uses: Uses, name: str) -> list[Line]:
    """List a name's lines and those of its helpers and base classes, without docstrings."""
    others = uses.among(name, NAMES)
    theirs = {node for other in others for node in uses.reached(other)}
    own = {node for node in uses.reached(name) - theirs if ".".join(node) not in others}
    lines, last_path = [], ""
    for module, wanted in dict.fromkeys([(part_of(name), short(name)), *sorted(own)]):
        path = f"{module.replace('.', '/')}.py"
        source = files.get(path, b"").splitlines()
        for statement in uses.statements.get(module, []) if source else []:
            if wanted in defined(statement):
                lines += [Line(text=path)] * (path != last_path) + _code(source, statement)
                last_path = path
    return lines[:MAX_LINES]


def _code(source: list[bytes], statement: ast.stmt) -> list[Line]:
    numbers = set(_span(statement))
    for node in ast.walk(statement):
        if isinstance(node, DOCUMENTED):
            numbers.update(*map(_span, node.decorator_list))
            if ast.get_docstring(node) and node.body[0].lineno > node.lineno:
                numbers -= set(_span(node.body[0]))
    texts = {n: b"".join(source[n - 1 : n]).decode("utf-8-sig", "replace") for n in sorted(numbers)}
    return [
        Line(str(n), text.expandtabs(4).rstrip()[:MAX_WIDTH])
        for n, text in texts.items()
        if text.strip() not in ("", *MARKERS)
    ]


def _span(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)
