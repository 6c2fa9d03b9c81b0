"""Grading without the command, so that a file of tests starts its fork servers only once."""

from rlgrade.key.opening import open_assignment
from rlgrade.probe import sandbox
from rlgrade.probe.launch import Launcher
from rlgrade.result.grader import Grader
from rlgrade.result.grading import Grading
from rlgrade.result.home import home_harness
from rlgrade.result.reporting import report_on
from rlgrade.result.selection import choose
from rlgrade.spec.mount import mount
from rlgrade.spec.settings import Settings
from rlgrade.submission.reading import read_submission
from rlgrade.view.gradescope import results_json


class InProcess:
    """Gives what `grade` and `check` write as results.json, with the staff's "flags" added."""

    def __init__(self, assignment_folder):
        self.assignment = open_assignment(assignment_folder)
        self.launcher = Launcher(self.assignment, sandbox.MODULES)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.launcher.__exit__()

    def grade(self, folder, *only, threads=None, **settings):
        submission, settings = self._read(folder, settings)
        grader = Grader(self.launcher, settings, confined=True, private=[])
        return _as_json(grader.grade(submission, only, threads))

    def check(self, folder, *only, **settings):
        submission, settings = self._read(folder, settings)
        names = choose(only, self.assignment, settings)
        grading = Grading(home_harness(self.launcher, settings), submission, settings)
        grading.run(names)
        return _as_json(report_on(grading, names))

    def _read(self, folder, settings):
        manifest = self.assignment.manifest
        mount(str(manifest.folder), manifest.given_modules)  # A test may have opened another.
        return read_submission(folder, self.assignment), Settings(manifest.points, **settings)


def _as_json(report):
    return results_json(report) | {"flags": report.flags}
