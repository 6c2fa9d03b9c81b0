"""Whatever a worker sends, the grader gives a verdict, with a report that is safe to show."""

import json
import os
import pickle
import socket
import threading

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import tiny
from plain_values import PLAIN, TAGS, TEXTS
from rlgrade.common.text import printable
from rlgrade.judge.runs import Harness
from rlgrade.key.opening import open_key
from rlgrade.probe.client import WORKER_KINDS, WORKER_TEXTS, Limits
from rlgrade.probe.launch import Process
from rlgrade.probe.wire import encode
from rlgrade.result.grading import Grading
from rlgrade.result.reporting import report_on
from rlgrade.spec.answers import Call, Opaque
from rlgrade.spec.settings import Settings
from rlgrade.submission.reading import read_submission
from rlgrade.view.gradescope import results_json
from rlgrade.view.terminal import show_report

# A list of floats, a gradient, a trace, random draws and a dict. None calls another.
NAMES = ["sums.fading_sums", "stats.variance_gradient", "stats.RunningMean", "dice.roll"]
NAMES += ["dice.tally"]
LABELS = ["", "draws", "the mean after value 1", "number of snapshots"]
NUMBERS = arrays.arrays(float, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
VALUES = PLAIN | NUMBERS.map(lambda numbers: numbers.tolist())
VALUES |= st.builds(Opaque, TEXTS) | st.builds(Call, TEXTS, st.dictionaries(TEXTS, TEXTS))
WRONG = encode({"answer": [{"": "wrong"}, []]})
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | TEXTS | st.sampled_from(["answer", "dice.py"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=5,
)
PLACES = JSON | st.tuples(st.just("dice.py"), st.integers(-1, 600))
FAILURES = JSON | st.fixed_dictionaries(
    {"kind": st.sampled_from(WORKER_KINDS) | JSON}, optional=dict.fromkeys(WORKER_TEXTS, JSON)
)
MESSAGES = st.one_of(
    st.dictionaries(st.sampled_from([*TAGS, "answer", "fault", "pulse"]), JSON, max_size=2),
    st.fixed_dictionaries({"failure": FAILURES}),
    st.fixed_dictionaries({"printed": JSON, "total": JSON}),
    st.fixed_dictionaries({"running": PLACES}),
    st.fixed_dictionaries({"failed": PLACES, "why": FAILURES}),
    st.fixed_dictionaries({"notebook": st.just("dice.py") | JSON, "lines": JSON}),
)


class Forger:
    """Stands in for a Launcher. Its workers are threads, which reply to any case with `lines`."""

    def __init__(self, assignment, lines):
        self.assignment, self.lines = assignment, lines

    def start(self, libraries):
        ours, theirs = socket.socketpair()
        threading.Thread(target=self.serve, args=[theirs], daemon=True).start()
        return Process(ours, "scratch", lambda wait: ours.close())

    def serve(self, channel):
        with channel, channel.makefile("rb") as requests:
            try:
                pickle.load(requests)
                channel.sendall(encode({"answer": os.getpid()}) + b"\n")
                while True:
                    method, calls = pickle.load(requests)
                    lines = self.lines if method == "ask" else [encode({"answer": None})]
                    channel.sendall(b"\n".join([*lines, b""]) * len(calls))
            except (EOFError, OSError):
                return


@pytest.fixture(scope="module")
def assert_fails():
    """Give a function that grades a worker which sends some lines, and looks at the report."""
    assignment = tiny.assignment()
    key, submission = open_key(assignment), read_submission(tiny.REFERENCE, assignment)

    def assert_fails(name, *lines):
        # This process stands in for the worker's, so its memory must not count.
        harness = Harness(Forger(assignment, lines), key, Limits(60, memory_mb=10**6))
        grading = Grading(harness, submission, Settings(assignment.manifest.points))
        grading.run([name])
        report = report_on(grading, [name])
        assert report.score == 0
        for text in [result.output for result in report.results] + report.notes:
            assert text == printable(text) and len(text) < 20_000
        json.dumps(results_json(report), allow_nan=False)
        show_report(report, "rlgrade check", shown=1)

    return assert_fails


def answer_of(value):
    return encode({"answer": [dict.fromkeys(LABELS, value), []]})


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=60)
@given(value=VALUES)
def test_any_one_value_as_every_answer_is_a_failure(name, value, assert_fails):
    assert_fails(name, answer_of([[value]] * 160 if name == "dice.roll" else value))


@settings(max_examples=60)
@given(draws=VALUES.filter(lambda draws: draws != [[1]]))
def test_any_value_in_place_of_the_draws_is_a_failure(draws, assert_fails):
    assert_fails("dice.roll", answer_of(draws))


@pytest.mark.parametrize("depth", [40, 70, 190, 480, 900, 10_000])
@pytest.mark.parametrize(("opening", "closing"), [(b"[", b"]"), (b'{"a": ', b"}")])
def test_an_answer_nested_to_any_depth_is_a_failure(depth, opening, closing, assert_fails):
    nested = opening * depth + b"1.5" + closing * depth
    for name in NAMES:
        assert_fails(name, answer_of([["here"], *[[0]] * 159]).replace(b'"here"', nested))


def test_one_long_text_among_many_short_ones_is_not_made_into_an_array(assert_fails):
    # NumPy would give each item the room of the longest: 400 GB in all.
    assert_fails("sums.fading_sums", encode({"answer": [{"": ["x" * 10**6] + [""] * 10**5}, []]}))


@settings(max_examples=300)
@given(lines=st.lists(MESSAGES.map(json.dumps).map(str.encode) | st.binary(), max_size=3))
@example(lines=[json.dumps({"\0opaque": "answer"}).encode()])
@example(lines=[json.dumps({"\0set": ["failure"]}).encode()])
@example(lines=[b'{"notebook": "dice.py", "lines": []}'])
@example(lines=[b'{"answer": ' + b"9" * 5000 + b"}"])
@example(lines=[b"{\xff"])
def test_any_garbled_message_is_at_worst_a_failure(lines, assert_fails):
    assert_fails("dice.tally", *lines, WRONG)
