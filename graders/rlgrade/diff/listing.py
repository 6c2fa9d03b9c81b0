"""The student's code for a name, whole, with the reference's."""

import ast
from collections.abc import Container, Mapping, Set
from dataclasses import dataclass

from rlgrade.common.text import printable
from rlgrade.diff.definitions import Definition, FileLine, definitions_of, paired
from rlgrade.diff.model import Excerpt, Line, Listing, Mark
from rlgrade.diff.structure import only_difference
from rlgrade.result.patching import reference_uses
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.places import origin, worded
from rlgrade.submission.source import DEFINITIONS, first_line
from rlgrade.submission.uses import Uses

CHANGED = Mark("≠", "The only place where the two differ, apart from names, hints and comments.")
MOVED = Mark("↕", "The only difference: the same statement, in another block or another order.")
POINTED = Mark("→", "The line to look at.")
# These only keep a pasted table of data from burying the rest.
MAX_LINES, MAX_WIDTH = 400, 400
MARKERS = ("# BEGIN SOLUTION", "# END SOLUTION")
Marked = Mapping[Mark, Set[FileLine]]


def listing_of(
    name: str,
    assignment: Assignment,
    files: dict[str, bytes],
    uses: Uses,
    marked: Marked,
    pointed: Container[str] = (),
) -> Listing:
    """List a name that fails. `marked` has the student's lines that are known to matter.

    `pointed` has those to look at, as `places.place` names them.
    """
    graded, reference = assignment.names, assignment.reference_files
    theirs = definitions_of(name, reference, reference_uses(assignment), graded)
    pairs = paired(definitions_of(name, files, uses, graded), theirs)
    our_marks, their_marks = dict(marked), {}
    if difference := only_difference(pairs):
        mark = MOVED if difference.is_moved else CHANGED
        our_marks[mark], their_marks[mark] = difference.ours, difference.theirs
    handed_out = {text for each in theirs for text in _docstrings(each.node).values()}
    left = _Side(files, our_marks, handed_out, pointed)
    right = _Side(reference, their_marks, handed_out)
    return Listing([(left.excerpt(a), right.excerpt(b)) for a, b in pairs])


@dataclass(frozen=True)
class _Side:
    files: dict[str, bytes]
    marked: Marked
    handed_out: set[str]  # The assignment's own docstrings, of which the first line is enough.
    pointed: Container[str] = ()

    def excerpt(self, definition: Definition | None) -> Excerpt | None:
        if not definition:
            return None
        node, path = definition.node, definition.path
        source = self.files[path].splitlines()
        first = first_line(node)
        label, first_shown = origin(self.files, path, first)
        folded = [span for span, text in _docstrings(node).items() if text in self.handed_out]
        numbers = range(first, (node.end_lineno or first) + 1)
        lines = []
        for number in numbers[:MAX_LINES]:
            text = source[number - 1].decode("utf-8-sig", "replace").expandtabs(4).rstrip()
            if text.strip() in MARKERS or any(number in span[1:] for span in folded):
                continue
            if any(number == span[0] and len(span) > 1 for span in folded):
                text += ' …"""'
            if len(text) > MAX_WIDTH:
                text = text[:MAX_WIDTH] + "…"
            shown = number - first + first_shown
            marks = [mark for mark, where in self.marked.items() if (path, number) in where]
            if printable(worded(label, shown)) in self.pointed:
                marks.append(POINTED)
            lines.append(Line(shown, text, tuple(marks)))
        if rest := numbers[MAX_LINES:]:
            lines.append(Line(None, f"… {len(rest):,} more lines"))
        return Excerpt(definition.name, label, lines)


def _docstrings(statement: ast.stmt) -> dict[range, str]:
    """Find each docstring, by its lines."""
    return {
        range(node.body[0].lineno, (node.body[0].end_lineno or 0) + 1): text
        for node in ast.walk(statement)
        if isinstance(node, DEFINITIONS) and (text := ast.get_docstring(node))
    }
