"""Part 5: the exact gradient of a tabular softmax policy.

`theta` is (S, A), and states and actions are indices.
"""

from collections.abc import Callable

import numpy as np

from core import Model
from planning import evaluate_policy


def policy_probs(theta: np.ndarray) -> np.ndarray:
    """Take the softmax of each row.

        π(a | s) = exp θ[s, a] / Σ_b exp θ[s, b]

    The answer must be finite for entries as large as ±1000, in any mix.

    Returns:
        (S, A) π(a | s).
    """
    # Shifting a row leaves its softmax as it was, and keeps exp from overflowing.
    weights = np.exp(theta - theta.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def grad_log_pi(theta: np.ndarray, state: int, action: int) -> np.ndarray:
    """Find the score ψ = ∇θ log π(action | state).

    Returns:
        (S, A), whose entry [s, a] is ∂ log π(action | state) / ∂θ[s, a].
    """
    # log π(a | s) = θ[s, a] − log Σ_b exp θ[s, b], so only row s has a gradient.
    score = np.zeros(theta.shape)
    score[state] = -policy_probs(theta)[state]
    score[state, action] += 1
    return score


def objective(theta: np.ndarray, model: Model) -> float:
    """Return J(θ) = V^π(start), where π is the softmax policy of `theta`.

    If you sweep, go on until no value changes by more than 1e-10.
    """
    V, _ = evaluate_policy(model, policy_probs(theta))
    return float(V[model.start])


def finite_difference(
    f: Callable[[np.ndarray], float], theta: np.ndarray, eps: float = 1e-6
) -> np.ndarray:
    """Estimate the gradient of `f` at `theta` by central differences.

        (f(θ + eps e_i) − f(θ − eps e_i)) / (2 eps),  for each entry i

    Args:
        f: any function from an array shaped like `theta` to a number.
        theta: an array of any shape. It must be unchanged on return.
        eps: the step.

    Returns:
        An array shaped like `theta`.
    """
    gradient = np.zeros(theta.shape)
    for i in np.ndindex(theta.shape):
        nudge = np.zeros(theta.shape)
        nudge[i] = eps
        gradient[i] = (f(theta + nudge) - f(theta - nudge)) / (2 * eps)
    return gradient


def discounted_visits(model: Model, pi: np.ndarray) -> np.ndarray:
    """Count the visits to each state, discounted, in an episode from the start.

        η(s) = Σ_t γ^t Pr(s_t = s),  not normalised

    If you sweep, go on until no entry changes by more than 1e-10.

    Args:
        model: the MDP as arrays.
        pi: (S, A) π(a | s).

    Returns:
        (S,) η.
    """
    # A visit is the first one, or follows another: η = first + γ P_πᵀ η.
    P_pi = np.einsum("sa,san->sn", pi, model.P)
    first = np.zeros(len(pi))
    first[model.start] = 1.0
    return np.linalg.solve(np.eye(len(pi)) - model.discount * P_pi.T, first)


def policy_gradient(theta: np.ndarray, model: Model) -> np.ndarray:
    """Find ∇J exactly, by the policy gradient theorem.

        ∇J = Σ_s η(s) Σ_a π(a | s) Q^π(s, a) ∇θ log π(a | s)

    If you find Q or η by sweeps, go on until no entry changes by more than 1e-10.

    Returns:
        (S, A) ∇J.
    """
    pi = policy_probs(theta)
    _, Q = evaluate_policy(model, pi)
    visits = discounted_visits(model, pi)
    gradient = np.zeros(theta.shape)
    for s, a in np.ndindex(theta.shape):
        gradient += visits[s] * pi[s, a] * Q[s, a] * grad_log_pi(theta, s, a)
    return gradient
