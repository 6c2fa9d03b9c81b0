"""The figures that handout/README.md quotes."""

import numpy as np

from rlgrade import ref

from ..probes import lake
from .exploration import softmax
from .lake import SETTINGS


def expected_sarsa():
    agent = ref.td.ExpectedSarsa(["left", "right"], 0.2, 0.9, 0.5, np.random.default_rng(0))
    agent.incorporate_feedback("B", "left", 4.0, "end", True)
    agent.incorporate_feedback("A", "right", 1.0, "B", False)
    return agent.q_value("A", "right")


def boltzmann():
    return softmax(np.array([1.0, 2.0]), 0.5).round(3)


def lake_settings():
    return ", ".join(f"`{name}={value}`" for name, value in SETTINGS.items())


def success_rate():
    return lake.SUCCESS_RATE


def horizon():
    return lake.HORIZON


def mark():
    return f"{lake.MARK:.0%}"
