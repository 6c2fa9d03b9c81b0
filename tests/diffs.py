"""Making a diff in this process, and reading what it says."""

import contextlib
import dataclasses
import os
import re
import subprocess
import sys

import numpy as np

from rlgrade.diff.model import Code, Table
from rlgrade.diff.survey import survey
from rlgrade.key.opening import open_assignment
from rlgrade.result.grader import open_grader
from rlgrade.spec.mount import mount
from rlgrade.spec.settings import load_settings
from rlgrade.submission.reading import Submission, read_submission


@contextlib.contextmanager
def grader_of(folder, **changes):
    assignment = open_assignment(folder)
    settings = dataclasses.replace(load_settings(assignment), **changes)
    with open_grader(assignment, settings, confined=True) as grader:
        yield grader


def graded_run(grader, submission, *only):
    manifest = grader.assignment.manifest
    mount(str(manifest.folder), manifest.given_modules)  # Another test may have used another.
    if not isinstance(submission, Submission):
        submission = read_submission(submission, grader.assignment)
    return grader.run(submission, only)


def diff_of(grader, submission, *only):
    return survey(*graded_run(grader, submission, *only))


def blocks(finding, kind):
    return [block for block in finding.blocks if isinstance(block, kind)]


def rows(finding):
    return [row for table in blocks(finding, Table) for row in table.rows]


def marked(listing):
    """Return the student's marked lines and the reference's, each after its signs."""
    sides = [filter(None, side) for side in zip(*listing.pairs, strict=True)]
    return tuple(
        [f"{line.signs} {line.text.strip()}" for each in side for line in each.lines if line.marks]
        for side in sides
    )


def numbers(grid):
    return np.array([[float(cell.text) for cell in cells] for _, cells in grid.rows])


def inputs(finding, **scope):
    """Evaluate the case that a finding shows."""
    args = {}
    exec(blocks(finding, Code)[0].text, {"np": np, **scope}, args)
    return args


def debugged(finding, folder, method=""):
    """Run a finding's script in a folder, stop where it says, go on, and return what is printed."""
    script = blocks(finding, Code)[-1].text
    (folder / "repro.py").write_text(script, "utf-8")
    stop = re.search(r"b (\S+), then c", script)[1].replace("METHOD", method)
    done = subprocess.run(
        [sys.executable, "repro.py"],
        cwd=folder,
        input=f"b {stop}\nc\nclear 1\nc\n",
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONBREAKPOINT": "", "PYTHONUTF8": "1"},
    )
    assert done.returncode == 0, done.stderr
    part = finding.name.partition(".")[0]
    assert re.search(rf"> .*{part}\.py\(\d+\)", done.stdout), done.stdout
    return done.stdout
