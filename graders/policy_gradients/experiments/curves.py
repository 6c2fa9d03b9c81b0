"""Learning curves, and the optimum that they are held against.

A curve is plain data: the `episodes` after which it was measured, and each seed's `values` there.
"""

import math
import statistics
from typing import TYPE_CHECKING, Any

import numpy as np

from rlgrade import Breach

from .display import BLUE, PALE_BLUE, TARGET, grid
from .experiment import Code, Results, checked

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

OPTIMUM = "value iteration"
MAX_COLUMNS = 4


def checkpoints(num_episodes: int, per_decade: int = 10) -> list[int]:
    """Space episode counts evenly on a log scale, down from num_episodes."""
    count = int(per_decade * math.log10(num_episodes)) + 1
    return sorted({round(num_episodes / 10 ** (i / per_decade)) for i in range(count)})


def plan(code: Code, model: Any) -> tuple[float, np.ndarray]:
    """Ask the submission for V* at the start, and an optimal action index for each state."""
    V, policy = (
        checked(answer, "value_iteration", model.R.shape[:1])
        for answer in code.value_iteration(model)
    )
    if not set(policy) <= set(range(model.R.shape[1])):
        raise Breach("`value_iteration` gave a policy that is not made of action indices.")
    return float(V[model.start]), policy.astype(int)


def _learners(results: Results) -> Results:
    """Give the curves alone."""
    return {label: curve for label, curve in results.items() if label != OPTIMUM}


def curves_table(results: Results) -> str:
    """Show each curve at every power of ten, and its worst seed at the end."""
    shown, rows = [], []
    for label, curve in _learners(results).items():
        shown = checkpoints(curve["episodes"][-1], per_decade=1)[-3:]
        at = dict(zip(curve["episodes"], zip(*curve["values"], strict=True), strict=True))
        rows.append([label, *(_mean(at[count]) for count in shown), f"{min(at[shown[-1]]):.3f}"])
    if OPTIMUM in results:
        rows.append([OPTIMUM, *[""] * len(shown), f"{results[OPTIMUM]:.3f}"])
    headers = ["episodes", *(f"{count:,}" for count in shown), "worst seed" if shown else ""]
    return (
        f"{grid(headers, rows)}\n\n"
        "Exact values at the start state: the mean over seeds, ± one standard error."
    )


def plot_curves(figure: "Figure", results: Results, ylabel: str) -> "Axes":
    """Give each curve a panel, and return the first, whose scales the others share."""
    curves = _learners(results) or {"": None}  # The optimum alone gets a panel too.
    columns = min(len(curves), MAX_COLUMNS)
    rows = math.ceil(len(curves) / columns)
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (label, curve) in zip(panels, curves.items(), strict=False):
        if curve:
            episodes, values = curve["episodes"], np.array(curve["values"])
            mean = f"mean of {len(values)} seeds"
            axes.semilogx(episodes, values.mean(axis=0), color=BLUE, label=mean)
            spread = values.min(axis=0), values.max(axis=0)
            axes.fill_between(episodes, *spread, color=PALE_BLUE, label="worst to best seed")
        if OPTIMUM in results:
            axes.axhline(results[OPTIMUM], label=OPTIMUM, **TARGET)
        axes.set_title(label)
        axes.tick_params(labelbottom=True)
    for axes in panels[len(curves) :]:
        axes.remove()
    figure.supxlabel("episodes", fontsize="medium")
    figure.supylabel(ylabel, fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return panels[0]


def _mean(values: tuple[float, ...]) -> str:
    error = statistics.stdev(values) / math.sqrt(len(values))
    return f"{statistics.mean(values):.3f} ± {error:.3f}"
