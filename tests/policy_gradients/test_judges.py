"""A tensor reads as the numbers in it, and a call with tensors or probes can be pasted."""

import subprocess
import sys

import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.key.opening import open_assignment, open_key
from rlgrade.result.pasteable import call_script
from rlgrade.spec.answers import plain, spell
from support import REFERENCE

SHAPES = arrays.array_shapes(min_dims=0, max_side=3)
RUN_EACH = "import sys\nfor script in sys.stdin.read().split('\\0'): exec(script, {})"


@given(arrays.arrays(float, SHAPES, elements=st.floats(-1e6, 1e6)))
def test_a_tensor_reads_as_an_array_does(answer):
    assert plain(torch.tensor(answer, requires_grad=True)) == answer.tolist()


def test_a_tensor_of_one_number_is_spelt_as_that_number():
    assert spell(torch.tensor(2)) == spell(2)


def test_the_smallest_call_of_every_check_runs_when_pasted():
    assignment = open_assignment(DEFAULT_ASSIGNMENT)
    key = open_key(assignment)
    scripts = [str(call_script(each, key.cases(each)[0], 0)) for each in assignment.outline.checks]
    command = [sys.executable, "-B", "-c", RUN_EACH]
    subprocess.run(command, input="\0".join(scripts), encoding="utf-8", cwd=REFERENCE, check=True)
