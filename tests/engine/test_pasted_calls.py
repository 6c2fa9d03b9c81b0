"""The call that a failure shows can be pasted into Python, and gives the answer that was judged."""

import ast
import pickle
import subprocess
import sys
import textwrap
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import tiny
from plain_values import PLAIN
from rlgrade.judge.compare import agree
from rlgrade.key.opening import open_assignment, open_key
from rlgrade.result.pasteable import call_script, source
from rlgrade.spec.answers import plain
from support import append, edit, output_of

# Runs each script as a prompt would, and writes the values of their last lines.
PROMPT = """
import ast, pickle, sys
answers = []
for script in sys.stdin.buffer.read().decode().split("\\0"):
    *imports, call = ast.parse(script).body
    names = {}
    exec(compile(ast.Module(imports, []), "pasted", "exec"), names)
    answers.append(eval(ast.unparse(call), names))
from rlgrade import plain
sys.stdout.buffer.write(pickle.dumps(plain(answers)))
"""
DTYPES = st.sampled_from(["float64", "float32", "int64", "int8", "uint8", "bool", "complex128"])
ARRAYS = arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0, max_side=4))


def pasted(folder, *scripts):
    text = "\0".join(map(str, scripts)).encode()
    output = subprocess.check_output([sys.executable, "-B", "-c", PROMPT], input=text, cwd=folder)
    return pickle.loads(output)


def read_back(value):
    return eval(source(value, defaultdict(set), column=0, indent=0), {"np": np})


@given(PLAIN | st.lists(PLAIN, max_size=2).map(tuple))
def test_any_plain_argument_is_written_as_itself(value):
    # The sign of a complex number's zero is lost in Python's own way of writing it.
    copy = read_back(value)
    assert type(copy) is type(value) and agree(plain(copy), plain(value), tolerance=0)


@given(ARRAYS)
def test_any_array_is_written_with_its_numbers_its_shape_and_its_type(array):
    for value in (array, array[()]):
        np.testing.assert_array_equal(read_back(value), value, strict=True)


def test_every_visible_call_gives_the_keys_answer():
    assignment = tiny.assignment()
    key = open_key(assignment)
    calls = [
        (check, case, number)
        for check in assignment.outline.checks
        for number, case in enumerate(key.cases(check))
    ]
    answers = pasted(tiny.REFERENCE, *(call_script(*call, tiny.TINY) for call in calls))
    for (check, case, _), answer in zip(calls, answers, strict=True):
        if check.kind == "random":
            assert [answer] == case.answer["draws"][0]
        elif check.kind == "trace":
            assert dict(answer) | {"number of snapshots": len(answer)} == case.answer
        else:
            assert answer == case.answer[""], check.id


@pytest.mark.parametrize("name", ["sums.weighted_total", "stats.RunningMean"])
def test_the_call_in_a_report_gives_what_the_report_says_it_got(name, tmp_path, grader):
    folder = tiny.right_copy(tmp_path)
    edit(folder, "sums.py", "reading.value * reading.weight", "reading.value + reading.weight")
    edit(folder, "stats.py", "return mean(self.values)", "return 2 * value")
    output = output_of(grader.check(folder, name), name)
    script = textwrap.dedent(output.partition("call:\n")[2].partition("\n\n")[0])
    got = ast.literal_eval(output.partition("Got:")[2].splitlines()[0].strip())
    (answer,) = pasted(folder, script)
    assert got == pytest.approx(answer if name.startswith("sums") else answer[0][1])


def test_keywords_and_arguments_that_cannot_be_written_out_are_passed_too(tmp_path):
    folder = tiny.own_assignment(tmp_path)
    solution = "def mix(many, rng, share, *, by): return sum(many) + rng.random() + share * by"
    append(folder, "reference/dice.py", solution)
    cases = """
        from fractions import Fraction

        @part.value("mix", "mixes")
        def mixtures(draw):
            yield dict(many=draw.values(500), rng=draw.rng(), share=Fraction(1, 3), by=2)
    """
    append(folder, "checks/dice.py", cases)
    assignment = open_assignment(folder)
    (check,) = assignment.checks_of("dice.mix")
    (case,) = open_key(assignment).cases(check)
    script = str(call_script(check, case, 0, folder))
    assert script.count("stored(") == 2 and len(script.splitlines()) < 15
    assert pasted(folder / "reference", script) == [case.answer[""]]
