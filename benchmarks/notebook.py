"""`check` in a notebook's cell, in a real kernel, as on Linux and as on Windows and macOS."""

import os
import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from cohort import MANIFEST, SAMPLE, SOLUTIONS
from measure import RLGRADE, Cost, Row, once, tree_megabytes
from rlgrade.key.opening import open_assignment
from rlgrade.spec.check import part_of, short

IMPORT, GOAL = "import torch", 0.2
RUNS = 5
EARLIER_RUNS = 5  # Of the whole sample, for a history of over 300 cells.


class Kernel:
    def __init__(self, folder: Path) -> None:
        self.v4: Any = nbformat.v4  # It has no annotations.
        notebook = self.v4.reads((folder / "handout.ipynb").read_text("utf-8"))
        self.set_up = next(cell.source for cell in notebook.cells if cell.cell_type == "code")
        self.client: Any = NotebookClient(notebook, resources={"metadata": {"path": str(folder)}})
        self.shown = ""

    def run(self, code: str) -> float:
        """Run a cell, and return the seconds until its output is complete."""
        started = time.perf_counter()
        cells = self.client.nb.cells  # The client looks here for an output that is updated.
        cells.append(self.v4.new_code_cell(code))
        cell = self.client.execute_cell(cells[-1], len(cells) - 1)
        self.shown = "".join(each.get("data", {}).get("text/plain", "") for each in cell.outputs)
        return time.perf_counter() - started

    def paste(self, folder: Path, part: str, name: str = "") -> None:
        """Run a part's file, or one name of it, with a cell for each definition."""
        for code in re.split(r"\n\n\n(?=\S)", (folder / f"{part}.py").read_text("utf-8")):
            if not name or re.search(rf"(?m)^(def|class) {name}\b", code):
                self.run(code)

    def check(self, folder: Path, name: str) -> float:
        self.paste(folder, part_of(name), short(name))
        seconds = self.run(f"check({name!r})")
        if name not in self.shown:
            raise SystemExit(f"check({name!r}) gave no verdict")
        return seconds


def notebooks(work: Path) -> Iterator[Row]:
    folder = work / "notebook"
    once([*RLGRADE, "build", "--out", folder])
    for path, fork in [("", "1"), (", no fork", "0")]:
        kernel = Kernel(folder)
        with kernel.client.setup_kernel(env=os.environ | {"RLGRADE_FORK": fork}):
            yield f"notebook{path}, set-up cell", Cost(kernel.run(kernel.set_up), 0), IMPORT, None
            for _ in range(EARLIER_RUNS):
                for part in MANIFEST.parts:
                    kernel.paste(SAMPLE, part)
            for label, cost in _slowest_checks(kernel):
                yield f"notebook{path}, {label}", cost, IMPORT, GOAL


def _slowest_checks(kernel: Kernel) -> Iterator[tuple[str, Cost]]:
    names = open_assignment(MANIFEST.folder).names
    for style, folder, word in [("right", SOLUTIONS / "plain", "ok"), ("wrong", SAMPLE, "FAIL")]:
        for part in MANIFEST.parts:
            kernel.paste(folder, part)
        kernel.run("check()")
        chosen = [line.split()[1] for line in kernel.shown.splitlines() if line.startswith(word)]
        for library, has_torch in [("NumPy", False), ("torch", True)]:
            own = [
                n for n in names if n in chosen and bool(MANIFEST.needs[part_of(n)]) == has_torch
            ]
            slowest = max(own, key=lambda name: kernel.check(folder, name))
            seconds = statistics.median(kernel.check(folder, slowest) for _ in range(RUNS))
            megabytes = tree_megabytes(kernel.client.km.provisioner.pid)
            yield f"slowest {style} {library} name ({short(slowest)})", Cost(seconds, 0, megabytes)
