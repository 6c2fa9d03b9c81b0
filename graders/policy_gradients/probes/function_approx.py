"""The probe of part 4's torch agent. The kit has those that all the agents share."""

from typing import Any

import numpy as np

from rlgrade import Label, Labelled
from rlgrade.rl.agents import Setup


def features(agent_class: Any, setup: Setup) -> Labelled:
    """Build an agent, and read phi and q_value for each pair."""
    agent, _ = setup.build(agent_class, np.random.default_rng(0))
    answer = Labelled()
    for state in setup.states:
        for action in setup.actions:
            answer[Label(f"phi({state!r}, {action!r})", subject="phi")] = agent.phi(state, action)
    answer["q_value"] = setup.table(agent)
    return answer
