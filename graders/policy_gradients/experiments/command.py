"""The `experiment` command. The engine adds the options that say whose code it runs."""

import textwrap
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from rlgrade.common.outputs import check_output
from rlgrade.common.text import listing, printable
from rlgrade.judge.jobs import Job, JobFailed
from rlgrade.view.plots import announce_plot

from . import gradient_check, mean_estimators, training, tram, variance
from .display import is_own_plot, save_plot
from .experiment import Results
from .sampling import MIN_SAMPLES

EXPERIMENTS = {
    "gradient-check": gradient_check.EXPERIMENT,
    "variance": variance.EXPERIMENT,
    "mean-estimators": mean_estimators.EXPERIMENT,
    "tram": tram.EXPERIMENT,
    "training": training.EXPERIMENT,
}
MAX_EPISODES = 100_000  # So many still fit in one reply from a worker.
MAX_STEP_REWARD = 100  # Far beyond the prizes, and far from overflowing a variance.


@click.command()
@click.argument("name", type=click.Choice(list(EXPERIMENTS)), metavar="NAME")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="plots",
    show_default=True,
    metavar="DIR",
    help="The folder for the plot.",
)
@click.option(
    "--format",
    "suffix",
    type=click.Choice(["png", "svg"]),
    default="png",
    show_default=True,
    help="The plot's format.",
)
@click.option("--step-reward", type=float, help="The rover's reward for each step.  [default: -1]")
@click.option(
    "--episodes",
    type=click.IntRange(MIN_SAMPLES, MAX_EPISODES),
    metavar="N",
    help="How many episodes to play, in variance, tram and training.",
)
@click.pass_obj
def experiment(
    run_jobs: Callable[[list[Job]], list[Any]],
    /,
    name: str,
    out: Path,
    suffix: str,
    **given: float | None,
) -> None:
    """Reproduce a table and a plot of the lectures.

    \b
    NAME is one of:
      gradient-check   the policy gradient theorem against finite differences
      variance         bias and variance of each gradient estimator
      mean-estimators  four estimators of one mean
      tram             learning curves of eight methods on the tram
      training         gradient ascent on the rover with each estimator
    """
    chosen = EXPERIMENTS[name]
    options = _options(name, given)
    file = out / f"{name}.{suffix}"
    check_output(file, is_own_plot)
    caption = chosen.caption.format(**options)
    click.echo(f"{caption}\n")

    def run(jobs: dict[str, Job]) -> Results:
        return dict(zip(jobs, run_jobs(list(jobs.values())), strict=True))

    results, failures = {}, defaultdict(list)
    for label, answer in chosen.measure(run, **options).items():
        if isinstance(answer, JobFailed):
            failures[printable(answer.message).strip()].append(label)
        else:
            results[label] = answer

    if results:
        click.echo(f"{chosen.table(results)}\n")
    for message, labels in failures.items():
        click.echo(f"Missing: {listing(labels)}\n{textwrap.indent(message, '  ')}\n")
    if results:
        save_plot(lambda figure: chosen.plot(figure, results), caption, file)
        announce_plot(file)
    if failures:
        raise SystemExit(1)


def _options(name: str, given: dict[str, float | None]) -> dict[str, float]:
    """Lay the options that were given over the experiment's defaults."""
    options = dict(EXPERIMENTS[name].options)
    for key, value in given.items():
        if value is None:
            continue
        if key not in options:
            takers = ", ".join(each for each in EXPERIMENTS if key in EXPERIMENTS[each].options)
            raise click.UsageError(f"--{key.replace('_', '-')} is for {takers}, not {name}.")
        options[key] = value
    if not abs(options.get("step_reward", 0)) <= MAX_STEP_REWARD:  # Written so that NaN fails too.
        raise click.UsageError(f"--step-reward must be within ±{MAX_STEP_REWARD}.")
    return options
