"""Reads a course site's CSV file, as the site wrote it or as a spreadsheet saved it again."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rlgrade.common.errors import CommandError


@dataclass(frozen=True)
class Table:
    header: list[str]
    lines: list[tuple[int, list[str]]]  # Each line's number, and as many cells as the header has.


@contextmanager
def reading(path: Path, advice: str = "Use it as it was downloaded.") -> Iterator[str]:
    """Give a file's text, and turn a ValueError about it into an error that names the file."""
    try:
        yield path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise CommandError(f"{path} is not UTF-8 text. {advice}") from None
    except (OSError, ValueError, csv.Error) as error:
        raise CommandError(f"{path}: {error}") from None


def find_table(text: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """Look for the header under each usual separator, and read the lines below it."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))  # Typed answers can be long.
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            header = [cell.strip() for cell in cells]
            if is_header(header):
                lines = [
                    (reader.line_num, _fitted(cells, len(header), reader.line_num))
                    for cells in reader
                    if "".join(cells).strip()
                ]
                return Table(header, lines)
    return None


def _fitted(cells: list[str], width: int, number: int) -> list[str]:
    if "".join(cells[width:]).strip():
        raise ValueError(f"line {number}: it has more cells than the header.")
    return (cells + [""] * width)[:width]


def read_points(text: str) -> float:
    """Read the points of an assignment, with either decimal mark."""
    # Three decimals are left out, since 1,000 could be one or a thousand.
    is_number = re.fullmatch(r"\d+(?:[.,](?:\d\d?|\d{4,}))?", text)
    if not is_number or not (points := float(text.replace(",", "."))):
        raise ValueError(f"the maximum grade is {text!r}. Write it like 100.00, and above 0.")
    return points


def scaled(score: float, points: float, maximum: float) -> float:
    """Turn a score out of `points` into one out of `maximum`."""
    return round(score * maximum / points, 2) if points else 0.0
