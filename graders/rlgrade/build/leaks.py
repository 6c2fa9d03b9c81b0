"""Searching a handout for what students must not get.

This guards against accidents, such as a stray copy or a lost marker. It finds code whatever its
spacing and comments, but not code that was reworded or compressed.
"""

import ast
import re
from collections.abc import Iterator

from rlgrade.key.key import Key, Section
from rlgrade.common.locations import PARTS
from rlgrade.result.selection import given_files, reference_files
from rlgrade.spec.settings import Settings
from rlgrade.author.catalogue import load_mistakes
from rlgrade.build.contents import Files
from rlgrade.build.template import BEGIN, split

# In characters, spaces aside. Two people may well write the same shorter run of lines by chance.
TELLING_RUN = 60
# One line that is all of a solution or an edit tells sooner, unless as plain as `return q[state]`.
TELLING_LINE = 30


def find_leaks(handout: Files, settings: Settings, key: Key, seed: str) -> list[str]:
    """Say what the handout holds of solutions, the catalogue, the seed and the hidden cases."""
    seeded = [
        f"{name} holds the secret seed." for name in handout if seed.encode() in handout[name]
    ]
    leaks = [*seeded, *_hidden_cases(handout, settings, key), *_uncut(handout, settings)]
    return list(dict.fromkeys([*leaks, *_code(handout, settings)]))


def _hidden_cases(handout: Files, settings: Settings, key: Key) -> Iterator[str]:
    def blobs(part: str, section: Section) -> set[bytes]:
        return {case.blob for cases in key.section(part, section).values() for case in cases}

    # A case with no numbers to redraw is the same in both sections.
    public = {blob for part in settings.points for blob in blobs(part, "visible")}
    for part in settings.points:
        secret = blobs(part, "hidden") - public
        if not secret:
            yield f"The visible key of {part} holds all of its hidden cases."
        for name, content in handout.items():
            if any(blob in content for blob in secret):
                yield f"{name} holds a hidden case of {part}."


def _uncut(handout: Files, settings: Settings) -> Iterator[str]:
    """Find code that stands outside the markers, and so would pass for the template."""
    for name in (f"{part}.py" for part in settings.points):
        for node in ast.walk(ast.parse(handout[name])):
            if isinstance(node, ast.FunctionDef):
                body = node.body[bool(ast.get_docstring(node)) :]
                if list(map(ast.unparse, body)) != ["raise NotImplementedError"]:
                    yield f"{name} holds solution code: {node.name} has code outside {BEGIN}."


def _code(handout: Files, settings: Settings) -> Iterator[str]:
    given = given_files(settings)
    exempt = {path for name in given for path in (name, f"rlgrade/reference/{name}")}
    texts = {name: _squeezed(content) for name, content in handout.items() if name not in exempt}
    sources = {name: source.decode("utf-8-sig") for name, source in reference_files().items()}
    secrets = [
        (f"solution code from {name}", block)
        for name, source in sources.items()
        if name not in given
        for block in split(source, name)[1]
    ]
    secrets += [
        (f"catalogue code from {mistake.id}", new.splitlines())
        for part in PARTS
        for mistake in load_mistakes(part)
        for _, new in mistake.edits
    ]
    for what, lines in secrets:
        for start, run in _runs(lines):
            for name, text in texts.items():
                if run in text:
                    yield f"{name} holds {what}, starting `{start}`."


def _runs(lines: list[str]) -> Iterator[tuple[str, bytes]]:
    """Give each shortest run of lines that is long enough to tell: its first line, and its text."""
    code = [(line.strip(), text) for line in lines if (text := _squeezed(line.encode()))]
    for first, (start, _) in enumerate(code):
        run = b""
        for _, text in code[first:]:
            run += text
            if len(run) >= TELLING_RUN:
                break
        if len(run) >= (TELLING_RUN if len(code) > 1 else TELLING_LINE):
            yield start, run


def _squeezed(text: bytes) -> bytes:
    """Drop spacing, and comments that follow code. Code that was commented out stays."""
    return re.sub(rb"[\s#]+", b"", re.sub(rb"(?<=\S)  # .*", b"", text))
