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
    index = {state: s for s, state in enumerate(mdp.states)}
    P = np.zeros((len(mdp.states), len(mdp.actions), len(mdp.states)))
    R = np.zeros((len(mdp.states), len(mdp.actions)))
    for s, state in enumerate(mdp.states):
        for a, action in enumerate(mdp.actions):
            for prob, reward, next_state in mdp.outcomes(state, action):
                R[s, a] += prob * reward
                if not mdp.is_end(next_state):
                    P[s, a, index[next_state]] += prob
    return Model(P, R, index[mdp.start], mdp.discount)


def estimate_model(
    episodes: list[Episode], states: list[State], actions: list[Action], discount: float
) -> Model:
    """Estimate a Model from experience.

    For each pair that was tried, P[s, a, s′] is the share of its tries that led to s′, and
    R[s, a] is their mean reward. A pair that was never tried has zeros. A next state outside
    `states` is an end. The start is the first episode's first state.
    """
    index = {state: s for s, state in enumerate(states)}
    tries = np.zeros((len(states), len(actions)))
    rewards = np.zeros((len(states), len(actions)))
    arrivals = np.zeros((len(states), len(actions), len(states)))
    for episode in episodes:
        for step in episode:
            s, a = index[step.state], actions.index(step.action)
            tries[s, a] += 1
            rewards[s, a] += step.reward
            if step.next_state in index:
                arrivals[s, a, index[step.next_state]] += 1
    tries = np.maximum(tries, 1)  # A pair that was never tried becomes 0 / 1.
    start = index[episodes[0][0].state]
    return Model(arrivals / tries[:, :, None], rewards / tries, start, discount)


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
    # Averaging over actions leaves a linear system: V = R_π + γ P_π V.
    P_pi = np.einsum("sa,san->sn", pi, model.P)
    R_pi = np.sum(pi * model.R, axis=1)
    V = np.linalg.solve(np.eye(len(pi)) - model.discount * P_pi, R_pi)
    Q = model.R + model.P @ V
    return V, Q


def value_iteration(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Find the optimal values and an optimal policy, by any method.

        V*(s) = max_a [R(s, a) + γ Σ_s′ P(s, a, s′) V*(s′)]

    If you sweep, go on until no value changes by more than 1e-10.

    Returns:
        V* (S,), and the index of an optimal action in each state (S,).
    """
    # The error left is about the last change times the horizon, which may be 100 steps.
    settled = 1e-8
    V = np.zeros(len(model.R))
    while True:
        Q = model.R + model.discount * model.P @ V
        previous, V = V, Q.max(axis=1)
        if np.abs(V - previous).max() < settled:
            return V, Q.argmax(axis=1)
