"""Telling a student of top-level statements that stopped, and of the names that needed them."""

import ast
from collections import defaultdict

from rlgrade.common.text import listing, printable
from rlgrade.spec.check import parts_of, short
from rlgrade.spec.failure import Failure
from rlgrade.submission.imports import module_at
from rlgrade.submission.places import origin, place
from rlgrade.submission.source import is_star_import
from rlgrade.submission.toplevel import Stop, TopLevel

MAX_NOTES = 3  # For each file. The rest are given by their lines.
MAX_CODE, MAX_REASON, MAX_LINES = 60, 200, 12
HARMLESS = "Only definitions are graded, so that by itself costs nothing."


def stop_notes(top_level: TopLevel) -> list[str]:
    """Write the notes for the top of a report."""
    files, by_file = top_level.files, defaultdict(list)
    for stop in top_level.stops():
        if not _imports_a_lost_part(top_level, stop.statement):
            by_file[stop.path].append(stop)
    notes = []
    for path, stops in by_file.items():
        notes += [f"{describe_stop(top_level, stop)} {HARMLESS}" for stop in stops[:MAX_NOTES]]
        if rest := [stop.statement.lineno for stop in stops[MAX_NOTES:]]:
            notes.append(f"{lines_of(files, path, rest)} did not run to the end either.")
    for path, numbers in sorted(top_level.notebook_lines.items()):
        notes.append(f"{lines_of(files, path, numbers)} would run only in a notebook. {HARMLESS}")
    return list(dict.fromkeys(notes))


def describe_stop(top_level: TopLevel, stop: Stop) -> str:
    """Say in one line which statement stopped, and why."""
    number = stop.statement.lineno
    line = top_level.files[stop.path].splitlines()[number - 1].decode("utf-8-sig", "replace")
    reason = _one_line(stop.why.error or stop.why.message, MAX_REASON).removesuffix(".")
    where = place(top_level.files, stop.path, number)
    return f"{where} (`{_one_line(line, MAX_CODE)}`) stopped. {reason}."


def lines_of(files: dict[str, bytes], path: str, numbers: list[int]) -> str:
    """Write "sums.py, lines 3 and 5", or the like for each cell that they came from."""
    by_origin = defaultdict(list)
    for label, number in sorted({origin(files, path, number) for number in numbers}):
        by_origin[label].append(number)
    return "; ".join(
        f"{label}, {'line' if len(lines) == 1 else 'lines'} {listing(lines, MAX_LINES)}"
        for label, lines in by_origin.items()
    )


def stops_behind(top_level: TopLevel, name: str, failure: Failure) -> list[Stop]:
    """Find the statement whose stopping made a name fail, then the one behind that, and so on."""
    stops = top_level.stops()
    if not stops:
        return []
    uses, needed = top_level.uses, top_level.uses.needed_by(name)

    def was_to_define(stop: Stop, error: str) -> bool:
        module = module_at(stop.path)
        if is_star_import(stop.statement):
            return error.startswith("NameError") and any(home == module for home, _ in needed)
        lacking = uses.changed_by(module, stop.statement) & needed
        return any(repr(word) in error for _, word in lacking)  # As Python's messages quote it.

    chain: list[Stop] = []
    error = repr(short(name)) if failure.kind == "absent" else failure.error
    while found := [stop for stop in stops if stop not in chain and was_to_define(stop, error)]:
        chain.append(found[0])
        error = found[0].why.error
    # A table that was to be filled is there, and so no message names it.
    return chain or [
        stop
        for stop in stops
        if uses.filled_by(module_at(stop.path), stop.statement) & needed
        and failure.kind not in ("not started", "no import", "skipped")
    ]


def _imports_a_lost_part(top_level: TopLevel, statement: ast.stmt) -> bool:
    """A part's file that is missing or unreadable is a failure of its own, and needs no note."""
    if isinstance(statement, ast.Import):
        module = statement.names[0].name
    else:
        module = getattr(statement, "module", "")
    return module in parts_of(top_level.names) and top_level.uses.is_lost(module)


def _one_line(text: str, most: int) -> str:
    text = " ".join(printable(text).split())
    return text if len(text) <= most else text[: most - 1] + "…"
