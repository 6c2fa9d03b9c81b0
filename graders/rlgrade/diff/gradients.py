"""Gradients beside finite differences."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlgrade.diff import reference_jobs
from rlgrade.diff.answers import is_array, side_by_side
from rlgrade.diff.arrays import NOISE, differing, grids, number
from rlgrade.diff.model import Block, Text
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.smallest import FailingCase
from rlgrade.probe.autograd import gradient_label

MAX_DIFFERENCED = 100  # Entries of one argument. Each takes two calls of the reference.
HELD_CONSTANT = (
    "The reference's gradient is not the slope of its value, as happens at a kink or where"
    " something is detached. Go by the reference's."
)


def gradient_view(rerunner: Rerunner, failing: FailingCase, axes: str = "") -> list[Block]:
    """Compare each gradient with the reference's. `axes` says what its rows and columns are."""
    case, got = failing.case, failing.failure.got
    # The argument that each label is the gradient with respect to, if autograd took it.
    arguments: dict[str, str] = {
        gradient_label(name): name for name in failing.check.probe.autograd
    }
    labels = [
        label
        for label in arguments or [""]
        if is_array(got.get(label)) and is_array(case.answer.get(label))
    ]
    rest = {
        label: value for label, value in failing.failure.expected.items() if label not in labels
    }
    blocks = side_by_side(got, rest, case.tolerance, failing.failure.label)
    for label in labels:
        right = np.array(case.answer[label], float)
        if not arguments:
            slopes = case.truth[label]
        elif right.size <= MAX_DIFFERENCED:
            job = reference_jobs.value_differences
            slopes = rerunner.reference.run(job, failing.check, case.args, arguments[label])
        else:
            slopes = None
        title = label[:1].upper() + label[1:] or "Gradient"
        title += f" ({axes})" if axes and right.ndim == 2 else ""
        more = {} if slopes is None else {"Finite differences": slopes}
        blocks += compared_gradients(title, got[label], right, case.tolerance, more)
        if slopes is not None and differing(np.array(slopes), right, case.tolerance).any():
            blocks.append(Text(HELD_CONSTANT))
    return blocks


def compared_gradients(
    title: str, got: Any, expected: Any, tolerance: float, more: Mapping[str, Any] | None = None
) -> list[Block]:
    """Show two gradients, and any more, with the cosine and the ratio of lengths of the two."""
    ours, theirs = np.array(got, float), np.array(expected, float)
    return [grids(title, ours, theirs, tolerance, more), *_direction(ours, theirs)]


def _direction(got: np.ndarray, expected: np.ndarray) -> list[Text]:
    if got.shape != expected.shape or not np.all(np.abs(got) < 1e100):
        return []
    ours, theirs = float(np.linalg.norm(got)), float(np.linalg.norm(expected))
    if min(ours, theirs) < NOISE:
        lengths = f"the student's is {number(ours)}, the reference's {number(theirs)}"
        return [Text(f"No cosine, as a length is 0: {lengths}.")]
    cosine = np.vdot(got, expected) / (ours * theirs)
    return [
        Text(f"Cosine {cosine:.4f}; ratio of lengths {ours / theirs:.4g} (student / reference).")
    ]
