"""Wording messages, and making other people's text safe to show."""

import re
from collections.abc import Iterable

# Control characters but tab and newline, the marks that reorder text, and lone surrogates.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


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
