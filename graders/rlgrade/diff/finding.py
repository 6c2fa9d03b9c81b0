"""All that there is to say about one name that differs."""

import numpy as np

from rlgrade.result.diagnosis.errors import explain_error
from rlgrade.result.grading import Grading
from rlgrade.result.results import Result
from rlgrade.diff.answers import frequency_table, side_by_side, what_happened
from rlgrade.diff.gradients import gradient_blocks, is_estimator, moment_blocks
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.listing import beside_reference
from rlgrade.diff.model import Block, Cause, Code, Finding, Text
from rlgrade.diff.smallest import FailingCase, failing_alone, failures_of, smallest
from rlgrade.diff.snippets import input_code, reproduction
from rlgrade.diff.steps import step_blocks
from rlgrade.result.values import text

UNKNOWN = "not known. No catalogued mistake or simple pattern fits these answers."
NOT_AGAIN = "It passed when the hidden cases were run again, so it depends on chance or on history."
NOT_ALONE = "This call fails only after the check's earlier cases, so by itself it passes."


def finding(grading: Grading, result: Result, written: Grading) -> Finding:
    """Explain a failed check. `written` is `grading` before any code was lent to it."""
    name = result.name
    trial = next(trial for trial in grading.trials[name] if trial.check.id == result.check)
    if trial.miss and trial.miss.kind in ("no import", "absent"):
        cause = result.cause
        blocks = what_happened(trial.miss) + ([Cause(cause)] if cause else [])
        if trial.miss.kind == "absent":
            return Finding(name, "is missing", blocks)
        return Finding(f"{trial.check.part}.py", "cannot be imported", blocks)
    listing = beside_reference(written.submission.files, written.uses, name)
    failures = failures_of(grading, trial)
    if not failures:
        return Finding(name, result.claim, [Text(NOT_AGAIN), listing], hidden=True)
    with Rerunner(grading, trial.check.part) as rerunner, np.errstate(all="ignore"):
        alone = failing_alone(rerunner, failures) if trial.passes_alone else failures
        failing = smallest(rerunner, alone) if alone else failures[0]
        blocks = [input_code(failing), *_comparison(rerunner, grading, failing)]
    if not alone:
        blocks.append(Text(NOT_ALONE))
    blocks += [Cause(result.cause or explain_error(failing.miss) or UNKNOWN), listing]
    return Finding(name, result.claim, [*blocks, reproduction(failing)], hidden=not trial.miss)


def _comparison(rerunner: Rerunner, grading: Grading, failing: FailingCase) -> list[Block]:
    miss, answer = failing.miss, failing.case.answer
    blocks = what_happened(miss)
    if miss.kind == "chance":
        return [*blocks, frequency_table(miss)]
    if miss.kind != "value":
        return (
            blocks + [Code("The reference returns", text(answer[""]))] if "" in answer else blocks
        )
    blocks += (
        step_blocks(rerunner, failing)
        or gradient_blocks(rerunner, failing)
        or side_by_side(miss.got, miss.expected, miss.label)
    )
    return blocks + (moment_blocks(rerunner, grading, failing) if is_estimator(failing.case) else [])
