"""Running the reference on cases that are not in the key."""

import base64
import pickle
import threading
from collections.abc import Callable
from typing import Any

from rlgrade.diff import reference_jobs
from rlgrade.judge.runs import Harness
from rlgrade.probe.client import Limits, Worker
from rlgrade.spec.check import Args, Check, Code
from rlgrade.submission.imports import libraries_for

SECONDS = 120  # For one job. The course's own limit may be too short to load a large library.


class ReferenceRunner:
    """Keeps workers that hold no student's code, each started when it is first needed."""

    def __init__(self, harness: Harness) -> None:
        self.launcher, self.assignment = harness.launcher, harness.assignment
        self.limits = Limits(SECONDS, harness.limits.memory_mb)
        self.workers: dict[frozenset[str], Worker] = {}  # By the large libraries in each.
        self.lock = threading.Lock()

    def __enter__(self) -> "ReferenceRunner":
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self.workers.values():
            worker.close()

    def run(self, job: Callable[..., Any], check: Check, args: Args, *rest: Any) -> Any:
        """Return the result of a function of `reference_jobs`, or raise Failure."""
        folder = self.assignment.manifest.folder
        request = Code.of(job), folder, check.id, pickle.dumps(args), *rest
        with self.lock:
            reply = self._worker(check.part).request("job", reference_jobs.run, [], request)
        return pickle.loads(base64.b64decode(reply))

    def _worker(self, part: str) -> Worker:
        libraries = libraries_for(self.assignment, self.assignment.reference_files, [part])
        if libraries not in self.workers or not self.workers[libraries].alive:
            modules = [reference_jobs.__name__]
            self.workers[libraries] = Worker(self.launcher, libraries, {}, self.limits, modules)
        return self.workers[libraries]
