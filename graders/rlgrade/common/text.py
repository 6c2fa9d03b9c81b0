"""Wording messages, and making other people's text safe to show."""

import re
from collections.abc import Iterable

# Control characters but tab and newline, the marks that reorder text, and lone surrogates.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
MAX_FOLDED = 8  # Lines, in a block that repeats.


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def quoted(text: str) -> str:
    """Set a student's text off, so that no line of it can pass for the grader's."""
    return "\n".join(f"  | {line}" for line in printable(text).rstrip("\n").split("\n"))


def with_code(escaped: str, tag: str = "<code>") -> str:
    """Set what an HTML-escaped sentence has between backticks as code, opening it with `tag`."""
    return re.sub(r"`([^`]+)`", rf"{tag}\1</code>", escaped)


def listing(words: Iterable[object], most: int | None = None, last: str = "and") -> str:
    """Join words as prose does: a, b and c. Those past the first `most` are only counted."""
    shown = [str(word) for word in words]
    if most is not None and len(shown) > most:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def suggestion(word: str, known: Iterable[str]) -> str:
    """Offer the known word nearest to a misspelt one, or else all of them."""
    import difflib

    known = list(known)
    nearest = difflib.get_close_matches(word, known, n=1)
    if nearest:
        return f"Did you mean {nearest[0]}?"
    return f"Choose from {', '.join(known)}." if known else "There are none."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def folded(text: str) -> str:
    """Put a count in place of a line, or a few lines, that come again and again."""
    lines, kept, start = text.rstrip("\n").split("\n"), [], 0
    while start < len(lines):
        size, times = _repeat_at(lines, start)
        kept += lines[start : start + size]
        if times > 1:
            what = "that line" if size == 1 else f"those {size} lines"
            kept.append(f"… {what} {times - 1:,} more times")
        start += size * times
    return "\n".join(kept)


def _repeat_at(lines: list[str], start: int) -> tuple[int, int]:
    """Return how many lines repeat from here, and how often. Twice is not worth folding."""
    for size in range(1, MAX_FOLDED + 1):
        block, times = lines[start : start + size], 1
        while lines[start + size * times : start + size * (times + 1)] == block:
            times += 1
        if times > 2:
            return size, times
    return 1, 1
