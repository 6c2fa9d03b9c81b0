"""Four unbiased estimators of one mean, and how far each strays."""

from typing import TYPE_CHECKING, Any

import numpy as np

from rlgrade import pulse

from .display import BLUE, PALE_BLUE, TARGET, grid
from .experiment import Code, Experiment, Results, Run, checked, job, measurement
from .sampling import SUMMARY_NAME, summarise, with_error

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WEIGHTS = np.full(4, 0.1)
POINTS = np.array([-4.0, -6.0, 6.0, 8.0])
OFFSETS = np.array([-6.0, -6.0, 6.0, 6.0])
NOISE_STD = 1.0
NUM_SAMPLES = 20_000
BIN_EDGES = np.arange(-10.25, 12.5, 0.5)  # Whole numbers fall in the middle of a bin.

# Each estimator's label, its name, and its own argument.
ESTIMATORS = {
    "one draw": ("estimate_mean", 1),
    "two draws": ("estimate_mean", 2),
    "added noise": ("noisy_estimate", NOISE_STD),
    "offsets": ("offset_estimate", OFFSETS),
}


@measurement
def sampled(code: Code, label: str) -> Any:
    name, argument = ESTIMATORS[label]
    rng = np.random.default_rng(0)
    samples = np.zeros(NUM_SAMPLES)
    for i in range(NUM_SAMPLES):
        pulse()
        samples[i] = checked(getattr(code, name)(WEIGHTS, POINTS, argument, rng), name)

    def mean_of(values: np.ndarray) -> float:
        return float(checked(code.true_mean(WEIGHTS, values), "true_mean"))

    mean = mean_of(POINTS)
    one_draw = mean_of((POINTS - mean) ** 2)
    exact_variances = {
        "one draw": one_draw,
        "two draws": one_draw / 2,
        "added noise": one_draw + NOISE_STD**2,
        "offsets": mean_of((POINTS - OFFSETS - mean) ** 2),
    }
    return summarise(code, samples, mean) | {
        "true_mean": mean,
        "exact_variance": exact_variances[label],
        "shares": (np.histogram(samples, BIN_EDGES)[0] / NUM_SAMPLES).tolist(),
    }


def measure(run: Run) -> Results:
    names = ["mean_estimation.true_mean", SUMMARY_NAME]
    jobs = {
        label: job(sampled, [*names, f"mean_estimation.{name}"], label)
        for label, (name, _) in ESTIMATORS.items()
    }
    return run(jobs)


def table(results: Results) -> str:
    rows = [
        [
            label,
            with_error(data, "mean"),
            f"{data['true_mean']:.3f}",
            with_error(data, "variance"),
            f"{data['exact_variance']:.3f}",
        ]
        for label, data in results.items()
    ]
    headers = ["estimator", "mean", "true mean", "variance", "exact"]
    return f"{grid(headers, rows)}\n\n± is one standard error."


def plot(figure: "Figure", results: Results) -> None:
    panels = figure.subplots(1, len(results), sharey=True, squeeze=False)[0]
    for axes, (label, data) in zip(panels, results.items(), strict=True):
        axes.stairs(data["shares"], BIN_EDGES, fill=True, fc=PALE_BLUE, ec=BLUE, linewidth=1)
        axes.axvline(data["true_mean"], label="true mean", **TARGET)
        axes.set(title=f"{label}: variance {data['variance']:.1f}", xlabel="estimate")
    panels[0].set_ylabel("share of the estimates")
    panels[0].legend(loc="upper left", handlelength=1.2, borderaxespad=0.1)


EXPERIMENT = Experiment(
    measure, table, plot, f"Estimators of a mean, {NUM_SAMPLES:,} estimates each", {}
)
