"""A handout's worked figures, which come from the reference or are checked against it.

There are three ways to give one:

- `{{ figures.NAME }}` in a Markdown file of handout/ becomes what `NAME()` in checks/figures.py
  returns.
- A `>>>` example, in such a file or in a docstring of the reference, must print what it says.
- If checks/figures.py has `in_stubs()`, it yields pairs of a part and words that its stub must say.

All of this runs the author's code, and so it runs in a process of its own.
"""

import doctest
import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

from rlgrade.author import slips
from rlgrade.author.reference import reference_folder
from rlgrade.common.errors import AuthorError, CommandError
from rlgrade.common.interpreter import start_python
from rlgrade.common.text import suggestion
from rlgrade.result.values import in_short
from rlgrade.spec.answers import plain
from rlgrade.spec.assignment import Assignment
from rlgrade.spec.manifest import Manifest, read_manifest
from rlgrade.spec.mount import IMPORT_NAME, mount

FIGURES_FILE = "checks/figures.py"
# LaTeX has double braces too, but never around these words.
PLACEHOLDER = re.compile(r"\{\{\s*figures\.([^{}]*?)\s*\}\}")
CODE_FENCE = re.compile(r"(?m)^[ \t]*(```|~~~).*$")
PROMPT = ">>>"


def with_figures(assignment: Assignment, pages: dict[str, str]) -> dict[str, str]:
    """Fill in the figures of these pages. Raise AuthorError if any worked figure is stale."""
    with tempfile.TemporaryDirectory(prefix="rlgrade-") as folder:
        reply = Path(folder, "pages.json")
        stubs = assignment.outline.stubs | assignment.outline.full_stubs
        request = {"pages": pages, "stubs": stubs}
        process = start_python(
            __name__,
            *(assignment.manifest.folder, reply),
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        _, errors = process.communicate(json.dumps(request).encode())
        if process.returncode:
            message = errors.decode(errors="replace").strip()
            raise AuthorError(message or f"The figures ended with exit code {process.returncode}.")
        return json.loads(reply.read_text("utf-8"))


def main() -> None:
    """Be the process that `with_figures` starts."""
    folder, reply = map(Path, sys.argv[1:])
    request = json.load(sys.stdin)
    sys.stderr = sys.stdout  # Standard error is kept for our own message.
    sys.dont_write_bytecode = True
    manifest = read_manifest(folder)
    mount(str(manifest.folder), manifest.given_modules)
    reference_folder(manifest)
    os.chdir(manifest.reference)
    try:
        with slips.within_time("Working out the handout's figures"):
            pages = {name: _filled(name, text, manifest) for name, text in request["pages"].items()}
            stale = _stale_examples(pages, manifest) + _stale_stubs(request["stubs"], manifest)
    except CommandError as error:
        slips.exit_with(error.message)
    if stale:
        slips.exit_with("\n\n".join(["The reference does not bear out the handout.", *stale]))
    reply.write_text(json.dumps(pages), "utf-8")
    os._exit(0)  # Unloading a large library in good order is slow.


def _functions(manifest: Manifest) -> dict[str, Any]:
    """Find the functions that checks/figures.py defines, if there is such a file."""
    if not (manifest.folder / FIGURES_FILE).is_file():
        return {}
    with slips.reporting(f"{FIGURES_FILE} does not import", manifest):
        module = importlib.import_module(f"{IMPORT_NAME}.checks.figures")
    return {
        name: value
        for name, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    }


def _filled(page: str, text: str, manifest: Manifest) -> str:
    functions = _functions(manifest)

    def figure(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        if name not in functions:
            raise AuthorError(
                f"handout/{page} has {placeholder[0]}, but {FIGURES_FILE} has no function {name}."
                f" {suggestion(name, functions)}"
            )
        with slips.reporting(f"The figure {name} could not be worked out", manifest):
            value = plain(functions[name]())
        if value is None:
            raise AuthorError(f"{FIGURES_FILE}: {name} returns nothing.")
        return value if isinstance(value, str) else in_short(value)

    return PLACEHOLDER.sub(figure, text)


class _Examples(doctest.DocTestRunner):
    """Runs `>>>` examples, and keeps a few lines on each that fails."""

    def __init__(self, manifest: Manifest) -> None:
        super().__init__(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
        self.manifest = manifest
        self.stale: list[str] = []

    def report_failure(
        self, out: Any, test: doctest.DocTest, example: doctest.Example, got: str
    ) -> None:
        line = (test.lineno or 0) + example.lineno + 1
        self.stale.append(
            f"{test.filename}, line {line}: {PROMPT} {example.source.strip()}\n"
            f"  It says:             {example.want.strip() or '(nothing)'}\n"
            f"  The reference gives: {got.strip() or '(nothing)'}"
        )

    def report_unexpected_exception(
        self, out: Any, test: doctest.DocTest, example: doctest.Example, exc_info: Any
    ) -> None:
        self.report_failure(out, test, example, slips.describe(exc_info[1], self.manifest))


def _stale_examples(pages: dict[str, str], manifest: Manifest) -> list[str]:
    examples = _Examples(manifest)
    for page, text in pages.items():
        if PROMPT in text:
            # Without this, the line that closes a code block would be taken for output.
            unfenced, file = CODE_FENCE.sub("", text), f"handout/{page}"
            with slips.reporting(f"The examples of {file} cannot be read", manifest):
                test = doctest.DocTestParser().get_doctest(
                    unfenced, _names(manifest), page, file, 0
                )
            examples.run(test)
    for name in [*manifest.given_modules, *manifest.parts]:
        if PROMPT.encode() in (manifest.reference / f"{name}.py").read_bytes():
            file = f"reference/{name}.py"
            with slips.reporting(f"The examples of {file} cannot be read", manifest):
                tests = doctest.DocTestFinder().find(importlib.import_module(name))
            for test in tests:
                test.filename = file
                examples.run(test)
    return examples.stale


def _names(manifest: Manifest) -> dict[str, Any]:
    """Gather what a page's examples may use without an import: each file, and all that is in it."""
    modules: dict[str, ModuleType] = {
        name: importlib.import_module(name) for name in [*manifest.given_modules, *manifest.parts]
    }
    contents = {name: value for module in modules.values() for name, value in vars(module).items()}
    return modules | {name: value for name, value in contents.items() if not name.startswith("_")}


def _stale_stubs(stubs: dict[str, str], manifest: Manifest) -> list[str]:
    in_stubs = _functions(manifest).get("in_stubs", list)
    with slips.reporting(f"{FIGURES_FILE}: in_stubs must yield pairs (PART, TEXT)", manifest):
        return [
            f'A docstring of reference/{part}.py should say "{words}", by {FIGURES_FILE}.'
            for part, words in in_stubs()
            if " ".join(words.split()) not in " ".join(stubs[part].split())
        ]
