"""The rover's θ, and the gradient estimators with what each is given."""

from typing import Any

import numpy as np

from ..probes.rover import Q_ERROR, ROVER_THETA
from .experiment import Code, checked

RIGHT = 1  # Tables show this action's column of a gradient; the other is its negative.

# Each estimator's label, its name, and its arguments after the discount.
ESTIMATORS = {
    "whole return": ("whole_return_gradient", []),
    "whole return with baseline": ("whole_return_baseline_gradient", ["baseline"]),
    "reward to go": ("reward_to_go_gradient", []),
    "baseline": ("baseline_gradient", ["baseline"]),
    "unweighted": ("unweighted_gradient", ["baseline"]),
    "bootstrapped": ("bootstrapped_gradient", ["q_estimate", "baseline"]),
    "custom": ("custom_gradient", ["q_estimate"]),
}

MODEL_NAMES = ["envs.MarsRoverMDP", "planning.build_model"]
CRITIC_NAMES = [*MODEL_NAMES, "planning.evaluate_policy", "gradients.policy_probs"]


def estimator_names(label: str) -> list[str]:
    """List the names that it takes to call `critic` and `estimate`."""
    return [*CRITIC_NAMES, f"estimators.{ESTIMATORS[label][0]}"]


def policy(code: Code, theta: np.ndarray) -> np.ndarray:
    """Ask the submission for π."""
    return checked(code.policy_probs(theta), "policy_probs", theta.shape)


def exact_gradient(code: Code, model: Any) -> np.ndarray:
    """Ask the submission for ∇J at ROVER_THETA."""
    return checked(code.policy_gradient(ROVER_THETA, model), "policy_gradient", ROVER_THETA.shape)


def critic(code: Code, model: Any, theta: np.ndarray) -> dict[str, np.ndarray]:
    """Make the estimators' further arguments: b = V^π, and a Q̂ near Q^π."""
    V, Q = code.evaluate_policy(model, policy(code, theta))
    return {
        "baseline": checked(V, "evaluate_policy", theta.shape[:1]),
        "q_estimate": checked(Q, "evaluate_policy", theta.shape) + Q_ERROR,
    }


def estimate(
    code: Code,
    label: str,
    theta: np.ndarray,
    episode: Any,
    discount: float,
    given: dict[str, np.ndarray],
) -> np.ndarray:
    """Call one of the submission's estimators, with what it takes from the critic's `given`."""
    name, takes = ESTIMATORS[label]
    answer = getattr(code, name)(theta, episode, discount, *(given[key] for key in takes))
    return checked(answer, name, theta.shape)
