"""Learning to cross Gymnasium's FrozenLake, on maps that you do not get to see."""

import gymnasium as gym
import numpy as np

from td import ExpectedSarsa


def train(
    env: gym.Env,
    episodes: int,
    epsilon: float,
    discount: float,
    learning_rate: float,
    rng: np.random.Generator,
) -> list[int]:
    """Train a new agent with these settings for that many episodes, and return its greedy policy.

    Use one of your agents from td.py, or Q-learning or SARSA, with ties broken as you like.
    Start each episode with `env.reset()`. It is over when a step is terminated or truncated, but
    only a terminated step counts as `is_end`. README.md describes `env`, and the mark to reach.

    Returns:
        A list or an array with an action for each of the `env.observation_space.n` states, the
        holes and the goal included.
    """
    agent = ExpectedSarsa(list(range(env.action_space.n)), epsilon, discount, learning_rate, rng)
    for _ in range(episodes):
        state, _ = env.reset()
        is_over = False
        while not is_over:
            action = agent.get_action(state)
            next_state, reward, terminated, truncated, _ = env.step(action)
            agent.incorporate_feedback(state, action, reward, next_state, terminated)
            state, is_over = next_state, terminated or truncated
    return [agent.pi(state) for state in range(env.observation_space.n)]
