"""`rlgrade diff` on checks with autograd=True. They load torch, so they are not in tests/engine."""

import pytest

from authoring import write
from diffs import blocks, diff_of, grader_of, numbers
from rlgrade.diff.gradients import HELD_CONSTANT
from rlgrade.diff.model import Grids, Text
from support import copy_of, edit

LOSSES = {
    "assignment.toml": """
title = "Losses"
requires = ["numpy", "torch"]
parts = { losses = { points = 10, needs = ["torch"] } }
""",
    "reference/losses.py": """
def products(x, y):
    # BEGIN SOLUTION
    return x**2 * y.detach()
    # END SOLUTION
""",
    "checks/losses.py": """
import numpy as np
from rlgrade import Part

part = Part("losses")

@part.gradient("products", "holds y constant", autograd=True, wrt=["x", "y"], shrink=["x", "y"])
def arrays(draw):
    yield dict(x=np.array([3.0, 3.0]), y=np.array([0.7, 0.7]))
""",
}


def test_each_gradient_stands_beside_differences_of_the_references_value(tmp_path):
    assignment = write(tmp_path / "assignment", LOSSES)
    folder = copy_of(assignment / "reference", tmp_path)
    edit(folder, "losses.py", "x**2 * y.detach()", "x * x.detach() * y")
    with grader_of(assignment) as grader:
        (found,) = diff_of(grader, folder).findings
    shown = {
        each.title: [numbers(grid).item() for grid in each.grids] for each in blocks(found, Grids)
    }
    assert shown == {
        "Gradient with respect to x": pytest.approx([2.1, 4.2, 4.2]),
        "Gradient with respect to y": pytest.approx([9, 0, 9]),
    }
    cosine, no_cosine, note = (each.text for each in blocks(found, Text))
    assert "ratio of lengths 0.5 " in cosine and "No cosine" in no_cosine
    assert note == HELD_CONSTANT
