"""`check --watch`: on each save, check again what the change can affect."""

import ast
import contextlib
import time
from pathlib import Path

import click
import watchfiles

from rlgrade.submission import imports
from rlgrade.spec.check import part_of, parts_of, short
from rlgrade.result.grading import Grading
from rlgrade.cli.options import typed
from rlgrade.result.reporting import report_on
from rlgrade.probe.launch import cores
from rlgrade.result.selection import with_given
from rlgrade.spec.settings import Settings
from rlgrade.submission.source import UNREADABLE
from rlgrade.submission.reading import read_submission
from rlgrade.view.terminal import show_report
from rlgrade.judge.runs import Harness
from rlgrade.submission.uses import Uses, defined

QUIET_MS = 15  # An editor's save may be several writes.


def watch_folder(harness: Harness, folder: Path, settings: Settings, names: list[str]) -> None:
    """Check now and after each save, until Ctrl-C. Libraries stay loaded in the fork servers."""
    harness.launcher.prepare("numpy")
    if imports.library(read_submission(folder).files, parts_of(names)) != "numpy":
        harness.launcher.prepare("optim")
    last: Grading | None = None
    # Waking once a second also catches a save that was made before the watching began.
    saves = watchfiles.watch(folder, step=QUIET_MS, rust_timeout=1000, yield_on_timeout=True)
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            submission = with_given(read_submission(folder), settings)
            if not last or submission != last.submission:
                last = _check(
                    Grading(harness, submission, settings, threads=cores()), last, names, folder
                )
            next(saves)


def _check(grading: Grading, last: Grading | None, names: list[str], folder: Path) -> Grading:
    """Keep what still holds of the last grading, run the rest, and show it all."""
    if last and last.submission.problems == grading.submission.problems:
        passed = {name: all(t.passed for t in check_runs) for name, check_runs in last.check_runs.items()}
        stale = affected(last.submission.files, grading.submission.files, passed)
        kept = [name for name in passed if name not in stale]
        grading.check_runs = {name: last.check_runs[name] for name in kept}
        grading.inexact = {name: last.inexact[name] for name in kept if name in last.inexact}
        grading.spared = {name: last.spared[name] for name in kept if name in last.spared}
        files = grading.submission.files
        rerun = {module for part in parts_of(stale) for module in imports.imported(files, part)}
        grading.top_level.inherit(last.top_level, rerun)
    fresh = [name for name in names if name not in grading.check_runs]
    grading.run(fresh)
    report = report_on(grading, names)
    click.clear()
    show_report(report, typed("check", folder), shown=1)
    click.echo(
        f"Checked {len(fresh)} of {len(names)} names at {time.strftime('%H:%M:%S')}, in "
        f"{report.seconds:.2f} s. Watching for saves; Ctrl-C stops."
    )
    return grading


def affected(
    before: dict[str, bytes], after: dict[str, bytes], passed: dict[str, bool]
) -> list[str]:
    """List the names whose verdict an edit may change, given whether each one passed."""
    stale = set()
    for path in before.keys() | after.keys():
        if before.get(path) == after.get(path):
            continue
        module = imports.top_module_at(path)
        importers = {
            part: modules
            for part in parts_of(passed)
            if module in (modules := imports.imported(before | after, part))
            or not path.endswith(".py")
        }
        edited = _edited(before.get(path), after.get(path)) if path == f"{module}.py" else None
        involved = set().union(*importers.values())
        uses = Uses({p: s for p, s in after.items() if imports.top_module_at(p) in involved})
        for name in (name for name in passed if part_of(name) in importers):
            reached = {each for home, each in uses.reached(name) if home == module} | {short(name)}
            # A failure is always run again, since it quotes line numbers.
            if edited is None or not passed[name] or edited & reached:
                stale.add(name)
    return [name for name in passed if name in stale]


def _edited(before: bytes | None, after: bytes | None) -> set[str] | None:
    """Name the definitions in which a function's body changed, or None if anything else did."""
    if before is None or after is None:
        return None
    try:
        old, new = ast.parse(before).body, ast.parse(after).body
        compile(after, "", "exec")
    except UNREADABLE:
        return None
    dumps = {ast.dump(statement) for statement in old}
    edited = {name for each in new if ast.dump(each) not in dumps for name in defined(each)}
    for node in [node for statement in old + new for node in ast.walk(statement)]:
        if isinstance(node, ast.FunctionDef):
            node.body = []
    if list(map(ast.dump, old)) != list(map(ast.dump, new)):
        return None
    # What is left runs on import. If it makes a call, that may reach an edited function.
    calls = (
        node for statement in new for node in ast.walk(statement) if isinstance(node, ast.Call)
    )
    return None if any(calls) else edited
