"""Probes of part 3, and the judge of a policy."""

from typing import Any

import numpy as np

from core import Model
from rlgrade import Ask, Case, Failure, Labelled
from rlgrade.judge.compare import array
from rlgrade.spec.answers import wrong_form

from .reading import pair


def model_of(function: Any, **args: Any) -> Labelled:
    """Call the function, and label the fields of the Model that it returns."""
    model = function(*args.values())
    if not (isinstance(model, tuple | list) and len(model) == len(Model._fields)):
        raise wrong_form("a Model", model)
    for name, field in zip(Model._fields, model[:2], strict=False):
        if not hasattr(field, "shape"):
            raise wrong_form(f"an array as Model.{name}", field)
    return Labelled(zip(Model._fields, model, strict=True))


def values(evaluate_policy: Any, model: Model, pi: np.ndarray) -> Labelled:
    """Call evaluate_policy(model, pi), and label V and Q."""
    return pair(evaluate_policy(model, pi), "V", "Q")


def optimal_values(value_iteration: Any, model: Model) -> Labelled:
    """Call value_iteration(model), and label V."""
    return Labelled(V=pair(value_iteration(model), "V", "policy")["V"])


def optimal_policy(value_iteration: Any, model: Model) -> Labelled:
    """Call value_iteration(model), and label the policy."""
    return Labelled(policy=pair(value_iteration(model), "V", "policy")["policy"])


def any_optimal(case: Case, ask: Ask) -> None:
    """Accept any of the actions that the case's truth lists for each state."""
    got = ask()
    policy = array(got.get("policy"))
    if (
        policy is None
        or policy.shape != (len(case.truth),)
        or any(action not in best for action, best in zip(policy, case.truth, strict=True))
    ):
        raise Failure("value", label="policy", expected=case.answer, got=got)
