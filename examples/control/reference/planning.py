"""Policy iteration.

A policy is an (S,) array of ints: the action to take in each state. In every model, 0 ≤ γ ≤ 1,
and each step is discounted, or ends the episode, by at least 1%. So values are finite even at
γ = 1.
"""

import numpy as np

from core import Model


def value_iteration(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Return V* and an optimal policy. This one is given, to compare your answers with."""
    V = np.zeros(len(model.R))
    while True:
        backups = model.R + model.discount * (model.P @ V)
        V, previous = backups.max(axis=1), V
        if np.abs(V - previous).max() < 1e-10:
            return V, backups.argmax(axis=1)


def evaluate_policy(model: Model, policy: np.ndarray) -> np.ndarray:
    """Return V^π, of shape (S,), by a linear solve or by sweeps.

    V(s) = R[s, π(s)] + γ Σ_s' P[s, π(s), s'] V(s')

    If you sweep, go on until no value changes by more than 1e-10.
    """
    states = np.arange(len(policy))
    onward = model.discount * model.P[states, policy]
    return np.linalg.solve(np.eye(len(states)) - onward, model.R[states, policy])


def policy_iteration(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Return V* and an optimal policy, each of shape (S,). Do not call `value_iteration`.

    Start from any policy. Evaluate it, make it greedy for those values, and repeat until it no
    longer changes. Where several actions are best, any of them will do.

    If you evaluate by sweeps, go on until no value changes by more than 1e-10.
    """
    policy = model.R.argmax(axis=1)
    tried = set()  # Rounding could make two equally good policies take turns for ever.
    while tuple(policy) not in tried:
        tried.add(tuple(policy))
        V = evaluate_policy(model, policy)
        Q = model.R + model.discount * model.P @ V
        policy = Q.argmax(axis=1)
    return V, policy
