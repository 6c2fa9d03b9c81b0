"""Training on a lake whose map is kept out of sight, and scoring the policy exactly."""

import numpy as np

from rlgrade import Breach, Failure

SUCCESS_RATE = 0.8  # The chance of moving as intended. The rest is split between the two sides.
MARK = 0.7  # The share of the best expected return that a policy must reach.
HORIZON = 100  # Gymnasium cuts an episode off after this many steps.


def frozen_lake(rows):
    import gymnasium as gym

    return gym.make("FrozenLake-v1", desc=rows, success_rate=SUCCESS_RATE)


def unmapped(lake, seed):
    """Return an environment that passes on resets and steps. A gym.Wrapper would pass on all."""
    import gymnasium as gym

    class Lake(gym.Env):
        observation_space, action_space = lake.observation_space, lake.action_space
        needs_reset = True

        def reset(self, *, seed=None, options=None):
            # One seed for every episode would give each the same start, so it is not used.
            self.needs_reset = False
            return lake.reset()[0], {}

        def step(self, action):
            if self.needs_reset:
                raise Breach(
                    "env.step was called while no episode was under way.",
                    "env.reset() must come first, and again after each step that terminates.",
                )
            state, reward, terminated, truncated, _ = lake.step(action)
            self.needs_reset = terminated
            return state, reward, terminated, truncated, {}

    lake.reset(seed=seed)
    lake.action_space.seed(seed + 1)
    return Lake()


def trained_policy(train, rows, episodes, epsilon, discount, learning_rate, seed):
    env, rng = unmapped(frozen_lake(rows), seed), np.random.default_rng(seed + 2)
    return train(env, episodes, epsilon, discount, learning_rate, rng)


def lake_arrays(rows):
    """Read Gymnasium's table as P and R, and the chance of starting on each tile."""
    lake = frozen_lake(rows).unwrapped
    states, actions = lake.observation_space.n, lake.action_space.n
    P, R = np.zeros((states, actions, states)), np.zeros((states, actions))
    for state, action in np.ndindex(R.shape):
        for chance, next_state, reward, terminated in lake.P[state][action]:
            R[state, action] += chance * reward
            P[state, action, next_state] += 0 if terminated else chance
    return P, R, lake.initial_state_distrib


def expected_return(rows, policy, discount):
    """Follow the chance of being on each tile forwards. No value function is worked out."""
    P, R, chances = lake_arrays(rows)
    chosen = range(len(policy)), policy
    total = 0.0
    for step in range(HORIZON):
        total += discount**step * chances @ R[chosen]
        chances = chances @ P[chosen]
    return total


def reaches_the_mark(case, ask):
    """The case's truth is the best expected return."""
    policy, rows = ask()[""], case.args["rows"]
    tiles = len("".join(rows))
    is_policy = isinstance(policy, list) and all(action in range(4) for action in policy)
    if not (is_policy and len(policy) == tiles):
        message = (
            f"Expected {tiles} actions from `train`, each from 0 to 3, but got {policy!r:.100}."
        )
        raise Failure("breach", message, cause="the answer is not one action for each state.")
    share = expected_return(rows, list(map(int, policy)), case.args["discount"]) / case.truth
    if share < MARK:
        raise Failure(
            "breach",
            f"The policy {policy} earns {share:.1%} of the best return, and needs {MARK:.0%}.",
            cause="the agent does not explore, `state` does not follow each step, or the policy"
            " is not the greedy one.",
        )
