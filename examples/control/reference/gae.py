"""Generalized advantage estimation."""

import numpy as np


def advantages(
    rewards: np.ndarray, values: np.ndarray, ends: np.ndarray, discount: float, lam: float
) -> np.ndarray:
    """Return GAE(λ) for each of T ≥ 1 steps, which may span several episodes.

        δ_t = r_t + γ V(s_{t+1}) − V(s_t),  without the middle term if step t ends an episode
        A_t = Σ_k (γλ)^k δ_{t+k},           up to the last step of t's episode, or of all

    Do not normalize the result.

    Args:
        rewards: (T,) floats or ints.
        values: (T + 1,) V(s_t). The last is that of the state after the last step.
        ends: (T,) booleans, true where the step ends its episode.
        discount: γ, from 0 to 1.
        lam: λ, from 0 to 1.

    Returns:
        (T,) floats.
    """
    goes_on = ~ends
    deltas = rewards + discount * goes_on * values[1:] - values[:-1]
    found = np.zeros(len(rewards))
    following = 0.0
    for t in reversed(range(len(rewards))):
        following = deltas[t] + discount * lam * goes_on[t] * following
        found[t] = following
    return found
