"""The reference against the assignment's figures, finite differences, and itself."""

import functools
import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from torch import nn

import estimators
from core import MDP, Agent, Outcome
from envs import FlakyTramMDP, MarsRoverMDP
from function_approx import ParameterizedQLearning
from gradients import (
    discounted_visits,
    finite_difference,
    grad_log_pi,
    objective,
    policy_gradient,
    policy_probs,
)
from mean_estimation import (
    bias_and_variance,
    estimate_mean,
    noisy_estimate,
    offset_estimate,
    true_mean,
)
from planning import build_model, evaluate_policy, value_iteration
from q_learning import QLearning, Sarsa
from reinforce import Reinforce, imitation_loss, reinforce_loss
from rollouts import returns_to_go, rollout, trajectory_probability, utility

THETA = np.array([[0.3, -0.2], [0.1, 0], [0, 0.2], [-0.1, 0.1], [0.2, 0]])
SIX_DECIMALS = 5e-7  # The assignment's figures are rounded to six.
FLOAT32 = 1e-4  # The assignment's own tolerance, which allows for torch's rounding.
NUM_SAMPLES = 20_000
SIGMAS = 4  # A sampled figure strays this many standard errors once in 16,000 seeds.

any_discount = st.sampled_from([0.0, 1.0]) | st.floats(0, 1)
repeatable = settings(derandomize=True, deadline=None, database=None)


class Corridor(MDP):
    """Sutton and Barto, example 13.1. Action 1 is right, except in the middle state."""

    states, actions, start, discount = [0, 1, 2], [0, 1], 0, 1.0

    def outcomes(self, state, action):
        move = 1 if (action == 1) != (state == 1) else -1
        return [Outcome(1.0, -1.0, max(state + move, 0))]


class Grid(MDP):
    """Sutton and Barto, example 4.1. States are (row, column)."""

    states = list(np.ndindex(4, 4))[1:-1]
    actions, start, discount = [(-1, 0), (1, 0), (0, -1), (0, 1)], (0, 1), 1.0

    def outcomes(self, state, action):
        return [Outcome(1.0, -1.0, tuple(np.clip(np.add(state, action), 0, 3).tolist()))]


class RandomMDP(MDP):
    """Each step ends the episode with chance 0.1 or more, so that γ = 1 is allowed."""

    def __init__(self, num_states, num_actions, discount, rng):
        self.states = list(range(num_states))
        self.actions = list(range(num_actions))
        self.start = int(rng.integers(num_states))
        self.discount = discount
        self.table = {}
        for pair in np.ndindex(num_states, num_actions):
            probs = [0.1, *(0.9 * rng.dirichlet(np.ones(3)))]
            next_states = [num_states, *rng.integers(num_states + 1, size=3).tolist()]
            self.table[pair] = list(map(Outcome, probs, rng.uniform(-5, 5, 4), next_states))

    def outcomes(self, state, action):
        return self.table[state, action]


@st.composite
def problems(draw, discounts=any_discount):
    """Draw a random MDP, a θ for it, and a generator for whatever else a test needs."""
    shape = draw(st.integers(1, 6)), draw(st.integers(1, 4))
    discount = draw(discounts)
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    return RandomMDP(*shape, discount, rng), rng.normal(size=shape), rng


def assert_close(got, expected, tolerance=1e-10):
    assert_allclose(got, expected, rtol=0, atol=tolerance)


def variance_error(samples):
    """Return the standard error of the samples' total variance."""
    deviations = (samples - samples.mean(axis=0)).reshape(len(samples), -1)
    return np.sum(deviations**2, axis=1).std() / math.sqrt(len(samples))


@functools.cache
def rover_estimates():
    """Run four estimators, with b = V^π, on the same rover episodes."""
    rover = MarsRoverMDP()
    V, _ = evaluate_policy(build_model(rover), policy_probs(THETA))
    rng = np.random.default_rng(0)
    episodes = [estimators.sample_episode(rover, THETA, rng) for _ in range(NUM_SAMPLES)]
    return [
        np.array([estimator(THETA, episode, rover.discount, *more) for episode in episodes])
        for estimator, *more in [
            [estimators.whole_return_gradient],
            [estimators.reward_to_go_gradient],
            [estimators.baseline_gradient, V],
            [estimators.unweighted_gradient, V],
        ]
    ]


# The assignment's table of figures, row by row.


def test_walk_walk_tram_has_utility_minus_four():
    class WalkWalkTram(Agent):
        def get_action(self, state):
            return "tram" if state == 3 else "walk"

    tram = FlakyTramMDP(6, 0.1)
    episode = rollout(tram, WalkWalkTram(), np.random.default_rng(0))
    rewards = [step.reward for step in episode]
    assert rewards == [-1, -1, -2]
    assert utility(rewards, tram.discount) == -4
    uniform = {"walk": 0.5, "tram": 0.5}
    assert_close(trajectory_probability(tram, lambda state: uniform, episode), 0.9 / 8)


