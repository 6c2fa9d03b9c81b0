"""The mean, bias and total variance of every gradient estimator, on the rover."""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from core import Step
from rlgrade import pulse
from rlgrade.judge.jobs import JobFailed

from ..probes.rover import ROVER_THETA
from . import rover
from .display import BLUE, PALE_BLUE, grid
from .experiment import Code, Experiment, Results, Run, checked, job, measurement
from .moments import exact_moments
from .rover import ESTIMATORS, RIGHT
from .sampling import SUMMARY_NAME, summarise, with_error

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXACT, EPISODES = "exact figures", "episodes"


@measurement
def play(code: Code, step_reward: float, num_episodes: int) -> Any:
    """Return the distinct steps, and each episode as indices into them."""
    mdp, rng = code.MarsRoverMDP(step_reward=step_reward), np.random.default_rng(0)
    steps: dict[tuple[int, int, float, int], int] = {}
    episodes = []
    for _ in range(num_episodes):
        pulse()
        episode = [
            (int(state), int(action), float(reward), int(next_state))
            for state, action, reward, next_state in code.sample_episode(mdp, ROVER_THETA, rng)
        ]
        episodes.append([steps.setdefault(step, len(steps)) for step in episode])
    return [list(steps), episodes]


@measurement
def sampled(code: Code, label: str, step_reward: float, played: Any) -> Any:
    mdp = code.MarsRoverMDP(step_reward=step_reward)
    model = code.build_model(mdp)
    given = rover.critic(code, model, ROVER_THETA)
    steps, episodes = played

    @functools.cache  # The short episodes come up again and again.
    def estimate(*indices: int) -> np.ndarray:
        pulse()
        episode = [Step(*steps[index]) for index in indices]
        return rover.estimate(code, label, ROVER_THETA, episode, mdp.discount, given)

    samples = [estimate(*episode) for episode in episodes]
    return summarise(code, np.array(samples), rover.exact_gradient(code, model))


@measurement
def exact(code: Code, step_reward: float) -> Any:
    mdp = code.MarsRoverMDP(step_reward=step_reward)
    model = code.build_model(mdp)
    gradient = rover.exact_gradient(code, model)
    pi, given = rover.policy(code, ROVER_THETA), rover.critic(code, model, ROVER_THETA)
    pairs = list(np.ndindex(ROVER_THETA.shape))
    scores = [
        checked(code.grad_log_pi(ROVER_THETA, *pair), "grad_log_pi", ROVER_THETA.shape)
        for pair in pairs
    ]
    entries = [
        exact_moments(
            mdp, pi, np.reshape([psi[pair] for psi in scores], ROVER_THETA.shape), **given
        )
        for pair in pairs
    ]
    figures = {}
    for label in entries[0]:
        means, variances = np.transpose([entry[label] for entry in entries])
        mean = means.reshape(ROVER_THETA.shape)
        bias = float(np.linalg.norm(mean - gradient))
        figures[label] = {"mean": mean.tolist(), "bias": bias, "variance": float(variances.sum())}
    return {"gradient": gradient.tolist(), "estimators": figures}


def measure(run: Run, step_reward: float, episodes: int) -> Results:
    gradient = "gradients.policy_gradient"
    # Playing takes as long as estimating, so it is done once for all estimators.
    jobs = {
        EPISODES: job(
            play, ["envs.MarsRoverMDP", "estimators.sample_episode"], step_reward, episodes
        ),
        EXACT: job(exact, [*rover.CRITIC_NAMES, "gradients.grad_log_pi", gradient], step_reward),
    }
    results = run(jobs)
    played = results.pop(EPISODES)
    if isinstance(played, JobFailed):
        return dict.fromkeys(ESTIMATORS, played) | results
    jobs = {}
    for label in ESTIMATORS:
        names = [*rover.estimator_names(label), gradient, SUMMARY_NAME]
        jobs[label] = job(sampled, names, label, step_reward, played)
    return run(jobs) | results


def split(results: Results) -> tuple[Results, Results]:
    """Give the sampled figures and the exact ones, each by estimator."""
    samples = {label: data for label, data in results.items() if label != EXACT}
    return samples, results[EXACT]["estimators"] if EXACT in results else {}


def means_table(results: Results) -> str:
    def exact_row(label: str, gradient: list[list[float]]) -> list[str]:
        return [label, *(f"{row[RIGHT]:.3f}{' ' * 8}" for row in gradient)]

    samples, exacts = split(results)
    rows = [exact_row("exact gradient", results[EXACT]["gradient"])] if exacts else []
    for label, sample in samples.items():
        pairs = zip(sample["mean"], sample["mean_error"], strict=True)
        rows.append([label, *(f"{mean[RIGHT]:.3f} ± {error[RIGHT]:.3f}" for mean, error in pairs)])
        if label in exacts and round(exacts[label]["bias"], 3):
            rows.append(exact_row(f"{label}, exact", exacts[label]["mean"]))
    return grid(["mean of [s, right]", *(f"s = {s}" for s in range(len(ROVER_THETA)))], rows)


def table(results: Results) -> str:
    samples, exacts = split(results)
    rows = [
        [
            label,
            with_error(samples[label], "bias") if label in samples else "",
            f"{exacts[label]['bias']:.6f}" if label in exacts else "",
            with_error(samples[label], "variance", 2) if label in samples else "",
            f"{exacts[label]['variance']:.2f}" if label in exacts else "",
        ]
        for label in ESTIMATORS
        if label in samples or label in exacts
    ]
    headers = ["estimator", "bias", "exact", "total variance", "exact"]
    return (
        f"{means_table(results)}\n\n{grid(headers, rows)}\n\n"
        "± is one standard error. A bias within about twice its own is what chance gives."
    )


def plot(figure: "Figure", results: Results) -> None:
    samples, exacts = split(results)
    labels = [label for label in ESTIMATORS if label in samples or label in exacts]
    panels = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    titles = {"variance": "total variance of one episode's estimate", "bias": "length of the bias"}
    for axes, (key, title) in zip(panels, titles.items(), strict=True):
        if samples:
            axes.barh(
                [labels.index(label) for label in samples],
                [sample[key] for sample in samples.values()],
                xerr=[2 * sample[f"{key}_error"] for sample in samples.values()],
                color=PALE_BLUE,
                edgecolor=BLUE,
                error_kw={"capsize": 4, "elinewidth": 1},
                label="sampled, ± 2 standard errors",
            )
        if exacts:
            values = [figures[key] for figures in exacts.values()]
            places = [labels.index(label) for label in exacts]
            axes.plot(values, places, "kD", markersize=5, clip_on=False, label="exact")
        axes.set_xlim(left=0)
        axes.set_xlabel(title)
    panels[0].set(ylabel="estimator", yticks=range(len(labels)), yticklabels=labels)
    panels[0].invert_yaxis()
    panels[0].legend(loc="lower right", frameon=True)


EXPERIMENT = Experiment(
    measure,
    table,
    plot,
    "Gradient estimators on {episodes:,} rover episodes, step reward {step_reward:g}",
    {"step_reward": -1.0, "episodes": 20_000},
)
