"""Part 3: an MDP as arrays, and the values that follow from them.

At γ = 1 you may assume that the policy given ends with certainty from every state, and that
any policy that may never end loses without bound.
"""

import numpy as np

from core import MDP, Action, Episode, Model, State


def build_model(mdp: MDP) -> Model:
    """Write any MDP as arrays, indexed in the order of `mdp.states` and `mdp.actions`.

    Returns:
        A Model. P[s, a, s′] is the chance of moving to the non-terminal state s′, R[s, a] is
        the expected reward (steps that end the episode included), and `start` is an index.
    """
    raise NotImplementedError


def estimate_model(
    episodes: list[Episode], states: list[State], actions: list[Action], discount: float
) -> Model:
    """Estimate a Model from experience.

    For each pair that was tried, P[s, a, s′] is the share of its tries that led to s′, and
    R[s, a] is their mean reward. A pair that was never tried has zeros. A next state outside
    `states` is an end. The start is the first episode's first state.
    """
    raise NotImplementedError


def evaluate_policy(model: Model, pi: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find the values of a policy, by any method.

        Q(s, a) = R(s, a) + γ Σ_s′ P(s, a, s′) V(s′),    V(s) = Σ_a π(a | s) Q(s, a)

    If you sweep, go on until no value changes by more than 1e-10.

    Args:
        model: the MDP as arrays.
        pi: (S, A) π(a | s).

    Returns:
        V^π (S,) and Q^π (S, A).
    """
    raise NotImplementedError


def value_iteration(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Find the optimal values and an optimal policy, by any method.

        V*(s) = max_a [R(s, a) + γ Σ_s′ P(s, a, s′) V*(s′)]

    If you sweep, go on until no value changes by more than 1e-10.

    Returns:
        V* (S,), and the index of an optimal action in each state (S,).
    """
    raise NotImplementedError
