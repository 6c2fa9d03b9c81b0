"""Running an assignment's own functions, such as experiments, on a submission's names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rlgrade.common.parallel import cores, in_threads
from rlgrade.common.text import printable, quoted
from rlgrade.judge.runs import Harness
from rlgrade.probe.client import Allowance
from rlgrade.probe.supervisor import Supervisor
from rlgrade.spec.check import parts_of, short
from rlgrade.spec.failure import Failure
from rlgrade.submission.imports import libraries_for
from rlgrade.submission.reading import Submission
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


def run_jobs(harness: Harness, submission: Submission, jobs: Sequence[Job]) -> list[Any]:
    """Run each job in a worker of its own. Return each one's plain answer, or a JobFailed."""
    assignment, launcher, limits = harness.assignment, harness.launcher, harness.limits
    top_level = TopLevel(submission.files, assignment.names)
    needs = [libraries_for(assignment, submission.files, parts_of(job.names)) for job in jobs]
    large = [libraries for libraries in needs if libraries]
    launcher.prepare(frozenset().union(*large), side_by_side=min(len(large), cores()))

    def run(job: Job) -> Any:
        parts = parts_of(job.names)
        for part in parts:
            if f"{part}.py" not in submission.files:
                return JobFailed(printable(submission.problems.get(part, f"{part}.py is missing.")))
        request = "job", job.function, job.names, job.args
        with Supervisor(launcher, limits, top_level, parts, [job.function.__module__]) as worker:
            try:
                return worker.request(*request, allowance=Allowance(limits.call_seconds))
            except Failure as failure:
                return JobFailed(_explain(failure, assignment.names))

    return in_threads(run, jobs, cores())


def _explain(failure: Failure, names: list[str]) -> str:
    if failure.kind == "not started":
        owner, dot, method = failure.label.partition(".")
        name = next((name for name in names if short(name) == owner), owner) + dot + method
        return printable(f"`{name}` is not started")
    problem = f"{failure.trace}\n{failure.error}".strip()
    heading = printable(failure.message) or "The code fails:"
    return f"{heading}\n{quoted(problem)}" if problem else heading