def test_tram_is_taken_at_three_only():
    tram = FlakyTramMDP(6, 0.1)
    V, policy = value_iteration(build_model(tram))
    assert_close(V, [-38 / 9, -29 / 9, -20 / 9, -2, -1], SIX_DECIMALS)
    assert [tram.actions[a] for a in policy] == ["walk", "walk", "tram", "walk", "walk"]


def test_rover_values_are_the_assignments():
    V, _ = evaluate_policy(build_model(MarsRoverMDP()), policy_probs(THETA))
    assert_close(V, [-1.705292, -3.297317, -3.097012, -1.189312, 2.598174], SIX_DECIMALS)


def test_rover_gradient_is_the_assignments():
    right = np.array([-0.351496, -0.255451, 0.823129, 1.399920, 1.459707])
    gradient = policy_gradient(THETA, build_model(MarsRoverMDP()))
    assert_close(gradient, np.column_stack([-right, right]), SIX_DECIMALS)


def test_rover_variances_are_the_assignments():
    """test_experiments.py has those at the smaller step reward."""
    for samples, figure in zip(rover_estimates(), [229, 49.0, 34.3, 110], strict=True):
        _, variance = bias_and_variance(samples, 0.0)
        # The figure comes from a sample of this size too, so the two errors add.
        assert_close(variance, figure, SIGMAS * math.sqrt(2) * variance_error(samples))


def test_only_the_unweighted_estimator_is_biased():
    model = build_model(MarsRoverMDP())
    gradient = policy_gradient(THETA, model)
    # Without γ^t, each state counts by its plain visits instead of its discounted ones.
    pi = policy_probs(THETA)
    ratio = discounted_visits(model._replace(discount=1.0), pi) / discounted_visits(model, pi)
    unweighted_mean = ratio[:, None] * gradient
    assert_close(np.linalg.norm(unweighted_mean - gradient), 3.069547, SIX_DECIMALS)

    means = [gradient, gradient, gradient, unweighted_mean]
    for samples, mean in zip(rover_estimates(), means, strict=True):
        errors = samples.std(axis=0) / math.sqrt(NUM_SAMPLES)
        assert_close((samples.mean(axis=0) - mean) / errors, 0, SIGMAS)


@pytest.mark.parametrize(
    ("estimator", "argument", "figure"),
    [
        (estimate_mean, 1, 37),
        (estimate_mean, 2, 18.5),
        (noisy_estimate, 1.0, 38),
        (offset_estimate, np.array([-6.0, -6.0, 6.0, 6.0]), 1),
    ],
)
def test_mean_estimators_have_the_assignments_variances(estimator, argument, figure):
    weights, points = np.full(4, 0.1), np.array([-4.0, -6.0, 6.0, 8.0])
    assert_close(true_mean(weights, points), 1)
    rng = np.random.default_rng(0)
    samples = np.array([estimator(weights, points, argument, rng) for _ in range(NUM_SAMPLES)])
    bias, variance = bias_and_variance(samples, 1.0)
    assert bias < SIGMAS * math.sqrt(figure / NUM_SAMPLES)
    assert_close(variance, figure, SIGMAS * variance_error(samples))


@pytest.mark.parametrize("p", [0.05, 0.3, 0.5, 0.95])
def test_corridor_objective_has_its_closed_form(p):
    theta = np.log([[1 - p, p]] * 3)
    assert_close(objective(theta, build_model(Corridor())), (2 * p - 4) / (p * (1 - p)))


def test_corridor_is_best_at_two_minus_root_two():
    p = 2 - math.sqrt(2)
    theta, model = np.log([[1 - p, p]] * 3), build_model(Corridor())
    assert_close(objective(theta, model), -11.656854, SIX_DECIMALS)
    # The three states share one p, so its gradient is the sum of theirs.
    assert_close(policy_gradient(theta, model).sum(axis=0), 0)


def test_grid_top_row_under_the_random_policy():
    grid = Grid()
    V, _ = evaluate_policy(build_model(grid), np.full((14, 4), 0.25))
    top_row = [(0, column) for column in range(4)]
    values = [0 if grid.is_end(state) else V[grid.states.index(state)] for state in top_row]
    assert_close(values, [0, -14, -20, -22])


# The policy gradient theorem.


def assert_theorem_holds(theta, model, tolerance):
    differences = finite_difference(lambda nudged: objective(nudged, model), theta)
    assert_close(policy_gradient(theta, model), differences, tolerance)


def test_theorem_agrees_with_finite_differences_on_the_rover():
    assert_theorem_holds(THETA, build_model(MarsRoverMDP()), 1e-8)


