"""Gradient ascent on the rover with each estimator, as exact J against episodes."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rlgrade import pulse

from ..probes.rover import ROVER_THETA
from . import rover
from .curves import OPTIMUM, checkpoints, curves_table, plan, plot_curves
from .experiment import Code, Experiment, Results, Run, job, measurement
from .rover import ESTIMATORS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NUM_SEEDS = 20
LEARNING_RATE = 0.1
MAX_STEPS = 100  # A policy that gets stuck would take minutes at the usual 1,000.


@measurement
def ascend(code: Code, label: str, step_reward: float, num_episodes: int) -> Any:
    mdp = code.MarsRoverMDP(step_reward=step_reward)
    model = code.build_model(mdp)
    marks = checkpoints(num_episodes)
    values = np.zeros((NUM_SEEDS, num_episodes + 1))
    for seed in range(NUM_SEEDS):
        rng, theta = np.random.default_rng(seed), ROVER_THETA
        given = rover.critic(code, model, theta)
        for done in range(1, num_episodes + 1):
            pulse()
            episode = code.sample_episode(mdp, theta, rng, MAX_STEPS)
            gradient = rover.estimate(code, label, theta, episode, mdp.discount, given)
            theta = theta + LEARNING_RATE * gradient
            given = rover.critic(code, model, theta)
            values[seed, done] = given["baseline"][model.start]  # b is V^π, so this is J.
    return {"episodes": marks, "values": values[:, marks].tolist()}


@measurement
def optimum(code: Code, step_reward: float) -> float:
    return plan(code, code.build_model(code.MarsRoverMDP(step_reward=step_reward)))[0]


def measure(run: Run, step_reward: float, episodes: int) -> Results:
    jobs = {}
    for label in ESTIMATORS:
        names = [*rover.estimator_names(label), "estimators.sample_episode"]
        jobs[label] = job(ascend, names, label, step_reward, episodes)
    jobs[OPTIMUM] = job(optimum, [*rover.MODEL_NAMES, "planning.value_iteration"], step_reward)
    return run(jobs)


def plot(figure: "Figure", results: Results) -> None:
    plot_curves(figure, results, "exact J")


EXPERIMENT = Experiment(
    measure,
    curves_table,
    plot,
    f"Gradient ascent on the rover, learning rate {LEARNING_RATE}, step reward {{step_reward:g}}",
    {"step_reward": -1.0, "episodes": 300},
)
