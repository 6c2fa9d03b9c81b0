"""Measures report.html's CPU time for large classes, which are made by repeating a graded one.

python benchmarks/report_page.py graded
"""

import shutil
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from tabulate import tabulate

from rlgrade.classroom import store
from rlgrade.classroom.entries import Student
from rlgrade.classroom.outcomes import Outcome, outcome_of
from rlgrade.classroom.record import Record, load_record
from rlgrade.classroom.report.page import report_html

SIZES = (500, 2000)
RUNS = 5
VARIANTS = 10  # Of each mistake, since a large class has more of them than a small one.
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
QUERIES = ("s", "student 1", "student 123", "")


def repeated(out: Path, size: int) -> list[Outcome]:
    record = load_record(out)
    assert record, f"{out} holds no class"
    grades = [(entry, store.load_if_whole(out, entry.results)) for entry in record.entries]
    graded = [outcome_of(entry, grade) for entry, grade in grades if grade]
    outcomes = []
    for number in range(size):
        copy, place = divmod(number, len(graded))
        outcome, variant = graded[place], copy % VARIANTS
        students = (Student(f"Student {number}", str(number)),)
        results = tuple(
            replace(
                each,
                mistake=each.mistake and f"{each.mistake} {variant}",
                answers=each.answers and f"{each.answers} {variant}",
            )
            for each in outcome.results
        )
        entry = replace(outcome.entry, students=students)
        outcomes.append(replace(outcome, entry=entry, results=results))
    return outcomes


def measure(outcomes: list[Outcome], browser: Browser, path: Path) -> list[float]:
    start, points = time.process_time(), outcomes[0].out_of or 0
    page = report_html("A large class", "class.zip", outcomes, Record(), points)
    making = 1000 * (time.process_time() - start)
    path.write_bytes(page)
    with browser.new_page() as tab:
        session = tab.context.new_cdp_session(tab)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy_ms() -> float:
            """Return the CPU time of the page's thread so far, once it has painted."""
            tab.evaluate(PAINTED)
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(1000 * each["value"] for each in metrics if each["name"] == "TaskDuration")

        tab.goto(path.as_uri())
        times = [busy_ms()]
        for query in QUERIES:
            tab.fill("#query", query)
            times.append(busy_ms())
    search = max(after - before for before, after in pairwise(times))
    return [making, len(page) / 1000, times[0], search]


def main(out: Path) -> None:
    table = []
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for size in SIZES:
            outcomes, path = repeated(out, size), Path(folder) / "report.html"
            runs = [measure(outcomes, browser, path) for _ in range(RUNS)]
            table.append([size, *map(statistics.median, zip(*runs, strict=True))])
    headers = ["Students", "Making, ms", "Size, kB", "Loading, ms", "Slowest search, ms"]
    print(tabulate(table, headers, "github", floatfmt=".0f"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
