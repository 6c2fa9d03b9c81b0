"""What the reference says of new cases. These run in a worker, as the key's making does."""

from dataclasses import replace
from typing import Any

import numpy as np

from rlgrade.spec.check import Args, short
from rlgrade.checks import CHECKS, networks
from rlgrade.checks.agents import Setup
from rlgrade.checks.gradients import STEP
from rlgrade.checks.reinforce import loss_and_gradient
from rlgrade.author.cases import Reference, float64, make_cases


def answer_and_truth(check_id: str, args: Args, probe: Any) -> tuple[Any, Any]:
    """Answer a case of a check as the key would, or else what another probe sees of it."""
    check = next(check for check in CHECKS if check.id == check_id)
    if probe:
        check = replace(check, probe=probe, judge=None, truth=None)
    (case,) = make_cases(replace(check, cases=lambda _: [args]), "")
    return case.answer, case.truth


def loss_differences(name: str, args: Args) -> np.ndarray:
    """Take central differences of the reference's loss, with respect to the logits."""
    ref = Reference()

    def loss(logits: np.ndarray) -> float:
        moved: Args = args | {"logits": logits}
        return loss_and_gradient(getattr(ref, short(name)), **moved)["loss"].item()

    with float64("reinforce"):
        return ref.finite_difference(loss, args["logits"], STEP)


def model_tables(setup: Setup, changes: list[list[float]]) -> list[Any]:
    """Tabulate a model's Q, or its policy if it has logits, after each change of its parameters."""
    import torch

    assert setup.layers
    model, tables = networks.network(setup.layers), []
    start = networks.parameters(model)
    for change in changes:
        torch.nn.utils.vector_to_parameters(networks.tensor(start + change), model.parameters())
        outputs = model(torch.eye(setup.layers[0][0].shape[1])).reshape(len(setup.states), -1)
        tables.append(outputs.softmax(1) if setup.epsilon is None else outputs)
    return tables