@settings(repeatable, max_examples=300)
@given(problems())
def test_theorem_agrees_with_finite_differences_on_random_mdps(problem):
    mdp, theta, _ = problem
    assert_theorem_holds(theta, build_model(mdp), 1e-6)


# One method reduces to another.


@repeatable
@given(st.lists(st.integers(-100, 100), max_size=20), any_discount)
def test_return_to_go_is_the_utility_of_what_is_left(rewards, discount):
    tails = [utility(rewards[t:], discount) for t in range(len(rewards))]
    assert_close(returns_to_go(rewards, discount), tails)


@repeatable
@given(problems())
def test_optimal_values_are_the_values_of_the_optimal_policy(problem):
    model = build_model(problem[0])
    best, policy = value_iteration(model)
    V, Q = evaluate_policy(model, np.eye(model.R.shape[1])[policy])
    assert_close(best, V, SIX_DECIMALS)
    assert_close(best, Q.max(axis=1), SIX_DECIMALS)


@repeatable
@given(problems())
def test_zero_baseline_is_no_baseline(problem):
    mdp, theta, rng = problem
    arguments = theta, estimators.sample_episode(mdp, theta, rng), mdp.discount
    zeros = np.zeros(len(theta))
    assert_close(
        estimators.baseline_gradient(*arguments, zeros),
        estimators.reward_to_go_gradient(*arguments),
    )
    assert_close(
        estimators.whole_return_baseline_gradient(*arguments, zeros),
        estimators.whole_return_gradient(*arguments),
    )
    assert_close(
        estimators.custom_gradient(*arguments, np.zeros(theta.shape)),
        estimators.reward_to_go_gradient(*arguments),
    )


@repeatable
@given(problems(discounts=st.just(1.0)))
def test_unweighted_is_the_baseline_estimator_without_discounting(problem):
    mdp, theta, rng = problem
    arguments = theta, estimators.sample_episode(mdp, theta, rng), 1.0, rng.normal(size=len(theta))
    assert_close(
        estimators.unweighted_gradient(*arguments), estimators.baseline_gradient(*arguments)
    )


def replay(agent, mdp, episode):
    agent.begin_episode()
    for step in episode:
        agent.incorporate_feedback(*step, mdp.is_end(step.next_state))


def assert_same_q_values(agent, other, mdp, episodes, tolerance):
    for episode in episodes:
        replay(agent, mdp, episode)
        replay(other, mdp, episode)
    for pair in np.ndindex(len(mdp.states), len(mdp.actions)):
        assert_close(agent.q_value(*pair), other.q_value(*pair), tolerance)


@repeatable
@given(problems())
def test_greedy_sarsa_is_q_learning(problem):
    mdp, theta, rng = problem
    arguments = mdp.actions, None, 0.0, mdp.discount, 0.3, rng
    episodes = [estimators.sample_episode(mdp, theta, rng) for _ in range(3)]
    assert_same_q_values(Sarsa(*arguments), QLearning(*arguments), mdp, episodes, 0)


@repeatable
@given(problems())
def test_linear_q_learning_is_tabular_at_twice_the_rate(problem):
    mdp, theta, rng = problem
    model = nn.Linear(theta.size, 1, bias=False)
    nn.init.zeros_(model.weight)
    shared = mdp.actions, None, 0.0, mdp.discount
    linear = ParameterizedQLearning(model, mdp.states, *shared, 0.15, rng)
    episodes = [estimators.sample_episode(mdp, theta, rng) for _ in range(3)]
    assert_same_q_values(linear, QLearning(*shared, 0.3, rng), mdp, episodes, FLOAT32)


@repeatable
@given(problems())
def test_linear_reinforce_ascends_the_whole_return_gradient(problem):
    mdp, theta, rng = problem
    model = nn.Linear(*theta.shape, bias=False)
    model.weight.data = torch.tensor(theta.T, dtype=torch.float32)
    episode = estimators.sample_episode(mdp, theta, rng)
    replay(Reinforce(model, mdp.states, mdp.actions, mdp.discount, 0.1, rng), mdp, episode)
    expected = theta + 0.1 * estimators.whole_return_gradient(theta, episode, mdp.discount)
    assert_close(model.weight.detach().numpy().T, expected, FLOAT32)


@repeatable
@given(problems())
def test_imitation_is_reinforce_with_unit_weights(problem):
    _, theta, rng = problem
    taken = rng.integers(theta.shape[1], size=len(theta))
    logits, actions = torch.tensor(theta, requires_grad=True), torch.tensor(taken)
    loss = imitation_loss(logits, actions)
    assert_close(loss.item(), reinforce_loss(logits, actions, torch.ones(len(taken))).item())
    loss.backward()
    assert_close(-logits.grad.numpy(), sum(grad_log_pi(theta, *pair) for pair in enumerate(taken)))
