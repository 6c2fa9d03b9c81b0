"""Searching a handout for what students must not get.

This guards against accidents, such as a stray copy. It finds code whatever its spacing and
comments, but not code that was reworded or compressed.
"""

import ast
import importlib.util
import re
from collections.abc import Iterator
from typing import NamedTuple

from rlgrade.author.catalogue import load_mistakes
from rlgrade.author.outline import cut_part
from rlgrade.build.contents import IN_BUNDLE
from rlgrade.build.files import Files, read_tree
from rlgrade.key.key import Key, Section
from rlgrade.result.selection import given_parts
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.settings import Settings

# Lengths are in characters, spaces aside.
# Two people may well write the same shorter run of lines by chance.
TELLING_RUN = 60
# One line that is all of a solution or an edit tells sooner, unless as plain as `return xs[0]`.
TELLING_LINE = 30
# Nobody repeats this much by chance, not even the author of a probe that is much like a check.
LONG_RUN = 160


class Secret(NamedTuple):
    what: str
    lines: list[str]
    telling: int = TELLING_RUN  # The length of a run of its lines that gives it away.


def find_leaks(
    handout: Files, assignment: Assignment, settings: Settings, key: Key, seed: str
) -> list[str]:
    """Say what a handout holds of the seed, the hidden cases, and code that gives answers away."""
    leaks = [f"{name} holds the secret seed." for name in handout if seed.encode() in handout[name]]
    leaks += _hidden_cases(handout, settings, key)
    leaks += _code(handout, assignment, settings)
    return list(dict.fromkeys(leaks))


def _hidden_cases(handout: Files, settings: Settings, key: Key) -> Iterator[str]:
    def blobs(part: str, section: Section) -> set[bytes]:
        return {case.blob for cases in key.section(part, section).values() for case in cases}

    # A case with no numbers to redraw is the same in both sections.
    public = {blob for part in settings.points for blob in blobs(part, "visible")}
    for part in settings.points:
        secret = blobs(part, "hidden") - public
        for name, content in handout.items():
            if any(blob in content for blob in secret):
                yield f"{name} holds a hidden case of {part}."


def _code(handout: Files, assignment: Assignment, settings: Settings) -> Iterator[str]:
    """Search for each secret. A short run is no secret if students are meant to see it anyway."""
    given = assignment.given_files | given_parts(assignment, settings)
    exempt = {*given, *(f"{IN_BUNDLE}/reference/{name}" for name in given)}
    texts = {name: _squeezed(content) for name, content in handout.items() if name not in exempt}
    engine = [text for name, text in texts.items() if _is_the_engine_s(name)]
    stubs = [stub.encode() for stub in assignment.outline.stubs.values()]
    meant_to_be_seen = b"\0".join([*engine, *map(_squeezed, [*stubs, *given.values()])])
    for secret in _secrets(assignment, given):
        for start, run in _runs(secret.lines, secret.telling):
            holders = [name for name, text in texts.items() if run in text]
            if holders and run not in meant_to_be_seen:
                yield from (f"{name} holds {secret.what}, starting `{start}`." for name in holders)
        for start, run in _runs(secret.lines, LONG_RUN):
            if len(run) >= LONG_RUN and run in meant_to_be_seen:
                holders = [name for name, text in texts.items() if run in text]
                yield from (f"{name} holds {secret.what}, starting `{start}`." for name in holders)


def _is_the_engine_s(name: str) -> bool:
    return name.startswith("rlgrade/") and not name.startswith(f"{IN_BUNDLE}/")


def _secrets(assignment: Assignment, given: Files) -> Iterator[Secret]:
    manifest = assignment.manifest
    for name, source in assignment.reference_files.items():
        part = name.removesuffix(".py")
        if part not in assignment.parts:  # A helper of the solutions.
            blocks = list(_bodies(source))
        else:
            blocks = cut_part(manifest, part, assignment.outline.checks).blocks
        if name not in given:
            yield from (Secret(f"solution code from {name}", block) for block in blocks)
    for part in assignment.parts:
        for mistake in load_mistakes(manifest, part):
            for _, new in mistake.edits:
                yield Secret(f"catalogue code from {mistake.id}", new.splitlines())
    for name, source in read_tree(manifest.folder / "checks").items():
        if name.endswith(".py"):
            for body in _bodies(source):
                whole = len(_squeezed("\n".join(body).encode()))
                telling = min(max(whole, TELLING_RUN), LONG_RUN)
                yield Secret(f"code from checks/{name}", body, telling)
    if base := manifest.shared_base:
        for body in _bodies(base.mender.read_bytes()):
            yield Secret(f"code from {base.mender.name}", body, LONG_RUN)


def _bodies(source: bytes) -> Iterator[list[str]]:
    """Give the lines of each lambda, and those of each function that follow its docstring."""
    try:
        text = importlib.util.decode_source(source)
        tree = ast.parse(text)
    except (SyntaxError, UnicodeError):  # A draft that nothing imports.
        return
    lines = text.split("\n")
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            yield (ast.get_source_segment(text, node.body) or "").split("\n")
        elif isinstance(node, ast.FunctionDef):
            body = node.body if ast.get_docstring(node) is None else node.body[1:]
            if body:
                yield lines[body[0].lineno - 1 : node.end_lineno]


def _runs(lines: list[str], telling: int) -> Iterator[tuple[str, bytes]]:
    """Give each shortest run of lines that is long enough to tell: its first line, and its text."""
    code = [(line.strip(), text) for line in lines if (text := _squeezed(line.encode()))]
    for first, (start, _) in enumerate(code):
        run = b""
        for _, text in code[first:]:
            run += text
            if len(run) >= telling:
                break
        if len(run) >= (telling if len(code) > 1 else TELLING_LINE):
            yield start, run


def _squeezed(text: bytes) -> bytes:
    """Drop spacing, and comments that follow code. Code that was commented out stays."""
    return re.sub(rb"[\s#]+", b"", re.sub(rb"(?<=\S)  # .*", b"", text))
