"""`check --watch`: on each save, check again what the change can affect."""

import contextlib
import time
from pathlib import Path

import click
import watchfiles

from rlgrade.cli.own_work import part_at, read_work, show_own_report
from rlgrade.common.parallel import cores
from rlgrade.judge.runs import Harness
from rlgrade.probe.launch import Launcher
from rlgrade.result.grading import Grading
from rlgrade.result.selection import with_given
from rlgrade.spec.check import parts_of
from rlgrade.spec.settings import Settings
from rlgrade.submission import imports
from rlgrade.submission.edits import affected
from rlgrade.submission.reading import Submission

QUIET_MS = 15  # An editor's save may be several writes.


def watch_folder(
    harness: Harness, path: Path, settings: Settings, names: list[str], command: str
) -> None:
    """Check now and after each save, until Ctrl-C. The libraries stay loaded."""
    assignment = harness.assignment
    folder = path.parent if part_at(path, assignment) else path
    last: Grading | None = None
    # Waking once a second also catches a save that was made before the watching began.
    saves = watchfiles.watch(folder, step=QUIET_MS, rust_timeout=1000, yield_on_timeout=True)
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            submission = with_given(read_work(path, assignment), assignment, settings)
            if not last or submission != last.submission:
                _prepare(harness.launcher, submission, names)
                last = _check(
                    Grading(harness, submission, settings, threads=cores()), last, names, command
                )
                _prepare(harness.launcher, submission, names)  # A hang may have cost a process.
            next(saves)


def _prepare(launcher: Launcher, submission: Submission, names: list[str]) -> None:
    launcher.prepare()
    if imports.libraries_for(launcher.assignment, submission.files, parts_of(names)):
        launcher.prepare(imports.large_libraries(launcher.assignment))  # An edit may need any.


def _check(grading: Grading, last: Grading | None, names: list[str], command: str) -> Grading:
    """Keep what still holds of the last grading, run the rest, and show it all."""
    if last and last.submission.problems == grading.submission.problems:
        passed = {name: all(t.passed for t in runs) for name, runs in last.runs.items()}
        stale = affected(last.submission.files, grading.submission.files, passed)
        kept = [name for name in passed if name not in stale]
        grading.runs = {name: last.runs[name] for name in kept}
        grading.inexact = {name: last.inexact[name] for name in kept if name in last.inexact}
        grading.spared = {name: last.spared[name] for name in kept if name in last.spared}
        files = grading.submission.files
        rerun = {module for part in parts_of(stale) for module in imports.imported(files, part)}
        grading.top_level.inherit(last.top_level, rerun)
    fresh = [name for name in names if name not in grading.runs]
    grading.run(fresh)
    click.clear()
    report = show_own_report(grading, names, command)
    click.echo(
        f"Checked {len(fresh)} of {len(names)} names at {time.strftime('%H:%M:%S')}, in "
        f"{report.seconds:.2f} s. Watching for saves; Ctrl-C stops."
    )
    return grading
