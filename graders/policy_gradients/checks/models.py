"""Models that parts 3 and 5 share. Some resemble the handout's, lest its answers be copied."""

from collections.abc import Iterator

import numpy as np

from core import Model
from rlgrade import Args, ref
from rlgrade.rl.cases.mdps import MDPDraw

from ..probes.rover import ROVER_THETA

OTHER_FAILURE_PROBS = [0.2, 0.25, 0.3, 0.4]  # Than that of the handout's tram.


def handout_rover() -> Model:
    return ref.planning.build_model(ref.envs.MarsRoverMDP())


def other_rover(draw: MDPDraw) -> Model:
    """Draw the handout's rover with other prizes."""
    left, right = draw.distinct(2, sign=1)
    return ref.planning.build_model(ref.envs.MarsRoverMDP(left_reward=left, right_reward=right))


def lookalikes(draw: MDPDraw) -> Iterator[Model]:
    """Draw Models that have the size and γ of the handout's worked examples."""
    yield other_rover(draw)
    yield ref.planning.build_model(ref.envs.FlakyTramMDP(6, draw.pick(OTHER_FAILURE_PROBS)))
    yield draw.sparse_model(3, 2, 1.0, sign=-1)  # The short corridor.
    yield draw.sparse_model(14, 4, 1.0, sign=-1)  # The 4×4 grid.


def models_with_policies(draw: MDPDraw) -> Iterator[Args]:
    for model in draw.models():
        yield dict(model=model, pi=draw.policy(*model.R.shape))
    yield dict(model=draw.model(2, 2), pi=np.full((2, 2), 0.5))
    yield dict(model=draw.model(3, 2, start=1), pi=np.eye(2)[[1, 0, 1]])
    draw = draw.fixed
    for model in lookalikes(draw):
        yield dict(model=model, pi=draw.policy(*model.R.shape))
    for model in draw.patient_models():
        yield dict(model=model, pi=np.ones(model.R.shape))
    # The handout's policies on other models, and its rover under another policy.
    yield dict(model=other_rover(draw), pi=ref.gradients.policy_probs(ROVER_THETA))
    yield dict(model=draw.sparse_model(14, 4, 1.0, sign=-1), pi=np.full((14, 4), 0.25))
    yield dict(model=handout_rover(), pi=draw.policy(5, 2))
