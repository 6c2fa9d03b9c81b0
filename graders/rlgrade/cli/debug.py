"""`check --debug`: one failing case in this process, with no limits, for a debugger."""

import bdb
import importlib
import pickle
import sys
import traceback
from pathlib import Path

import click

from rlgrade.spec.check import short
from rlgrade.checks import NAMES
from rlgrade.result.grading import Grading
from rlgrade.result.results import Report
from rlgrade.probe.calls import Folder, call
from rlgrade.probe.loader import Importer, Watcher
from rlgrade.spec.answers import plain
from rlgrade.result.values import show


def debug_first_failure(grading: Grading, report: Report) -> None:
    """Run the case that the report showed first."""
    failures = [result for result in report.results if not result.passed]
    first = min(failures, key=lambda result: (result.status != "failed", bool(result.blamed)))
    trial = next(trial for trial in grading.trials[first.name] if trial.check.id == first.check)
    check = trial.check
    case = grading.harness.key.cases(check)[trial.misses.index(trial.miss)]
    click.secho(f"\nRunning the failing case of {check.name} in this process.", bold=True)
    path, files = str((grading.submission.folder or Path()).resolve()), grading.submission.files
    folder = Folder(path, files)
    Importer(path, files, NAMES, grading.top_level.skipped_places(), Watcher()).install()
    del sys.argv[1:]
    args = pickle.loads(case.blob)
    try:
        target = getattr(importlib.import_module(check.part), short(check.name))
        answer = plain(call(check.probe, target, args))
    except bdb.BdbQuit:
        return
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith(folder.path)]
        lines = traceback.format_list(own) + traceback.format_exception_only(error)
        click.echo("".join(lines))
        return
    for label, value in answer.items():
        click.echo(show(f"{label or 'It returned'}: ", value))
