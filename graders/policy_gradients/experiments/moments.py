"""The exact mean and variance of an estimator, over all of an MDP's infinitely many episodes.

Take one entry g of an estimate. With three running sums and a constant, it forms a vector
x = (g, G, Σψ, Σbψ, 1) on which putting a step in front of an episode acts as a matrix M. So
x ⊗ x is acted on by M ⊗ M, and its expectations from all states satisfy one linear system.
"""

from typing import Any

import numpy as np

SIZE = 5
EMPTY_EPISODE = np.eye(SIZE**2)[-1]  # Its x ⊗ x: all zero but the constant.


def step_matrices(
    discount: float, r: float, psi: float, b: float, q: float
) -> dict[str, np.ndarray]:
    """Give a step's M for each estimator that has a fixed formula. They differ in g's row only."""
    first_rows = {
        "whole return": [discount, discount * psi, r, 0, r * psi],
        "whole return with baseline": [discount, discount * psi, r, discount - 1, (r - b) * psi],
        "reward to go": [discount, discount * psi, 0, 0, r * psi],
        "baseline": [discount, discount * psi, 0, 0, (r - b) * psi],
        "unweighted": [1, discount * psi, 0, 0, (r - b) * psi],
        "bootstrapped": [discount, 0, 0, 0, (q - b) * psi],
    }
    others = [[0, discount, 0, 0, r], [0, 0, 1, 0, psi], [0, 0, 0, 1, b * psi], [0, 0, 0, 0, 1]]
    return {label: np.array([row, *others]) for label, row in first_rows.items()}


def exact_moments(
    mdp: Any, pi: np.ndarray, psi: np.ndarray, baseline: np.ndarray, q_estimate: np.ndarray
) -> dict[str, tuple[float, float]]:
    """Find the mean and variance of one entry of each estimator. psi[s, a] is that entry of ψ."""
    # The end is one more state, last, from which the episode is empty.
    count = len(pi) + 1
    systems: dict[str, np.ndarray] = {}
    for s, a in np.ndindex(pi.shape):
        for prob, reward, next_state in mdp.outcomes(s, a):
            move = np.zeros((count, count))
            move[s, -1 if mdp.is_end(next_state) else next_state] = pi[s, a] * prob
            step: list[Any] = [mdp.discount, reward, psi[s, a], baseline[s], q_estimate[s, a]]
            for label, M in step_matrices(*step).items():
                systems[label] = systems.get(label, 0) + np.kron(move, np.kron(M, M))

    at_end = np.kron(np.eye(count)[-1], EMPTY_EPISODE)
    moments = {}
    for label, system in systems.items():
        expected = np.linalg.solve(np.eye(len(system)) - system, at_end)
        square, *_, mean = expected.reshape(count, SIZE, SIZE)[mdp.start, 0]
        moments[label] = mean, square - mean**2
    return moments
