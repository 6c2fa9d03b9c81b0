"""The reference's learners find the tram's optimal policy along the path from the start."""

import numpy as np
import pytest
import torch
from torch import nn

from envs import FlakyTramMDP
from function_approx import ParameterizedQLearning
from q_learning import QLearning
from reinforce import Reinforce
from rollouts import rollout

TRAM = FlakyTramMDP(6, 0.1)
OPTIMAL = {1: "walk", 2: "walk", 3: "tram"}  # From 3, the tram goes to the end.
EPSILON = 0.4


def explorer(rng):
    return lambda state: TRAM.actions[rng.integers(2)]


def tabular(rng):
    return QLearning(TRAM.actions, explorer(rng), EPSILON, TRAM.discount, 0.1, rng)


def parameterized(model, learning_rate, rng):
    return ParameterizedQLearning(
        model, TRAM.states, TRAM.actions, explorer(rng), EPSILON, TRAM.discount, learning_rate, rng
    )


def linear(rng):
    return parameterized(nn.Linear(10, 1, bias=False), 0.05, rng)


def mlp(rng):
    return parameterized(nn.Sequential(nn.Linear(10, 32), nn.ReLU(), nn.Linear(32, 1)), 0.003, rng)


def reinforce(rng, bias=False):
    model = nn.Linear(5, 2, bias=bias)
    return Reinforce(model, TRAM.states, TRAM.actions, TRAM.discount, 0.001, rng)


def favourite(agent, state):
    choice = agent.pi(state)
    return max(choice, key=choice.get) if isinstance(choice, dict) else choice


def successes_of_ten(make_agent, num_episodes):
    successes = 0
    for seed in range(10):
        torch.manual_seed(seed)
        rng = np.random.default_rng(seed)
        agent = make_agent(rng)
        for _ in range(num_episodes):
            rollout(TRAM, agent, rng)
        successes += {state: favourite(agent, state) for state in OPTIMAL} == OPTIMAL
    return successes


@pytest.mark.parametrize(
    ("make_agent", "num_episodes"), [(tabular, 500), (linear, 500), (mlp, 500), (reinforce, 2000)]
)
def test_learner_is_optimal_on_nine_seeds_of_ten(make_agent, num_episodes):
    assert successes_of_ten(make_agent, num_episodes) >= 9


def test_reinforce_with_a_bias_term_mostly_is_not():
    # Every state shares the bias, so the −100 at 4 and 5 puts it off the tram at 3 too.
    assert successes_of_ten(lambda rng: reinforce(rng, bias=True), 2000) < 5
