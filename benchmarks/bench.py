"""`make bench`: every command, through the interface that users call, against the floors."""

import functools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import click

from cohort import MANIFEST, REFERENCE, SAMPLE, SOLUTIONS, TEMPLATE, write_class, write_mistaken
from measure import RLGRADE, Command, Cost, Row, once, tree_megabytes, typical
from notebook import notebooks
from regrades import regrades
from rlgrade.key.opening import open_assignment
from rlgrade.spec.check import part_of, parts_of, short

IMPORT, START = "import torch", "torch start"
FLOORS = {IMPORT: "import torch", START: "import torch; torch.optim.SGD([torch.zeros(1)], lr=1)"}
RUNS = 3


def rlgrade(*args: str | Path, runs: int = RUNS) -> Cost:
    return typical([*RLGRADE, *args], runs)


def until_first_line(*args: str | Path) -> Cost:
    times = []
    for _ in range(RUNS):
        started = time.perf_counter()
        with subprocess.Popen([*RLGRADE, *args], stdout=subprocess.PIPE) as command:
            assert command.stdout
            command.stdout.readline()
            times.append(time.perf_counter() - started)
            command.stdout.read()
    return Cost(statistics.median(times), 0)


def students(work: Path) -> Iterator[Row]:
    yield "--help", rlgrade("--help"), IMPORT, None
    every_name = open_assignment(MANIFEST.folder).names
    names = [name for name in every_name if not MANIFEST.needs[part_of(name)]]
    for label, folder in [("reference", REFERENCE), ("plain", SOLUTIONS / "plain")]:
        once([*RLGRADE, "check", folder])
        slowest = max(names, key=lambda n: once([*RLGRADE, "check", folder, "--only", n]).seconds)
        cost = rlgrade("check", folder, "--only", slowest)
        yield (
            f"check --only, {label}, slowest NumPy name ({short(slowest)})",
            cost,
            IMPORT,
            0.25,
        )
    wrong = ("check", SAMPLE, "--only", "QLearning")
    whole = rlgrade(*wrong)
    yield "check --only, a wrong name, until its verdict", until_first_line(*wrong), IMPORT, 0.25
    yield "check --only, a wrong name, with its line", whole, IMPORT, None
    parts = [word for part in parts_of(names) for word in ("--only", part)]
    yield "check, template's NumPy parts", rlgrade("check", TEMPLATE, *parts), IMPORT, 0.35
    yield "check, whole template", rlgrade("check", TEMPLATE), START, None
    copy = Path(shutil.copytree(REFERENCE, work / "saved"))
    yield "pytest, reference", typical([sys.executable, "-m", "pytest"], RUNS, copy), START, None
    for file, function in [
        ("planning", "build_model"),
        ("reinforce", "imitation_loss"),
        ("gradients", "policy_probs"),
    ]:
        yield f"check --watch, a save of {function}", watched(copy, file, function), IMPORT, 0.2


def laptops(work: Path) -> Iterator[Row]:
    """Take the path of Windows and macOS, where workers are not forked."""
    with mock.patch.dict(os.environ, RLGRADE_FORK="0"):
        for folder in [REFERENCE, *sorted(path for path in SOLUTIONS.iterdir() if path.is_dir())]:
            yield f"no fork: check, {folder.name}", rlgrade("check", folder), START, 1.0
        for seed in range(3):
            folder = write_mistaken(work / f"mistaken-{seed}", seed)
            label = f"no fork: check, four mistakes, three in torch (set {seed + 1})"
            yield label, rlgrade("check", folder), START, 1.5
        for part, function in [("planning", "build_model"), ("reinforce", "imitation_loss")]:
            for verdict, line in [("right", "_ = {}"), ("wrong", "return {}")]:
                copy = Path(shutil.copytree(REFERENCE, work / f"{verdict}-{part}"))
                label = f"no fork: check --watch, a {verdict} save of {function}"
                yield label, watched(copy, part, function, line), IMPORT, 0.2


def watched(folder: Path, part: str, function: str, line: str = "_ = {}") -> Cost:
    """Time from a save that puts a line into one function's body to the end of the new verdict."""
    path, times = folder / f"{part}.py", []
    head, name, rest = path.read_text("utf-8").partition(f"def {function}(")
    with subprocess.Popen(
        [*RLGRADE, "check", "--watch"], cwd=folder, stdout=subprocess.PIPE
    ) as watcher:
        assert watcher.stdout
        verdicts = (line for line in watcher.stdout if b"Watching" in line)
        next(verdicts)
        for number in range(5):
            time.sleep(0.3)
            started = time.perf_counter()
            path.write_text(
                head + name + rest.replace("# BEGIN SOLUTION", line.format(number), 1), "utf-8"
            )
            next(verdicts)
            times.append(time.perf_counter() - started)
        megabytes = tree_megabytes(watcher.pid)
        watcher.terminate()
    return Cost(statistics.median(times), 0, megabytes)


