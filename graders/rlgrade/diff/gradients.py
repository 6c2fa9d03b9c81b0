"""Gradients beside finite differences, and the exact bias and variance of estimators."""

import numpy as np

from rlgrade.spec.check import Case
from rlgrade.spec.failure import Failure
from rlgrade.checks import CHECKS
from rlgrade.checks.estimators import exact_mean
from rlgrade.checks.reinforce import loss_and_gradient
from rlgrade.checks.variance import estimates
from rlgrade.result.grading import Grading
from rlgrade.judge.compare import agree, array
from rlgrade.diff import oracle
from rlgrade.diff.answers import side_by_side
from rlgrade.diff.arrays import direction, grids, number
from rlgrade.diff.rerunner import Rerunner
from rlgrade.diff.model import Block, Row, Table, Text
from rlgrade.diff.smallest import FailingCase

MAX_DIFFERENCED = 100  # Logits. Each takes two calls of the loss.
PER_EPISODE = ("episode", "episodes", "chances")


def is_estimator(case: Case) -> bool:
    keys = case.args.keys()
    return keys >= {"theta", "discount"} and bool(keys & set(PER_EPISODE))


def gradient_blocks(rerunner: Rerunner, failing: FailingCase) -> list[Block]:
    """Compare the gradients, if the answer has one."""
    check, case, got = failing.check, failing.case, failing.miss.got
    label, differences = "", None
    if check.probe is loss_and_gradient:
        label = "gradient"
        if case.args["logits"].size <= MAX_DIFFERENCED:
            differences = rerunner.reference(oracle.loss_differences, check.name, case.args)
    elif check.probe is exact_mean:
        label, differences = "exact mean", case.truth["exact mean"]
    elif check.topic == "gradient" and isinstance(case.truth, dict):
        differences = case.truth.get("")
    elif not is_estimator(case):
        return []
    ours, theirs = array(got.get(label)), array(case.answer.get(label))
    if ours is None or theirs is None or not (ours.ndim and ours.size and theirs.ndim):
        return []
    arrays = {"Student": ours, "Reference": theirs}
    if differences is not None:
        arrays["Finite differences"] = np.array(differences)
    title = label.capitalize() or "Gradient"
    if theirs.ndim == 2 and ("theta" in case.args or "logits" in case.args):
        title += f" ({'states' if 'theta' in case.args else 'steps'} down, actions across)"
    rest = {key: value for key, value in case.answer.items() if key != label}
    return [
        *side_by_side(got, rest, failing.miss.label),
        grids(title, arrays),
        *direction(ours, theirs),
    ]


def moment_blocks(rerunner: Rerunner, grading: Grading, failing: FailingCase) -> list[Block]:
    """Run both estimators on every episode of a small MDP, for their exact moments."""
    listed = _listed_mdp(grading, failing)
    theta, chances = listed.args["theta"], np.array(listed.args["chances"])
    given = {key: value for key, value in failing.case.args.items() if key not in PER_EPISODE}
    args = {key: listed.args.get(key, value) for key, value in given.items()}
    try:
        case = rerunner.case(failing.check, args | {"episodes": listed.args["episodes"]}, estimates)
        ours = array(rerunner.ask(failing.check, case, estimates).get("estimates"))
    except Failure:
        return [Text("No exact bias or variance: on a small MDP, the estimator gave no answer.")]
    theirs, exact = np.array(case.answer["estimates"]), np.array(listed.truth["exact mean"])
    if ours is None or ours.shape != theirs.shape:
        return []
    means, biases, variances = [], [], []
    for found in (ours, theirs):
        means.append(np.tensordot(chances, found, 1))
        biases.append(float(np.linalg.norm(means[-1] - exact)))
        variances.append(float(chances @ np.sum((found - means[-1]) ** 2, axis=(1, 2))))
    rows = [
        Row([label, *map(number, pair)], not agree(pair[0], pair[1]))
        for label, pair in [("Exact bias (length)", biases), ("Exact total variance", variances)]
    ]
    blocks: list[Block] = [
        Text(
            f"Over all {len(chances)} episodes of a {theta.shape[0]} × {theta.shape[1]} MDP "
            f"(states × actions) with γ = {args['discount']:g}, each weighted by its chance:"
        ),
        Table(["", "Student", "Reference"], rows),
    ]
    if listed is not failing.case:  # Otherwise the means are the answers, which are shown.
        arrays = {"Student": means[0], "Reference": means[1], "Finite differences of J": exact}
        blocks += [grids("Exact mean (states down, actions across)", arrays), *direction(*means)]
    return blocks


def _listed_mdp(grading: Grading, failing: FailingCase) -> Case:
    """Choose a case that lists an MDP's episodes: one that shows the bias, if there is one."""
    if failing.check.probe is exact_mean:
        return failing.case
    key = grading.harness.key
    for trial in grading.trials[failing.check.name]:
        if trial.check.probe is exact_mean and trial.miss and trial.miss.kind == "value":
            return key.cases(trial.check)[trial.misses.index(trial.miss)]
    return max(
        (case for check in CHECKS if check.probe is exact_mean for case in key.cases(check)),
        key=lambda case: (
            len(case.args.keys() & failing.case.args.keys() - set(PER_EPISODE)),
            0 < case.args["discount"] < 1 and max(map(len, case.args["episodes"])) > 1,
        ),
    )
