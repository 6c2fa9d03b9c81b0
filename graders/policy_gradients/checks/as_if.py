"""Mistakes that any name can make: treating an argument as if it were something else.

The key records the reference's answers under each of these, so they need no catalogue entry.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from rlgrade.spec.check import Args

CHANGES: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("discount", "γ were 1, so the discount is not applied", lambda x: 1.0),
    ("discount", "γ were 0, so nothing after the immediate reward counts", lambda x: 0.0),
    ("discount", "γ were γ², so the discount is applied twice", lambda x: x * x),
    ("discount", "γ were 1 − γ", lambda x: 1 - x),
    ("discount", "γ were always 0.9", lambda x: 0.9),
    ("discount", "γ were always 0.99", lambda x: 0.99),
    ("learning_rate", "the learning rate were 1, so it is not applied", lambda x: 1.0),
    ("learning_rate", "the learning rate were doubled", lambda x: 2 * x),
    ("learning_rate", "the learning rate were halved", lambda x: x / 2),
    ("learning_rate", "the learning rate were applied twice", lambda x: x * x),
    ("learning_rate", "α were 1 − α", lambda x: 1 - x),
    ("learning_rate", "the learning rate were always 0.1", lambda x: 0.1),
    ("learning_rate", "the learning rate were always 0.01", lambda x: 0.01),
    ("learning_rate", "the learning rate were 0, so nothing is learnt", lambda x: 0.0),
    ("baseline", "the baseline were 0, so it is not used", lambda x: 0 * x),
    ("baseline", "the baseline had the other sign", lambda x: -x),
    ("baseline", "the baseline were the same in every state", lambda x: 0 * x + x.mean()),
    ("q_estimate", "Q̂ were 0, so it is not used", lambda x: 0 * x),
    ("theta", "θ were 0, so the policy is taken to be uniform", lambda x: 0 * x),
    ("theta", "θ had the other sign", lambda x: -x),
    ("pi", "the policy were uniform", lambda x: 0 * x + 1 / x.shape[1]),
    (
        "pi",
        "the policy always took its likeliest action",
        lambda x: np.eye(x.shape[1])[x.argmax(1)],
    ),
    ("start", "the start were always the first state", lambda x: 0),
    ("weights", "the weights were all 1, so they are not used", lambda x: 0 * x + 1),
    ("weights", "the weights had no signs", abs),
    ("weights", "the weights were in reverse order", lambda x: x[::-1].copy()),
    ("rewards", "the rewards were in reverse order", lambda x: x[::-1]),
    ("rewards", "the first reward were missing", lambda x: x[1:]),
    ("rewards", "the last reward were missing", lambda x: x[:-1]),
    ("episode", "the episode's first step were missing", lambda x: x[1:]),
    ("episode", "the episode's last step were missing", lambda x: x[:-1]),
    ("episode", "the episode had only its first step", lambda x: x[:1]),
    ("episode", "the episode had only its last step", lambda x: x[-1:]),
    ("episode", "the episode ran backwards", lambda x: x[::-1]),
    ("max_steps", "max_steps were one more", lambda x: x + 1),
    ("max_steps", "max_steps were one less", lambda x: x - 1),
    ("num_trials", "there were one trial more", lambda x: x + 1),
    ("num_trials", "there were only one trial", lambda x: 1),
    ("eps", "eps were always 1e-6, so the argument is not used", lambda x: 1e-6),
    ("eps", "eps were half as large", lambda x: x / 2),
    ("failure_prob", "failure_prob were the chance of success", lambda x: 1 - x),
    ("exact", "`exact` were 0, so it is not used", lambda x: 0 * x),
]


def altered(args: Args, key: str, change: Callable[[Any], Any]) -> Args:
    """Return the arguments that differ once `key` is changed, be it one or a field of one."""
    if key in args:
        return {key: change(args[key])}
    for name, value in args.items():
        if name == "model" and key in value._fields:
            return {name: value._replace(**{key: change(getattr(value, key))})}
        if name in ("mdp", "setup") and key != "start" and getattr(value, key, None) is not None:
            return {name: dataclasses.replace(value, **{key: change(getattr(value, key))})}
    return {}
