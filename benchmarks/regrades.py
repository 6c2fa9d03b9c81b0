"""Running `grade-class` again, after a change of points, of a check or of a submission."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cohort import MANIFEST, files_of, write_class
from measure import RLGRADE, Command, Cost, once
from rlgrade.classroom import store
from rlgrade.key.opening import open_assignment
from rlgrade.spec.assignment import Assignment
from rlgrade.submission.reading import read_submission

GRADED, LARGE = 20, 500


def regrades(work: Path) -> Iterator[tuple[str, Cost]]:
    yield from rescorings(work)
    yield from partial_runs(work)


def rescorings(work: Path) -> Iterator[tuple[str, Cost]]:
    config, adjustments = work / "course.toml", work / "adjust.csv"
    adjustments.write_text("id,points,reason\nstudent-0001,-2,late\n")
    for kind in ("folders", "notebooks"):
        config.write_text("")
        export, out = write_class(work / kind, GRADED), work / f"{kind}-out"
        if kind == "notebooks":
            for home in export.iterdir():
                _make_notebook(home)
        command: Command = [*RLGRADE, "grade-class", export, "--out", out, "--config", config]
        once(command)
        _enlarge(export, out, open_assignment(MANIFEST.folder))
        once(command)
        label = f"{LARGE} mixed {kind}"
        config.write_text('[points]\nenvs = 4\n"q_learning.Sarsa" = 9\nestimators = 20')
        yield f"{label}, new points", once(command)
        yield f"{label}, an adjustment", once([*command, "--adjust", adjustments])
        config.write_text('extra = ["estimators.custom_gradient"]')
        yield f"{label}, extra credit", once(command)
        config.write_text('skip = ["estimators.custom_gradient"]')
        yield f"{label}, a skipped name", once(command)


def partial_runs(work: Path) -> Iterator[tuple[str, Cost]]:
    own = _own_assignment(work / "assignment")
    export, out = write_class(work / "partial", GRADED), work / "partial-out"
    command: Command = [*RLGRADE, "grade-class", export, "--assignment", own, "--out"]
    making_the_key: Command = [*command, work / "first-student"]
    making_the_key[len(RLGRADE) + 1] = write_class(work / "one", 1)
    once(making_the_key)
    yield f"{GRADED} mixed, graded afresh", once([*command, out])
    checks = own / "checks" / "estimators.py"
    checks.write_text(checks.read_text("utf-8").replace('"returns ', '"gives ', 1), "utf-8")
    yield "1 mixed, a changed check, with the making of the key", once(making_the_key)
    yield f"{GRADED} mixed, a changed check in estimators", once([*command, out])
    for path in export.glob("*/planning.py"):
        path.write_text(f"{path.read_text('utf-8')}\nRESUBMITTED = True\n", "utf-8")
    yield f"{GRADED} mixed, each with a new planning.py", once([*command, out])


def _own_assignment(folder: Path) -> Path:
    """Copy the bundled assignment, so that a check can be edited."""
    shutil.copytree(MANIFEST.folder, folder)
    manifest = folder / "assignment.toml"
    text = manifest.read_text("utf-8").replace('"../..', f'"{MANIFEST.folder.as_posix()}/../..')
    manifest.write_text(text, "utf-8")
    return folder


def _make_notebook(home: Path) -> None:
    """Put a student's files into one notebook, with a cell for each definition."""
    files = files_of(home)
    ordered = [files.pop(f"{part}.py") for part in MANIFEST.parts]
    cells = [cell for source in [*files.values(), *ordered] for cell in source.split("\n\n\n")]
    for path in home.iterdir():
        path.unlink()
    saved = [{"cell_type": "code", "source": cell} for cell in cells]
    (home / "work.ipynb").write_text(json.dumps({"cells": saved, "nbformat": 4}), "utf-8")


def _enlarge(export: Path, out: Path, assignment: Assignment) -> None:
    """Copy graded students with their results. No two copies have their files or failures alike."""
    for number in range(GRADED, LARGE):
        original, name = f"student-{number % GRADED:04}", f"student-{number:04}"
        home = Path(shutil.copytree(export / original, export / name))
        for path in home.iterdir():
            source = path.read_text("utf-8")
            path.write_text(source.replace("SERIAL = ", f"SERIAL = {number} + "), "utf-8")
        grade = store.load(store.results_path(out, original))
        assert grade
        results = [
            replace(each, detail=f"{each.detail} {number}") if each.detail else each
            for each in grade.report.results
        ]
        inputs = replace(
            grade.inputs, submission=store.digest_of(read_submission(home, assignment))
        )
        copy = replace(grade, report=replace(grade.report, results=results), inputs=inputs)
        store.save(store.results_path(out, name), copy)
