"""The options that all parts share. Most of them serve to diagnose a failure."""

from typing import Any

import numpy as np

from core import Model
from rlgrade import Args, AsIf
from rlgrade.author.part import Options
from rlgrade.rl.cases import diagnosis
from rlgrade.rl.cases.facts import as_if
from rlgrade.rl.sweeps import WHEN_TO_STOP, stopped_early

from .traits import TRAITS


def _first_start(start: int | None = None, model: Model | None = None) -> Args:
    """An MDP's start is left alone, since 0 need not be one of its states."""
    if model:
        return dict(model=model._replace(start=0))
    return {} if start is None else dict(start=0)


def _likeliest(pi: np.ndarray) -> np.ndarray:
    return np.eye(pi.shape[1])[pi.argmax(axis=1)]


# A class's stored results refer to these by position, so add new ones only at the end.
AS_IF = [
    *diagnosis.AS_IF,
    as_if("the baseline were 0, so it is not used", lambda baseline: 0 * baseline),
    as_if("the baseline had the other sign", lambda baseline: -baseline),
    as_if(
        "the baseline were the same in every state",
        lambda baseline: np.full_like(baseline, baseline.mean()),
    ),
    as_if("Q̂ were 0, so it is not used", lambda q_estimate: 0 * q_estimate),
    as_if("θ were 0, so the policy is taken to be uniform", lambda theta: 0 * theta),
    as_if("θ had the other sign", lambda theta: -theta),
    as_if("the policy were uniform", lambda pi: np.full_like(pi, 1 / pi.shape[1])),
    as_if("the policy always took its likeliest action", _likeliest),
    AsIf("the start were always the first state", _first_start),
    as_if("the weights were all 1, so they are not used", lambda weights: np.ones_like(weights)),
    as_if("the weights had no signs", lambda weights: abs(weights)),
    as_if("the weights were in reverse order", lambda weights: weights[::-1].copy()),
    as_if("the rewards were in reverse order", lambda rewards: rewards[::-1]),
    as_if("the first reward were missing", lambda rewards: rewards[1:]),
    as_if("the last reward were missing", lambda rewards: rewards[:-1]),
    as_if("the episode's first step were missing", lambda episode: episode[1:]),
    as_if("the episode's last step were missing", lambda episode: episode[:-1]),
    as_if("the episode had only its first step", lambda episode: episode[:1]),
    as_if("the episode had only its last step", lambda episode: episode[-1:]),
    as_if("the episode ran backwards", lambda episode: episode[::-1]),
    as_if("max_steps were one more", lambda max_steps: max_steps + 1),
    as_if("max_steps were one less", lambda max_steps: max_steps - 1),
    as_if("there were one trial more", lambda num_trials: num_trials + 1),
    as_if("there were only one trial", lambda num_trials: 1),
    as_if("eps were always 1e-6, so the argument is not used", lambda eps: 1e-6),
    as_if("eps were half as large", lambda eps: eps / 2),
    as_if("failure_prob were the chance of success", lambda failure_prob: 1 - failure_prob),
    as_if("`exact` were 0, so it is not used", lambda exact: 0 * exact),
]

FACTORS: dict[str, Any] = diagnosis.FACTORS | {
    "is a sum over the trials, not their mean": lambda num_trials: num_trials,
    "uses the weights without dividing by their sum": lambda weights: weights.sum(),
    "is divided by the number of points": lambda points: 1 / len(points),
    "is divided by the weights' sum twice": lambda weights: 1 / float(weights.sum()),
}

DEFAULTS = Options(call_again=True, traits=TRAITS, as_if=AS_IF, factors=FACTORS)
# For the names that a student may work out by sweeps.
MAY_SWEEP: dict[str, Any] = dict(stopped_early=stopped_early, when_to_stop=WHEN_TO_STOP)
