"""Writes tests/sample, the model-written submission that `make grade` grades by default."""

import re

from rlgrade.author.catalogue import load_mistakes
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.spec.manifest import read_manifest
from support import REFERENCE, SAMPLE

MISTAKES = [
    "planning.evaluate_policy/no-discount-in-q",
    "q_learning.QLearning/bootstraps-past-end",
    "function_approx.ParameterizedQLearning/no-zero-grad",
    "estimators.baseline_gradient/no-step-weight",
]


def sample_files():
    manifest = read_manifest(DEFAULT_ASSIGNMENT)
    for part in manifest.parts:
        source = (REFERENCE / f"{part}.py").read_text("utf-8")
        for mistake in load_mistakes(manifest, part):
            if mistake.id in MISTAKES:
                source = mistake.apply(source)
        yield f"{part}.py", re.sub(r" *# (BEGIN|END) SOLUTION\n", "", source)


if __name__ == "__main__":
    for name, source in sample_files():
        (SAMPLE / name).write_text(source, "utf-8")
