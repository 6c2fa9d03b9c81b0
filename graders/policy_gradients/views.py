"""What `rlgrade diff` shows of an estimator's bias and variance, and of a loss's gradient."""

from typing import Any

import numpy as np

from rlgrade import Args, Case, Failure, Mismatch
from rlgrade.author.differences import central_differences
from rlgrade.diff.answers import is_array
from rlgrade.diff.arrays import number_row
from rlgrade.diff.gradients import MAX_DIFFERENCED, compared_gradients
from rlgrade.diff.model import Block, Table, Text
from rlgrade.judge.compare import array
from rlgrade.rl.views.gradients import STATES_BY_ACTIONS
from rlgrade.spec.check import Check, Code

from .probes.estimators import estimates, exact_mean
from .probes.reinforce import loss_and_gradient

EXACT_MEAN = "exact mean"  # The label of what the probe `exact_mean` finds.
PER_EPISODE = ("episode", "episodes", "chances")


def loss_gradient(mismatch: Mismatch) -> list[Block]:
    """Compare the two losses, and set their gradients beside finite differences."""
    got, expected = mismatch.got, mismatch.expected
    if not is_array(got.get("gradient")):
        return []
    more = {}
    if mismatch.args["logits"].size <= MAX_DIFFERENCED:
        more["Finite differences"] = mismatch.reference(_loss_differences, **mismatch.args)
    title, gradients = (
        "Gradient (steps down, actions across)",
        (got["gradient"], expected["gradient"]),
    )
    return [
        *mismatch.side_by_side("loss", got.get("loss"), expected["loss"]),
        *compared_gradients(title, *gradients, mismatch.tolerance, more),
    ]


def _loss_differences(loss_function: Any, **args: Any) -> np.ndarray:
    def loss(**moved: Any) -> float:
        return loss_and_gradient(loss_function, **moved)["loss"].item()

    return central_differences(loss, "logits", **args)


def estimate_and_moments(mismatch: Mismatch) -> list[Block]:
    """Compare the two answers, and then the two estimators."""
    return [*_answers(mismatch), *_moments(mismatch)]


def _answers(mismatch: Mismatch) -> list[Block]:
    case, label = mismatch.failing.case, mismatch.label
    got, right = mismatch.failing.failure.got.get(label), case.answer.get(label)
    if not (is_array(got) and is_array(right)):
        return mismatch.usual()
    title = f"{label.capitalize() or 'Gradient'} ({STATES_BY_ACTIONS})"
    more = {"Finite differences": case.truth[label]} if label == EXACT_MEAN else {}
    return compared_gradients(title, got, right, case.tolerance, more)


def _moments(mismatch: Mismatch) -> list[Block]:
    """Run both estimators on every episode of a small MDP."""
    listed, tolerance = _listed_mdp(mismatch), mismatch.tolerance
    chances, exact = np.array(listed.args["chances"]), np.array(listed.truth[EXACT_MEAN])
    args = _fixed_arguments(mismatch.args)
    args = {name: listed.args.get(name, value) for name, value in args.items()}
    args["episodes"] = listed.args["episodes"]
    try:
        theirs = np.array(mismatch.reference(estimates, **args)["estimates"])
        ours = array(mismatch.student(estimates, **args).get("estimates"))
    except Failure:
        return [Text("No exact bias or variance: on a small MDP, the estimator gave no answer.")]
    if ours is None or ours.shape != theirs.shape:
        return []
    means, biases, variances = [], [], []
    for found in (ours, theirs):
        mean = np.tensordot(chances, found, 1)
        means.append(mean)
        biases.append(float(np.linalg.norm(mean - exact)))
        variances.append(chances @ np.sum((found - mean) ** 2, axis=(1, 2)))
    rows = [
        number_row("Exact bias (length)", biases, tolerance),
        number_row("Exact total variance", variances, tolerance),
    ]
    states, actions = args["theta"].shape
    blocks: list[Block] = [
        Text(
            f"Over all {len(chances)} episodes of a {states} × {actions} MDP "
            f"(states × actions) with γ = {args['discount']:g}, each weighted by its chance:"
        ),
        Table(["", "Student", "Reference"], rows),
    ]
    if listed is mismatch.failing.case:  # The means are the answers, which have been shown.
        return blocks
    title, more = f"Exact mean ({STATES_BY_ACTIONS})", {"Finite differences of J": exact}
    return blocks + compared_gradients(title, means[0], means[1], tolerance, more)


def _listed_mdp(mismatch: Mismatch) -> Case:
    """Choose a case that lists an MDP's episodes: one that shows the bias, if there is one."""
    check, grading = mismatch.failing.check, mismatch.rerunner.grading
    if _lists_episodes(check):
        return mismatch.failing.case
    key = grading.harness.key
    for run in grading.runs[check.name]:
        if _lists_episodes(run.check) and run.failure and run.failure.kind == "value":
            return key.cases(run.check)[run.failures.index(run.failure)]

    def suitability(case: Case) -> tuple[int, bool]:
        shared = case.args.keys() & _fixed_arguments(mismatch.args).keys()
        shows_discount = 0 < case.args["discount"] < 1 and max(map(len, case.args["episodes"])) > 1
        return len(shared), shows_discount

    checks = filter(_lists_episodes, grading.assignment.checks_of(check.part))
    return max((case for each in checks for case in key.cases(each)), key=suitability)


def _lists_episodes(check: Check) -> bool:
    return check.probe.function == Code.of(exact_mean)


def _fixed_arguments(args: Args) -> dict[str, Any]:
    """Pick the arguments that are the same for every episode."""
    return {name: value for name, value in args.items() if name not in PER_EPISODE}
