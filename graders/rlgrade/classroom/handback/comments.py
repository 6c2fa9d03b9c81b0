"""Puts rlgrade's lines into a comment of Moodle's worksheet, beside what staff have typed there.

Moodle shows a comment as HTML, but may strip its tags and decode it for the next download. So our
lines stand between two marks that are plain text, and the second holds a digest of their words.
"""

import html
import re
from dataclasses import replace

from rlgrade.classroom.sites.worksheet import Row, Worksheet
from rlgrade.common.outputs import digest

START = "[rlgrade]"
BLOCK = re.compile(
    r"\[rlgrade\](?P<text>(?:(?!\[rlgrade).)*)\[rlgrade\s(?P<seal>\w{6})\]", re.DOTALL
)
BREAK = " <br>"  # The space keeps words apart once the tag is stripped.
# In many countries a spreadsheet starts a new cell at each semicolon, and would run a formula.
AFTER_SEMICOLON = re.compile(r'(?<=;)[\s"]*[=+@-][\s"=+@-]*')


def with_comments(sheet: Worksheet, comments: dict[str, list[str]]) -> Worksheet:
    """Fill in the lines of each participant. Other rows keep their cell: a blank one erases."""
    column = sheet.columns.get("feedback")

    def filled(row: Row) -> Row:
        if column is None or row.student.id not in comments:
            return row
        cells = list(row.cells)
        cells[column] = merged(cells[column], comments[row.student.id])
        return replace(row, cells=cells)

    return replace(sheet, rows=list(map(filled, sheet.rows)))


def merged(cell: str, lines: list[str]) -> str:
    """Put the lines in the place of our earlier ones. If staff have edited those, they stay."""
    text = BREAK + "".join(_escaped(line) + BREAK for line in lines)
    block = f"{START}{text}[rlgrade {_seal(text)}]"
    earlier = list(BLOCK.finditer(cell))
    for old in reversed(earlier):
        if old["seal"] == _seal(old["text"]):
            return cell[: old.start()] + block + cell[old.end() :]
    if earlier and earlier[-1]["seal"] == _seal(text):
        return cell  # Staff have edited these very lines.
    return cell + BREAK + block if cell.strip() else block


def has_old_lines(cell: str) -> bool:
    """Tell whether lines that staff have edited stand beside newer ones."""
    return len(BLOCK.findall(cell)) > 1


def _escaped(line: str) -> str:
    """Keep a student's text from being a tag, even once decoded, or a mark, or a formula."""
    line = re.sub(r"<(?! )", "< ", " ".join(line.split())).replace("[rlgrade", "[ rlgrade")
    if html.unescape(line) != line:
        line = line.replace("&", "& ")
    line = line.replace("&", "&amp;").replace("<", "&lt;")
    return AFTER_SEMICOLON.sub(lambda match: "".join(f"&#{ord(c)};" for c in match[0]), line)


def _seal(text: str) -> str:
    """Digest what a reader sees, however Moodle and its editors have marked it up."""
    seen = html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", text))
    return digest("".join(seen.split()).encode(errors="replace"))[:6]
