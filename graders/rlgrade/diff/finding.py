"""All that there is to say about one name that differs."""

import difflib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlgrade.common.text import printable
from rlgrade.diff.definitions import FileLine
from rlgrade.diff.listing import listing_of
from rlgrade.diff.mismatch import Mismatch, view_of
from rlgrade.diff.model import Block, Cause, Code, Finding, Listing, Mark, Pointer, Quote, Text
from rlgrade.diff.reference import ReferenceRunner
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.smallest import FailingCase, failing_alone, failing_cases, smallest
from rlgrade.diff.snippets import input_code, reproduction
from rlgrade.judge.runs import CheckRun
from rlgrade.result.diagnosis.errors import explain_error
from rlgrade.result.grading import Grading
from rlgrade.result.lines import repair_of
from rlgrade.result.results import Result
from rlgrade.result.values import text
from rlgrade.spec.failure import Failure
from rlgrade.submission.places import is_from_cells, place
from rlgrade.view.edits import edit_text

UNKNOWN = "not known. No catalogued mistake or simple pattern fits these answers."
NOT_AGAIN = "It passed when the hidden cases were run again, so it depends on chance or on history."
NOT_ALONE = "This call fails only after the check's earlier cases, so by itself it passes."
SAME_CASE = "The smallest failing case is one that is shown above."
SAME_WAY = "It fails in the same way as above."
SAME_REST = "The rest is as above."
RAISED = Mark("!", "The line that the exception came from.")
STOPPED = Mark("!", "The line that the code was on when it was stopped.")


class _Evidence(NamedTuple):
    """How one check fails."""

    result: Result
    is_hidden: bool
    outcome: list[Block]
    case: Sequence[Block] = ()
    cause: Sequence[Block] = ()
    failing: FailingCase | None = None


@dataclass(frozen=True)
class Explainer:
    grading: Grading
    written: Grading  # The same, before any code was lent to it.
    reference: ReferenceRunner
    debug_folder: str  # Where the submission can be debugged, if that is not where it lies.

    def finding(self, results: list[Result]) -> Finding:
        """Explain the failed checks of one name. The first is the one that tells most."""
        lead = results[0]
        run = self._run_of(lead)
        if run.failure and run.failure.kind in ("no import", "absent"):
            blocks = _what_happened(run.failure) + ([Cause(lead.cause)] if lead.cause else [])
            blocks += [Pointer(lead.line)] if lead.line else []
            if run.failure.kind == "absent":
                return Finding(lead.name, "is missing", blocks)
            return Finding(f"{run.check.part}.py", "cannot be imported", blocks)
        first, *others = evidence = list(map(self._evidence, results))
        pointers = self._pointers(results)
        blocks = [*first.case, *first.outcome, *first.cause, *pointers]
        blocks += [self._listing(lead.name, evidence, pointers), *self._script(first)]
        also, shown = [], list(blocks)
        for each in others:
            new = self._only_new(each, shown)
            also.append(Finding(lead.name, each.result.claim, new, each.is_hidden))
            shown += new
        return Finding(lead.name, lead.claim, blocks, first.is_hidden, also)

    def _pointers(self, results: list[Result]) -> list[Pointer]:
        """Give the lines that the causes name, and that of the name's repair."""
        # A loan adds lines to a file, so a result's own line would be off.
        lines = [each.line for each in results if each.line and self.grading is self.written]
        pointers = {line: Pointer(line) for line in lines}
        if repair := repair_of(self.grading, results[0].name):
            for path, number in self._as_written(repair.path, repair.line):
                line = printable(place(self.written.submission.files, path, number))
                pointers[line] = Pointer(line, repair.change, edit_text(repair))
        return list(pointers.values())

    def _run_of(self, result: Result) -> CheckRun:
        return next(run for run in self.grading.runs[result.name] if run.check.id == result.check)

    def _evidence(self, result: Result) -> _Evidence:
        run, rerunner = self._run_of(result), Rerunner(self.grading, self.reference)
        if result.status == "not started":
            return _Evidence(result, False, [Text(result.detail)])
        cases = failing_cases(self.grading, run)
        if not cases:
            return _Evidence(result, True, [Text(NOT_AGAIN)])
        with np.errstate(all="ignore"):
            alone = failing_alone(rerunner, cases) if run.passes_alone else cases
            failing = smallest(rerunner, alone) if alone else cases[0]
            case = input_code(failing)
            outcome = _what_happened(failing.failure) + _comparison(rerunner, failing)
        if not alone:
            outcome.append(Text(NOT_ALONE))
        cause = Cause(result.cause or explain_error(failing.failure, run.check) or UNKNOWN)
        return _Evidence(result, not run.failure, outcome, [case], [cause], failing)

    def _only_new(self, evidence: _Evidence, shown: list[Block]) -> list[Block]:
        """Leave out what has been shown. Only another cause needs another script."""

        def new(blocks: Sequence[Block]) -> list[Block]:
            return [block for block in blocks if block not in shown]

        case = [Text(SAME_CASE) if block in shown else block for block in evidence.case]
        outcome, cause = new(evidence.outcome), new(evidence.cause)
        if outcome != evidence.outcome:
            outcome.append(Text(SAME_REST if outcome else SAME_WAY))
        return [*case, *outcome, *cause, *(new(self._script(evidence)) if cause else [])]

    def _script(self, evidence: _Evidence) -> list[Block]:
        if not (failing := evidence.failing):
            return []
        in_cells = is_from_cells(self.written.submission.files, failing.check.part)
        return [
            reproduction(failing, self.grading.assignment.manifest, in_cells, self.debug_folder)
        ]

    def _listing(self, name: str, evidence: list[_Evidence], pointers: list[Pointer]) -> Listing:
        marked: dict[Mark, set[FileLine]] = defaultdict(set)
        for failure in [each.failing.failure for each in evidence if each.failing]:
            if failure.last_line:
                mark = STOPPED if failure.kind in ("hang", "crash") else RAISED
                marked[mark] |= self._as_written(*failure.last_line)
        written, pointed = self.written, {pointer.place for pointer in pointers}
        files = written.submission.files
        return listing_of(name, written.assignment, files, written.uses, marked, pointed)

    def _as_written(self, path: str, number: int) -> set[FileLine]:
        """Find a line that ran among the student's, since a loan adds lines to a file."""
        ran, written = (
            each.submission.files.get(path, b"") for each in (self.grading, self.written)
        )
        if ran == written:
            return {(path, number)}
        matcher = difflib.SequenceMatcher(None, ran.splitlines(), written.splitlines())
        return {
            (path, number - start + written_start)
            for start, written_start, size in matcher.get_matching_blocks()
            if start < number <= start + size
        }


def _what_happened(failure: Failure) -> list[Block]:
    """Give a failure's message, its traceback and its prints."""
    blocks: list[Block] = [Text(failure.message)] if failure.message else []
    if failure.error or failure.trace:
        title = "The student's code raised" if failure.error else "It was here"
        blocks.append(Quote(title, f"{failure.trace}\n{failure.error}".strip()))
    if failure.printed:
        blocks.append(Quote("It printed", failure.printed))
    return blocks


def _comparison(rerunner: Rerunner, failing: FailingCase) -> list[Block]:
    if failing.failure.kind in ("value", "chance"):
        return view_of(Mismatch(rerunner, failing))
    answer = failing.case.answer
    if "" not in answer:
        return []
    return [Code("The reference returns", text(answer[""], quotes_text=True))]
