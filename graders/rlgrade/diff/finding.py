"""All that there is to say about one name that differs."""

import numpy as np

from rlgrade.diff.listing import beside_reference
from rlgrade.diff.mismatch import Mismatch, view_of
from rlgrade.diff.model import Block, Cause, Code, Finding, Quote, Text
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.smallest import FailingCase, failing_alone, failing_cases, smallest
from rlgrade.diff.snippets import input_code, reproduction
from rlgrade.result.diagnosis.errors import explain_error
from rlgrade.result.grading import Grading
from rlgrade.result.results import Result
from rlgrade.result.values import text
from rlgrade.spec.failure import Failure
from rlgrade.submission.places import is_from_cells

UNKNOWN = "not known. No catalogued mistake or simple pattern fits these answers."
NOT_AGAIN = "It passed when the hidden cases were run again, so it depends on chance or on history."
NOT_ALONE = "This call fails only after the check's earlier cases, so by itself it passes."


def finding(rerunner: Rerunner, result: Result, written: Grading) -> Finding:
    """Explain a failed check. `written` is the grading before any code was lent to it."""
    grading, name = rerunner.grading, result.name
    run = next(run for run in grading.runs[name] if run.check.id == result.check)
    if run.failure and run.failure.kind in ("no import", "absent"):
        blocks = _what_happened(run.failure) + ([Cause(result.cause)] if result.cause else [])
        if run.failure.kind == "absent":
            return Finding(name, "is missing", blocks)
        return Finding(f"{run.check.part}.py", "cannot be imported", blocks)
    listing = beside_reference(written, name)
    cases = failing_cases(grading, run)
    if not cases:
        return Finding(name, result.claim, [Text(NOT_AGAIN), listing], hidden=True)
    with np.errstate(all="ignore"):
        alone = failing_alone(rerunner, cases) if run.passes_alone else cases
        failing = smallest(rerunner, alone) if alone else cases[0]
        blocks = [input_code(failing), *_what_happened(failing.failure)]
        blocks += _comparison(rerunner, failing)
    if not alone:
        blocks.append(Text(NOT_ALONE))
    cause = result.cause or explain_error(failing.failure, run.check) or UNKNOWN
    in_cells = is_from_cells(written.submission.files, run.check.part)
    blocks += [Cause(cause), listing, reproduction(failing, grading.assignment.manifest, in_cells)]
    return Finding(name, result.claim, blocks, hidden=not run.failure)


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
