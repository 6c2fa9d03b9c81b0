"""A model-written solution: Double Q-learning, inside one of Gymnasium's wrappers."""

import gymnasium as gym
import numpy as np

from td import DoubleQLearning


def train(env, episodes, epsilon, discount, learning_rate, rng):
    env = gym.wrappers.TimeLimit(env, 50)
    actions = list(range(env.action_space.n))
    agent = DoubleQLearning(actions, epsilon, discount, learning_rate, rng)
    state, _ = env.reset()
    while episodes:
        action = agent.get_action(state)
        next_state, reward, terminated, truncated, _ = env.step(action)
        agent.incorporate_feedback(state, action, reward, next_state, terminated)
        state = next_state
        if terminated or truncated:
            state, _ = env.reset()
            episodes -= 1
    Q = [[agent.q_value(s, a) for a in actions] for s in range(env.observation_space.n)]
    return np.argmax(Q, axis=1)
