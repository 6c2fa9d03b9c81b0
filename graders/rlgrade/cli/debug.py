"""`check --debug`: one failing case in this process, with no limits, for a debugger."""

import bdb
import importlib
import pickle
import sys
import traceback
from pathlib import Path

import click

from rlgrade.probe.calls import Folder
from rlgrade.probe.loader import Importer, Watcher
from rlgrade.probe.observe import run_probe
from rlgrade.result.grading import Grading
from rlgrade.result.results import Report
from rlgrade.result.values import show
from rlgrade.spec.answers import plain
from rlgrade.spec.check import short


def debug_first_failure(grading: Grading, report: Report) -> None:
    """Run the case that the report showed first."""
    failures = [result for result in report.results if not result.passed]
    first = min(failures, key=lambda result: (result.status != "failed", bool(result.blamed)))
    run = next(run for run in grading.runs[first.name] if run.check.id == first.check)
    check, assignment = run.check, grading.assignment
    case = grading.harness.key.cases(check)[run.failures.index(run.failure)]
    click.secho(f"\nRunning the failing case of {check.name} in this process.", bold=True)
    path, files = str((grading.submission.folder or Path()).resolve()), grading.submission.files
    importable = assignment.outline.libraries.union(assignment.manifest.given_modules)
    folder = Folder(path, files, assignment.parts, importable)
    skipped = grading.top_level.skipped_places()
    Importer(path, files, assignment.names, importable, skipped, Watcher()).install()
    del sys.argv[1:]
    args = pickle.loads(case.blob)
    try:
        target = getattr(importlib.import_module(check.part), short(check.name))
        answer = plain(run_probe(check.probe, target, args))
    except bdb.BdbQuit:
        return
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith(folder.path)]
        lines = traceback.format_list(own) + traceback.format_exception_only(error)
        click.echo("".join(lines))
        return
    for label, value in answer.items():
        click.echo(show(f"{label or 'It returned'}: ", value, quotes_text=not label))
