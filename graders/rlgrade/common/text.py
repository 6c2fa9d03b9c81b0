"""Other people's text, made safe to show."""

import re

# Control characters but tab and newline, the marks that reorder text, and lone surrogates.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def quoted(text: str) -> str:
    """Set a student's text off, so that no line of it can pass for the grader's."""
    return "\n".join(f"  | {line}" for line in printable(text).rstrip("\n").split("\n"))


def listing(words: list[str] | tuple[str, ...]) -> str:
    """Join words as prose does: a, b and c."""
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
