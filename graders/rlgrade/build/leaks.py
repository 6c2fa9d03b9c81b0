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
from rlgrade.author.skipping import cut_for_course
from rlgrade.build.contents import IN_BUNDLE
from rlgrade.build.files import Files, read_tree, under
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
    telling: int  # The length of a run of its lines that gives it away.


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
            if run not in meant_to_be_seen:
                yield from _holders(texts, run, secret, start)
        for start, run in _runs(secret.lines, LONG_RUN):
            yield from _holders(texts, run, secret, start)


def _holders(texts: Files, run: bytes, secret: Secret, start: str) -> list[str]:
    return [
        f"{name} holds {secret.what}, starting `{start}`." for name in texts if run in texts[name]
    ]


def _is_the_engine_s(name: str) -> bool:
    return name.startswith("rlgrade/") and not name.startswith(f"{IN_BUNDLE}/")


def _secrets(assignment: Assignment, given: Files) -> Iterator[Secret]:
    manifest, outline = assignment.manifest, assignment.outline
    for name, source in assignment.reference_files.items():
        if name not in given:
            part = name.removesuffix(".py")
            if part in assignment.parts:
                blocks = cut_for_course(assignment, part, outline.skipped, outline.solved).blocks
            else:  # A file of helpers.
                blocks = list(_bodies(source))
            yield from (_an_answer(f"solution code from {name}", block) for block in blocks)
            # However short each solution is, all of the file is no accident.
            yield Secret(f"a copy of {name}", [importlib.util.decode_source(source)], telling=1)
    for part in assignment.parts:
        for mistake in load_mistakes(manifest, part):
            if set(mistake.names).isdisjoint(outline.solved):  # An edit may quote its solution.
                for _, new in mistake.edits:
                    yield _an_answer(f"catalogue code from {mistake.id}", new.splitlines())
    staff_code = under("checks", read_tree(manifest.folder / "checks"))
    if base := manifest.shared_base:
        staff_code[base.mender.name] = base.mender.read_bytes()
    for name, source in staff_code.items():
        for body in _bodies(source) if name.endswith(".py") else []:
            # It takes all of a short function to tell, or a long run of a long one.
            whole = sum(len(_squeezed(line.encode())) for line in body)
            yield Secret(f"code from {name}", body, min(max(whole, TELLING_RUN), LONG_RUN))


def _an_answer(what: str, lines: list[str]) -> Secret:
    is_one_line = sum(bool(line.strip()) for line in lines) == 1
    return Secret(what, lines, TELLING_LINE if is_one_line else TELLING_RUN)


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


def _runs(lines: list[str], length: int) -> Iterator[tuple[str, bytes]]:
    """Give each shortest run of lines that has this length: its first line, and its text."""
    code = [(line.strip(), text) for line in lines if (text := _squeezed(line.encode()))]
    for first, (start, _) in enumerate(code):
        run = b""
        for _, text in code[first:]:
            run += text
            if len(run) >= length:
                yield start.partition("\n")[0], run
                break


def _squeezed(text: bytes) -> bytes:
    """Drop spacing, and comments that follow code. Code that was commented out stays."""
    return re.sub(rb"[\s#]+", b"", re.sub(rb"(?<=\S)  # .*", b"", text))
