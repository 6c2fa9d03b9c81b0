"""Naming a line as its student knows it: by its file, or by the cell that it came from.

A file that is cut from a notebook says in comments where each piece stood. So a worker can name
a cell as well as the grader can, and the places stay right when a loan adds lines.
"""

import re

HEADER = b"# Cut from a notebook by rlgrade.\n"
MARK = re.compile(rb"# From (?P<label>.{1,200}), line (?P<number>\d{1,9}), by rlgrade:")
MAX_CODE = 200


def marked(label: str, number: int, code: bytes) -> bytes:
    """Put a comment above some code, to say that it starts at this line of that cell."""
    comment = f"# From {label}, line {number}, by rlgrade:\n".encode(errors="replace")
    return comment + code.removesuffix(b"\n") + b"\n"


def unmarked(source: bytes) -> bytes:
    lines = source.removeprefix(HEADER).splitlines(keepends=True)
    return b"".join(line for line in lines if not MARK.match(line))


def origin(files: dict[str, bytes], path: str, number: int) -> tuple[str, int]:
    """Return the file or the cell in which a line was written, and its number there."""
    above = files.get(path, b"").splitlines()[: max(number - 1, 0)]
    for distance, line in enumerate(reversed(above)):
        if mark := MARK.match(line):
            return mark["label"].decode(errors="replace"), int(mark["number"]) + distance
    return path, number


def place(files: dict[str, bytes], path: str, number: int) -> str:
    """Write "sums.py, line 3" or "cell 7, line 3"."""
    return worded(*origin(files, path, number))


def worded(label: str, number: int) -> str:
    return f"{label}, line {number}"


def code_at(files: dict[str, bytes], path: str, number: int) -> str:
    """Return the start of a line, without its indent."""
    line = b"".join(files[path].splitlines()[number - 1 : number])
    return line.decode("utf-8-sig", "replace").strip()[:MAX_CODE]


def is_from_cells(files: dict[str, bytes], part: str) -> bool:
    """Say whether a part was written in ordinary cells, and so has no file of its own."""
    return files.get(f"{part}.py", b"").startswith(HEADER)
