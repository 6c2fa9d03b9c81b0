"""The kit's probes save work, and see as much as they would without saving it."""

import random

import numpy as np
import pytest
from torch import nn

from q_learning import QLearning
from rlgrade.probe.sampling import Unrepeatable
from rlgrade.rl.agents import Feedback, Setup
from rlgrade.rl.networks import network
from rlgrade.rl.policies import greedy_values


@pytest.mark.parametrize("bias", [None, np.array([0.5, -1.0])])
def test_a_layer_is_what_torchs_constructor_builds(bias):
    ours, real = network([(np.ones((2, 3)), bias)]), nn.Linear(3, 2, bias=bias is not None)
    real.load_state_dict(ours.state_dict())
    assert type(ours) is nn.Linear
    assert repr(sorted(vars(ours).items())) == repr(sorted(vars(real).items()))


def values_after_a_loss(source_of_chance):
    """Lose with one of three actions, which leaves the other two tied."""

    class Tossing(QLearning):
        def pi(self, state):
            best = self.q_value(state, super().pi(state))
            tied = [action for action in self.actions if self.q_value(state, action) == best]
            return tied[int(source_of_chance(self).random() * len(tied))]

    setup = Setup([0], [0, 1, 2], discount=0.9, learning_rate=0.5, epsilon=1.0)
    return list(greedy_values(Tossing, setup, [[Feedback(0, 2, -1.0, "end", True)]]).values())


def test_ties_may_be_broken_by_the_agents_rng():
    assert values_after_a_loss(lambda agent: agent.rng) == [0]


@pytest.mark.parametrize("seed", range(10))
def test_ties_may_not_be_broken_by_another_source_of_chance(seed):
    source = random.Random(seed)
    with pytest.raises(Unrepeatable):
        values_after_a_loss(lambda agent: source)
