"""The policy gradient theorem against finite differences, on the rover."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rlgrade import pulse

from ..probes.rover import ROVER_THETA
from .display import BLUE, PALE_BLUE, grid
from .experiment import Code, Experiment, Results, Run, checked, job, measurement
from .rover import MODEL_NAMES, RIGHT, exact_gradient

if TYPE_CHECKING:
    from matplotlib.figure import Figure

THEOREM, DIFFERENCES = "theorem", "finite differences"
EPSILONS = [float(f"1e-{power}") for power in range(13)]
USUAL = EPSILONS.index(1e-6)


@measurement
def theorem(code: Code, step_reward: float) -> Any:
    model = code.build_model(code.MarsRoverMDP(step_reward=step_reward))
    return exact_gradient(code, model).tolist()


@measurement
def differences(code: Code, step_reward: float) -> Any:
    model = code.build_model(code.MarsRoverMDP(step_reward=step_reward))

    def objective(theta: np.ndarray) -> float:
        pulse()
        return float(checked(code.objective(theta, model), "objective"))

    answers = (code.finite_difference(objective, ROVER_THETA.copy(), eps) for eps in EPSILONS)
    return [checked(answer, "finite_difference", ROVER_THETA.shape).tolist() for answer in answers]


def measure(run: Run, step_reward: float) -> Results:
    names = ["gradients.objective", "gradients.finite_difference"]
    jobs = {
        THEOREM: job(theorem, [*MODEL_NAMES, "gradients.policy_gradient"], step_reward),
        DIFFERENCES: job(differences, [*MODEL_NAMES, *names], step_reward),
    }
    return run(jobs)


def gradients(results: Results) -> dict[str, np.ndarray]:
    """Give ∂J/∂θ[s, right] by each method."""
    return {
        label: np.array(data if label == THEOREM else data[USUAL])[:, RIGHT]
        for label, data in results.items()
    }


def errors(results: Results) -> np.ndarray:
    """Give the largest difference between the two methods, for each eps."""
    return np.abs(np.subtract(results[DIFFERENCES], results[THEOREM])).max(axis=(1, 2))


def table(results: Results) -> str:
    headers = ["∂J/∂θ[s, right]", *(f"s = {s}" for s in range(len(ROVER_THETA)))]
    rows = [[label, *(f"{x:.6f}" for x in row)] for label, row in gradients(results).items()]
    if len(results) < 2:
        return grid(headers, rows)
    by_eps = [[f"{eps:.0e}", f"{x:.1e}"] for eps, x in zip(EPSILONS, errors(results), strict=True)]
    return f"{grid(headers, rows)}\n\n{grid(['eps', 'largest difference'], by_eps)}"


def plot(figure: "Figure", results: Results) -> None:
    both = len(results) == 2
    left = figure.add_subplot(1, 2 if both else 1, 1)
    for label, row in gradients(results).items():
        if label == THEOREM:
            left.bar(range(len(row)), row, color=PALE_BLUE, edgecolor=BLUE, label=label)
        else:
            left.plot(row, "kD", label=label)
    left.axhline(0, color="black", linewidth=0.8)
    left.set(xlabel="state s", ylabel="∂J/∂θ[s, right]", xticks=range(len(ROVER_THETA)))
    left.set_title(f"eps = {EPSILONS[USUAL]:.0e}")
    left.legend()
    if both:
        right = figure.add_subplot(1, 2, 2)
        right.loglog(EPSILONS, errors(results), "o-", color=BLUE)
        right.set(xlabel="eps", ylabel="largest difference from the theorem")
        right.set_title("rounding error on the left, truncation error on the right")


EXPERIMENT = Experiment(
    measure, table, plot, "∇J on the rover, step reward {step_reward:g}", {"step_reward": -1.0}
)
