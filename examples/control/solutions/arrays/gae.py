"""A model-written solution: one matrix of weights."""

import numpy as np


def advantages(rewards, values, ends, discount, lam):
    deltas = rewards + np.where(ends, 0, discount * values[1:]) - values[:-1]
    steps, episode = np.arange(len(rewards)), np.cumsum(ends) - ends
    lag = steps - steps[:, None]
    counts = (lag >= 0) & (episode == episode[:, None])
    return (counts * (discount * lam) ** abs(lag)) @ deltas
