"""Running the grader's own functions, such as experiments, on a submission's names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rlgrade.submission import imports
from rlgrade.spec.check import Failure, part_of, short
from rlgrade.checks import NAMES
from rlgrade.result.grading import in_threads
from rlgrade.common.locations import IS_STAFF
from rlgrade.probe.client import Allowance, Limits
from rlgrade.probe.launch import Launcher, cores
from rlgrade.probe.reach import plan_reach
from rlgrade.probe.supervisor import Supervisor
from rlgrade.result.selection import with_given
from rlgrade.spec.settings import load_settings
from rlgrade.submission.reading import read_submission
from rlgrade.common.text import printable, quoted
from rlgrade.submission.toplevel import TopLevel


@dataclass(frozen=True)
class Job:
    """A call of `function(*objects, *args)`, where the objects are the submission's `names`."""

    function: Callable[..., Any]
    names: Sequence[str]
    args: tuple[Any, ...] = ()


@dataclass(frozen=True)
class JobFailed:
    message: str


def run_jobs(path: Path, jobs: Sequence[Job], sandbox: bool = True) -> list[Any]:
    """Run each job in a worker of its own. Return each one's plain answer, or a JobFailed."""
    settings = load_settings()
    submission = with_given(read_submission(path), settings)
    files, top_level, modules = submission.files, TopLevel(submission.files), []
    if IS_STAFF and sandbox:  # A handout runs only its owner's code.
        from rlgrade.probe import sandbox as confinement

        modules = confinement.MODULES
    with Launcher(modules) as launcher:
        launcher.prepare(
            imports.library(files, [part_of(name) for job in jobs for name in job.names])
        )
        reach, walls = plan_reach() if sandbox else None, None
        if IS_STAFF and sandbox:
            required = not confinement.is_own(submission)
            reach, walls, _ = confinement.confine(launcher, [path], required)
        limits = Limits(settings.call_seconds, settings.memory_mb, reach, walls)

        def run(job: Job) -> Any:
            parts = [part_of(name) for name in job.names]
            for part in parts:
                if f"{part}.py" not in files:
                    return JobFailed(
                        printable(submission.problems.get(part, f"{part}.py is missing."))
                    )
            request = "job", job.function, job.names, job.args
            with Supervisor(
                launcher, limits, top_level, parts, [job.function.__module__]
            ) as worker:
                try:
                    return worker.request(*request, allowance=Allowance(limits.call_seconds))
                except Failure as failure:
                    return JobFailed(_explain(failure))

        return in_threads(run, list(jobs), cores())


def _explain(failure: Failure) -> str:
    if failure.kind == "not started":
        name = next((name for name in NAMES if short(name) == failure.label), failure.label)
        return printable(f"`{name}` is not started")
    problem = f"{failure.trace}\n{failure.error}".strip()
    return "\n".join(
        filter(None, [printable(failure.message) or "The code fails:", problem and quoted(problem)])
    )
