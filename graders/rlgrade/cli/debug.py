"""`check --debug`: one failing case in this process, with no limits, for a debugger."""

import bdb
import importlib
import os
import pdb
import pickle
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import TracebackType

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
    failures = [each for each in report.results if each.needs_work and each.status != "not run"]
    if not failures:
        return
    first = min(
        failures, key=lambda each: (each.status != "failed", each.is_extra, bool(each.blamed))
    )
    run = next(run for run in grading.runs[first.name] if run.check.id == first.check)
    check = run.check
    case = grading.harness.key.cases(check)[run.failures.index(run.failure)]
    click.secho(f"\nRunning the failing case of {check.name} in this process.", bold=True)
    del sys.argv[1:]
    with _working_folder(grading) as folder:
        _import_from(folder, grading)
        args = pickle.loads(case.blob)
        try:
            target = getattr(importlib.import_module(check.part), short(check.name))
            answer = plain(run_probe(check.probe, target, args))
        except bdb.BdbQuit:
            return
        except (Exception, SystemExit) as error:
            _post_mortem(error, {str(folder / name) for name in grading.submission.files})
            return
    for label, value in answer.items():
        click.echo(show(f"{label or 'It returned'}: ", value, quotes_text=not label))


@contextmanager
def _working_folder(grading: Grading) -> Iterator[Path]:
    """Enter a folder that holds the files just as they were checked.

    That is the student's own, so that an editor's breakpoints work, unless the code came from
    elsewhere, such as a notebook, a zip or a file of another name.
    """
    folder, files = grading.submission.folder, grading.submission.files
    with ExitStack() as stack:
        if not (folder and all(_holds(folder / name, files[name]) for name in files)):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rlgrade-")))
            for name, content in (files | grading.assignment.given_files).items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        folder = folder.resolve()
        stack.callback(os.chdir, Path.cwd())
        os.chdir(folder)
        yield folder


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _import_from(folder: Path, grading: Grading) -> None:
    """Have the submission imported as a worker would, without the scripts that stopped one."""
    assignment, path, files = grading.assignment, str(folder), grading.submission.files
    importable = assignment.outline.libraries.union(assignment.manifest.given_modules)
    Folder(path, files, assignment.parts, importable)  # It installs itself.
    skipped = grading.top_level.skipped_places()
    Importer(path, files, assignment.names, importable, skipped, Watcher()).install()


def _post_mortem(error: BaseException, own_paths: set[str]) -> None:
    """Show an exception, and open the debugger in the last of the student's frames."""
    own = _own_frames(error.__traceback__, own_paths)
    click.echo("".join(traceback.format_tb(own) + traceback.format_exception_only(error)))
    if not own:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        click.echo("In a terminal, --debug opens the debugger at that line.")
        return
    click.echo("The debugger is at that line. `p NAME` prints, `up` goes to the caller, `q` quits.")
    pdb.post_mortem(own)


def _own_frames(trace: TracebackType | None, own_paths: set[str]) -> TracebackType | None:
    """Copy a traceback without the frames of the checker and of libraries."""
    steps = []
    while trace:
        if trace.tb_frame.f_code.co_filename in own_paths:
            steps.append(trace)
        trace = trace.tb_next
    own = None
    for step in reversed(steps):
        own = TracebackType(own, step.tb_frame, step.tb_lasti, step.tb_lineno)
    return own
