"""Times report.html for large classes, which are made by repeating a graded one.

python benchmarks/report_page.py graded
"""

import shutil
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from tabulate import tabulate

from rlgrade.classroom import store
from rlgrade.classroom.entries import Student
from rlgrade.classroom.outcomes import Outcome, outcome_of
from rlgrade.classroom.record import load_record
from rlgrade.classroom.report import report_html

SIZES = (500, 2000)
RUNS = 5
VARIANTS = 10  # Of each mistake, since a large class has more of them than a small one.
# Each of these returns milliseconds, up to the end of the layout.
LOAD = "() => (document.body.offsetHeight, performance.now())"
SEARCH = """text => {
  const start = performance.now(), query = document.getElementById("query");
  query.value = text;
  query.dispatchEvent(new Event("input"));
  return document.body.offsetHeight, performance.now() - start;
}"""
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


def measure(out: Path, outcomes: list[Outcome], browser: Browser, path: Path) -> list[float]:
    start = time.process_time()
    page = report_html(out, "A large class", "class.zip", outcomes, [], outcomes[0].out_of or 0)
    making = 1000 * (time.process_time() - start)
    path.write_bytes(page)
    with browser.new_page() as tab:
        tab.goto(path.as_uri())
        load = tab.evaluate(LOAD)
        return [making, len(page) / 1000, load, max(tab.evaluate(SEARCH, q) for q in QUERIES)]


def main(out: Path) -> None:
    table = []
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for size in SIZES:
            outcomes, path = repeated(out, size), Path(folder) / "report.html"
            runs = [measure(out, outcomes, browser, path) for _ in range(RUNS)]
            table.append([size, *map(statistics.median, zip(*runs, strict=True))])
    headers = ["Students", "Making, CPU ms", "Size, kB", "Loading, ms", "Slowest search, ms"]
    print(tabulate(table, headers, "github", floatfmt=".0f"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
