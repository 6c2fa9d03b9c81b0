"""The tram's learners, each put together from the submission's names.

Each function returns two more: one learns from one episode, and one gives the (S, A) policy
learnt so far, without exploration.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from core import Agent

from .curves import plan
from .experiment import Code, checked

Learner = tuple[Callable[[], object], Callable[[], np.ndarray]]

EPSILON = 0.4
TABLE_RATE = 0.1
LINEAR_RATE = TABLE_RATE / 2  # The squared error's gradient brings a factor of 2.
MLP_RATE, MLP_WIDTH = 0.003, 32  # At the linear rate it gets stuck on walking.
IMITATION_RATE = 0.5
REINFORCE_RATE = 0.001


def _explorer(mdp: Any, rng: np.random.Generator) -> Callable[[Any], Any]:
    return lambda state: mdp.actions[rng.integers(len(mdp.actions))]


def _fixed_agent(choose: Callable[[Any], Any]) -> Any:
    class FixedAgent(Agent):
        def get_action(self, state: Any) -> Any:
            return choose(state)

    return FixedAgent()


def _always(mdp: Any, indices: Any) -> np.ndarray:
    return np.eye(len(mdp.actions))[indices]


def _q_learner(code: Code, mdp: Any, rng: np.random.Generator, agent: Any) -> Learner:
    return (
        lambda: code.rollout(mdp, agent, rng),
        lambda: _always(mdp, [mdp.actions.index(agent.pi(state)) for state in mdp.states]),
    )


def _shared(mdp: Any, rng: np.random.Generator) -> tuple[Any, ...]:
    """Give the arguments that all four ε-greedy agents take."""
    return mdp.actions, _explorer(mdp, rng), EPSILON, mdp.discount


def monte_carlo(code: Code, mdp: Any, rng: np.random.Generator) -> Learner:
    return _q_learner(code, mdp, rng, code.MonteCarlo(*_shared(mdp, rng), rng))


def sarsa(code: Code, mdp: Any, rng: np.random.Generator) -> Learner:
    return _q_learner(code, mdp, rng, code.Sarsa(*_shared(mdp, rng), TABLE_RATE, rng))


def q_learning(code: Code, mdp: Any, rng: np.random.Generator) -> Learner:
    return _q_learner(code, mdp, rng, code.QLearning(*_shared(mdp, rng), TABLE_RATE, rng))


def parameterized(code: Code, mdp: Any, rng: np.random.Generator, linear: bool) -> Learner:
    nn = _seeded_nn(rng)
    size = len(mdp.states) * len(mdp.actions)
    if linear:
        model, rate = nn.Linear(size, 1, bias=False), LINEAR_RATE
    else:
        layers = nn.Linear(size, MLP_WIDTH), nn.ReLU(), nn.Linear(MLP_WIDTH, 1)
        model, rate = nn.Sequential(*layers), MLP_RATE
    agent = code.ParameterizedQLearning(model, mdp.states, *_shared(mdp, rng), rate, rng)
    return _q_learner(code, mdp, rng, agent)


def model_based(code: Code, mdp: Any, rng: np.random.Generator) -> Learner:
    """Act at random, and plan in the model estimated from all episodes so far."""
    agent = _fixed_agent(_explorer(mdp, rng))
    episodes: list[Any] = []

    def policy() -> np.ndarray:
        model = code.estimate_model(episodes, mdp.states, mdp.actions, mdp.discount)
        return _always(mdp, plan(code, model)[1])

    return lambda: episodes.append(code.rollout(mdp, agent, rng)), policy


def imitation(code: Code, mdp: Any, rng: np.random.Generator) -> Learner:
    """Fit a table of logits to the episodes of an optimal teacher."""
    import torch

    _, best = plan(code, code.build_model(mdp))
    teacher = _fixed_agent(lambda state: mdp.actions[best[mdp.states.index(state)]])
    theta = np.zeros((len(mdp.states), len(mdp.actions)))

    def learn() -> None:
        visited = [mdp.states.index(step.state) for step in code.rollout(mdp, teacher, rng)]
        logits = torch.tensor(theta, dtype=torch.float32, requires_grad=True)
        loss = code.imitation_loss(logits[visited], torch.tensor(best[visited], dtype=torch.int64))
        theta[:] -= IMITATION_RATE * torch.autograd.grad(loss, logits)[0].numpy()

    return learn, lambda: checked(code.policy_probs(theta), "policy_probs", theta.shape)


def reinforce(code: Code, mdp: Any, rng: np.random.Generator) -> Learner:
    # A bias term is shared by all states, so the −100 would put it off the tram everywhere.
    model = _seeded_nn(rng).Linear(len(mdp.states), len(mdp.actions), bias=False)
    agent = code.Reinforce(model, mdp.states, mdp.actions, mdp.discount, REINFORCE_RATE, rng)

    def policy() -> np.ndarray:
        rows = [[agent.pi(state)[action] for action in mdp.actions] for state in mdp.states]
        chances = checked(rows, "Reinforce.pi", (len(mdp.states), len(mdp.actions)))
        return chances / chances.sum(axis=1, keepdims=True)  # They were rounded to float32.

    return lambda: code.rollout(mdp, agent, rng), policy


def _seeded_nn(rng: np.random.Generator) -> Any:
    import torch

    torch.manual_seed(int(rng.integers(2**32)))
    return torch.nn


_PARAMETERIZED = ["function_approx.ParameterizedQLearning"]
# Each learner's label, its function, and the names that it needs beyond those that all do.
LEARNERS: dict[str, tuple[Callable[..., Learner], list[str]]] = {
    "Monte Carlo": (monte_carlo, ["q_learning.MonteCarlo"]),
    "SARSA": (sarsa, ["q_learning.Sarsa"]),
    "Q-learning": (q_learning, ["q_learning.QLearning"]),
    "model-based": (model_based, ["planning.estimate_model", "planning.value_iteration"]),
    "linear Q-learning": (functools.partial(parameterized, linear=True), _PARAMETERIZED),
    "MLP Q-learning": (functools.partial(parameterized, linear=False), _PARAMETERIZED),
    "imitation": (
        imitation,
        ["planning.value_iteration", "gradients.policy_probs", "reinforce.imitation_loss"],
    ),
    "REINFORCE": (reinforce, ["reinforce.Reinforce"]),
}
