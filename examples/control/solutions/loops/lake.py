"""A model-written solution: Q-learning in lists, which explores by the environment's own space."""


def train(env, episodes, epsilon, discount, learning_rate, rng):
    Q = [[0.0] * env.action_space.n for _ in range(env.observation_space.n)]
    for episode in range(episodes):
        state, _ = env.reset(seed=episode)
        while True:
            row = Q[state]
            action = row.index(max(row)) if rng.random() > epsilon else env.action_space.sample()
            state, reward, terminated, truncated, _ = env.step(action)
            target = reward + discount * max(Q[state]) * (not terminated)
            row[action] += learning_rate * (target - row[action])
            if terminated or truncated:
                break
    env.close()
    return [row.index(max(row)) for row in Q]
