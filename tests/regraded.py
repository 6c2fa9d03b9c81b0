"""A class that is regraded, beside the same class graded afresh, with a record of what ran."""

import json
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest import mock

from click.testing import CliRunner

from classes import read_csv
from rlgrade.classroom import store
from rlgrade.cli.grade_class import grade_class
from rlgrade.common import processes
from rlgrade.probe.client import Worker
from rlgrade.probe.launch import Launcher
from rlgrade.spec import mount
from support import copy_of

SEED = "a seed that is secret"


class Regraded:
    """Runs the real command in this process, and notes each request that goes to a worker."""

    def __init__(self, folder, assignment):
        self.folder, self.assignment = folder, assignment
        self.export, self.out = folder / "class", folder / "out"
        self.settings, self.points = {"seed": SEED}, {}

    def hand_in(self, student, solution):
        """Return the student's folder. Its file who.txt tells the workers' requests apart."""
        home = copy_of(solution, self.export, student)
        (home / "who.txt").write_text(student)
        return home

    def run(self, out=None, code=0):
        """Return the parts that were asked something, by student."""
        lines = [f"{key} = {json.dumps(value)}" for key, value in self.settings.items()]
        lines += ["[points]", *(f'"{key}" = {value}' for key, value in self.points.items())]
        (self.folder / "course.toml").write_text("\n".join(lines))
        ran, request, start = defaultdict(set), Worker.request, Launcher.prepare
        self.has_started_workers = False

        def counted(worker, method, *args, **options):
            if "who.txt" in worker.files and method == "load":
                ran[worker.files["who.txt"].decode()].add(args[0])
            return request(worker, method, *args, **options)

        def noted(launcher, *args, **options):
            self.has_started_workers = True
            return start(launcher, *args, **options)

        mount.mount(str(self.folder), {})  # As in a new process, an edited probe is imported anew.
        arguments = [self.export, "--out", out or self.out, "--assignment", self.assignment]
        arguments += ["--config", self.folder / "course.toml", "--jobs", 1]
        with (
            mock.patch.object(Worker, "request", counted),
            mock.patch.object(Launcher, "prepare", noted),
            mock.patch.object(processes, "CAN_FORK", False),  # A fork would forget the requests.
        ):
            done = CliRunner().invoke(grade_class, [*map(str, arguments)], catch_exceptions=False)
        assert done.exit_code == code, done.output
        self.output = done.output
        return dict(ran)

    def regrade(self):
        """Run, see that grading afresh gives the same, and return the parts that ran."""
        fresh = Path(tempfile.mkdtemp(dir=self.folder))
        self.run(fresh)
        ran = self.run()
        assert self.results(self.out) == self.results(fresh)
        assert read_csv(self.out / "grades.csv") == read_csv(fresh / "grades.csv")
        shutil.rmtree(fresh)
        return ran

    def results(self, out):
        """Return each results file, but for its timing and its history."""
        found = {path.stem: json.loads(path.read_bytes()) for path in out.glob("results/*.json")}
        for stored in found.values():
            extra = stored.pop("extra_data")
            stored.update(execution_time=0, flags=extra["flags"], inputs=extra["inputs"])
        return found

    def statuses(self, student):
        """Return the names that did not simply pass, each with the status of such a check."""
        results = store.load(store.results_path(self.out, student)).report.results
        return {result.name: result.status for result in results if result.status != "passed"}
