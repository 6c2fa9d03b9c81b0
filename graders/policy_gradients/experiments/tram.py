"""Learning curves on the flaky tram, against value iteration."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rlgrade import pulse

from .curves import OPTIMUM, checkpoints, curves_table, plan, plot_curves
from .experiment import Code, Experiment, Results, Run, checked, job, measurement
from .tram_learners import LEARNERS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TRAM = (6, 0.1)
NUM_SEEDS = 4


@measurement
def train(code: Code, label: str, num_episodes: int) -> Any:
    mdp = code.FlakyTramMDP(*TRAM)
    model = code.build_model(mdp)
    marks = checkpoints(num_episodes)
    values = np.zeros((NUM_SEEDS, len(marks)))
    for seed in range(NUM_SEEDS):
        learn, policy = LEARNERS[label][0](code, mdp, np.random.default_rng(seed))
        for done in range(1, num_episodes + 1):
            pulse()
            learn()
            if done in marks:
                V, _ = code.evaluate_policy(model, policy())
                V = checked(V, "evaluate_policy", (len(mdp.states),))
                values[seed, marks.index(done)] = V[model.start]
    return {"episodes": marks, "values": values.tolist()}


@measurement
def optimum(code: Code) -> float:
    return plan(code, code.build_model(code.FlakyTramMDP(*TRAM)))[0]


def measure(run: Run, episodes: int) -> Results:
    model = ["envs.FlakyTramMDP", "planning.build_model"]
    shared = [*model, "rollouts.rollout", "planning.evaluate_policy"]
    jobs = {
        label: job(train, [*shared, *names], label, episodes)
        for label, (_, names) in LEARNERS.items()
    }
    jobs[OPTIMUM] = job(optimum, [*model, "planning.value_iteration"])
    return run(jobs)


def plot(figure: "Figure", results: Results) -> None:
    axes = plot_curves(figure, results, "exact value of the policy learnt")
    # On a linear scale, the −100 would hide the step from walking (−5) to the optimum.
    axes.set(yscale="symlog", ylim=(-130, -3.5))
    axes.set_yticks([-100, -30, -10, -5], ["−100", "−30", "−10", "−5"])


EXPERIMENT = Experiment(
    measure, curves_table, plot, "Learning to ride the flaky tram", {"episodes": 1000}
)