def gradings(work: Path) -> Iterator[Row]:
    for command in ("check", "grade"):
        cold = functools.partial(once, [*RLGRADE, command, REFERENCE])
        peak = cold(memory=True, XDG_CACHE_HOME=str(work / f"{command}-watched")).megabytes
        cost = cold(XDG_CACHE_HOME=str(work / command))
        yield f"{command}, reference, no key cached", Cost(cost.seconds, cost.cpu, peak), START, 5
        yield f"{command}, reference", rlgrade(command, REFERENCE), START, 0.8
    cost = once([*RLGRADE, "grade", SAMPLE], XDG_CACHE_HOME=str(work / "sample"))
    yield "grade, wrong sample, no key or hints cached", cost, START, 5
    for style in ("plain", "loops", "vectors", "autograd"):
        yield f"grade, {style}", rlgrade("grade", SOLUTIONS / style), START, 0.8
    yield (
        "grade --jobs 1, reference (as on Gradescope)",
        rlgrade("grade", REFERENCE, "--jobs", "1"),
        START,
        None,
    )
    yield "grade, wrong sample", rlgrade("grade", SAMPLE), START, 0.8
    yield "grade, template", rlgrade("grade", TEMPLATE), START, None
    for name in ("baseline_gradient", "ParameterizedQLearning"):
        yield f"diff --only {name}", rlgrade("diff", SAMPLE, "--only", name), START, 1.5
    baseline: Command = [sys.executable, Path(__file__).with_name("baseline.py"), REFERENCE]
    yield "baseline grader, reference", once(baseline), START, None


def classes(work: Path) -> Iterator[Row]:
    once([*RLGRADE, "grade-class", write_class(work / "first", 1), "--out", work / "first-out"])
    for label, size, solution, hints, goal in [
        ("plain", 60, SOLUTIONS / "plain", "cause", 0.25),
        ("loops", 20, SOLUTIONS / "loops", "cause", 0.6),
        ("vectors", 20, SOLUTIONS / "vectors", "cause", 0.6),
        ("mixed", 60, None, "cause", 0.25),
        ("mixed", 60, None, "line", None),
    ]:
        export = write_class(work / f"{label}-{hints}", size, solution)
        settings = work / f"{hints}.toml"
        settings.write_text(f'hints = "{hints}"', "utf-8")
        cost = once(
            [*RLGRADE, "grade-class", export, "--out", f"{export}-out", "--config", settings]
        )
        title = f"grade-class, {size} {label}, {hints}s, CPU for each ({cost.seconds:.0f} s in all)"
        yield title, Cost(cost.cpu / size, cost.cpu / size), START, goal
    for label, cost in regrades(work):
        yield f"grade-class, {label}", cost, START, None


def staff(work: Path) -> Iterator[Row]:
    cost = once([*RLGRADE, "build", "--out", work / "cold"], XDG_CACHE_HOME=str(work / "build"))
    yield "build, no key cached", cost, START, None
    yield "build", rlgrade("build", "--out", work / "dist", runs=1), START, None
    for name in ("gradient-check", "mean-estimators", "variance", "training", "tram"):
        yield f"experiment {name}", once([*RLGRADE, "experiment", name, "--out", work]), START, None
    yield "audit --quick", once([*RLGRADE, "audit", "--quick"]), START, None


GROUPS: dict[str, Callable[[Path], Iterator[Row]]] = {
    group.__name__: group for group in (students, laptops, notebooks, gradings, classes, staff)
}


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
def main(groups: tuple[str, ...]) -> None:
    """Print a Markdown table of these groups, or of all. Each is timed beside its own floors."""
    click.echo("| Work | Seconds | Ratio | Of | Goal | Peak MB |\n|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as work:
        os.environ["XDG_CACHE_HOME"] = os.path.join(work, "cache")
        for group in groups or GROUPS:
            floors = {
                name: typical([sys.executable, "-c", code], RUNS) for name, code in FLOORS.items()
            }
            for name, cost in floors.items():
                click.echo(f"| *{name}* | {cost.seconds:.2f} | | | | {cost.megabytes:.0f} |")
            for label, cost, floor, goal in GROUPS[group](Path(work)):
                ratio = cost.seconds / floors[floor].seconds
                verdict = f"{goal} {'met' if ratio <= goal else 'NOT met'}" if goal else ""
                megabytes = f"{cost.megabytes:.0f}" if cost.megabytes else ""
                click.echo(
                    f"| {label} | {cost.seconds:.2f} | {ratio:.2f} | {floor} | {verdict} | "
                    f"{megabytes} |"
                )


if __name__ == "__main__":
    main()
