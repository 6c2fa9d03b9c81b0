"""Importing and calling a submission's code, in whichever process this runs."""

import contextlib
import importlib
import importlib.abc
import importlib.machinery
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from rlgrade.probe import returns
from rlgrade.probe.coverage import tracing
from rlgrade.probe.forbid import forbidding
from rlgrade.probe.missing import missing_name
from rlgrade.probe.observe import observe, run_probe
from rlgrade.probe.unchanged import ChangedArgument
from rlgrade.probe.variables import line_of, variables_of
from rlgrade.spec.answers import WrongForm, plain
from rlgrade.spec.check import Answer, Args, Probe, part_of, short
from rlgrade.spec.failure import Breach, Failure, Return
from rlgrade.submission import places
from rlgrade.submission.helpers import LENT

MAX_FRAMES = 6
MAX_ERROR = 600  # Characters of an exception's text.
Frame = tuple[str, int, str]  # A path, a line and a function.


class Folder(importlib.abc.MetaPathFinder):
    """A submission's modules. They win over installed ones, except for the `reserved` names."""

    def __init__(
        self,
        path: str,
        files: dict[str, bytes],
        parts: Collection[str] = (),
        reserved: Collection[str] = (),
    ) -> None:
        self.path = os.path.join(path, "")
        self.files, self.parts = files, parts
        self.reserved = {"numpy", "rlgrade", *sys.stdlib_module_names, *reserved}
        sys.meta_path.insert(0, self)
        sys.path.append(path)  # Last, for folders of helpers that have no __init__.py.

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if path is not None or name in self.reserved:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, [self.path[:-1]])
        if spec and spec.loader:
            return spec
        if name in self.parts:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return None

    def load(self, name: str) -> Any:
        """Import a part, or a name in it. Raise Failure if that fails."""
        try:
            module = importlib.import_module(part_of(name))
        except BaseException as error:
            failure = self.explain(error)
            failure.kind = "no import"
            raise failure from None
        if short(name) and not hasattr(module, short(name)):
            is_from_cells = places.is_from_cells(self.files, part_of(name))
            where = "The notebook" if is_from_cells else f"{part_of(name)}.py"
            message = f"{where} does not define {short(name)}."
            from difflib import get_close_matches

            near = get_close_matches(short(name), list(vars(module)), n=1, cutoff=0.8)
            cause = (
                f"the name is spelt `{near[0]}` there."
                if near
                else "the name is missing or misspelt."
            )
            raise Failure("absent", message, cause=cause)
        return getattr(module, short(name)) if short(name) else module

    def ask(self, probe: Probe, name: str, blob: bytes, changes: Args) -> Any:
        """Run one case. Return its answer, and the type of each item, for a stand-in to copy."""
        target = self.load(name)

        def run() -> Any:
            try:
                answer = self.observe(probe, target, blob, changes)
            except WrongForm as wrong:
                if wrong.source or isinstance(target, type):
                    raise
                named = WrongForm(wrong.wanted, wrong.answer, short(name))
                raise named.with_traceback(wrong.__traceback__) from None
            # A random function's results were made plain as they were drawn.
            return answer if probe.is_random else plain(answer), [
                type(item).__name__ for item in answer.values()
            ][:2]

        return self.guard(run)

    def ask_how_it_returns(self, probe: Probe, name: str, blob: bytes) -> Any:
        """Run a failed case again. Return its answer, if any, and the Return behind it."""
        target = self.load(name)

        def run() -> tuple[Answer | None, Return | None]:
            try:
                with returns.watching(self._own_path) as exits:
                    answer = plain(run_probe(probe, target, pickle.loads(blob)))
                found = returns.behind_answer(exits)
            except Exception as error:
                answer, found = None, returns.behind_error(exits, error)
            return answer, found and returns.described(found, self.files)

        return self.guard(run)

    def ask_which_lines_run(self, probe: Probe, name: str, blob: bytes) -> Any:
        """Run a failed case again. Return its answer, and the student's lines that ran."""
        target = self.load(name)

        def run() -> tuple[Answer, list[tuple[str, int]]]:
            with tracing(self._own_path) as lines:
                answer = plain(run_probe(probe, target, pickle.loads(blob)))
            return answer, sorted(lines)

        return self.guard(run)

    def observe(self, probe: Probe, target: Any, blob: bytes, changes: Args) -> Answer:
        if not probe.forbid:
            return observe(probe, target, blob, changes)
        own = [name for name in self.files if not name.startswith(LENT)]
        paths = {os.path.normpath(self.path + name) for name in own}
        with forbidding(probe.forbid, target, paths, self._place):
            return observe(probe, target, blob, changes)

    def _own_path(self, full_path: str) -> str | None:
        """Return a file's path in the submission, if it is there."""
        path = full_path.removeprefix(self.path).replace(os.sep, "/")
        return path if path in self.files else None

    def _place(self, full_path: str, number: int) -> str:
        name = full_path.removeprefix(self.path).replace(os.sep, "/")
        return places.place(self.files, name, number)

    def job(self, function: Callable[..., Any], names: Sequence[str], args: Sequence[Any]) -> Any:
        """Run a function of the grader's on some of the submission's names."""
        objects = [self.load(name) for name in names]
        return self.guard(lambda: plain(function(*objects, *args)))

    def call(self, function: Callable[..., Any], *args: Any) -> Any:
        """Run a function of the grader's on this whole folder."""
        return self.guard(function, self, *args)

    def guard(self, function: Callable[..., Any], *args: Any) -> Any:
        try:
            return function(*args)
        except BaseException as error:
            raise self.explain(error) from None

    def explain(self, error: BaseException) -> Failure:
        """Describe an exception by the student's own frames."""
        failure = Failure("raised")
        if not isinstance(error, MemoryError | Breach | SyntaxError):
            # Whatever state the code has left its objects in, the exception must be reported.
            with contextlib.suppress(Exception):
                self._read_frames(error, failure)
        traceback.clear_frames(error.__traceback__)  # Whatever filled the memory can go.
        frames = [
            (frame.f_code.co_filename, line, frame.f_code.co_name)
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        text = str(error)
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "", error.lineno or 0, "<module>"))
            text = f"{error.msg} ({self._place(error.filename or '', error.lineno or 0)})"
        failure.trace = own_frames(frames, self.path, self.files)
        failure.last_line = last_own_line(frames, self.path, self.files)
        if isinstance(error, Breach):
            failure.kind, failure.message, failure.cause = "breach", text, error.cause
            failure.is_wrong_form = isinstance(error, WrongForm)
            failure.changed = error.argument if isinstance(error, ChangedArgument) else ""
            return failure
        text = text.replace(self.path, "")[:MAX_ERROR]
        failure.error = type(error).__name__ + (f": {text}" if text else "")
        failure.exception = (
            "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        )
        return failure

    def _read_frames(self, error: BaseException, failure: Failure) -> None:
        """Fill in what only the live frames can tell."""
        step, own = error.__traceback__, None
        while step:
            if path := self._own_path(step.tb_frame.f_code.co_filename):
                own = step, self.files[path]
            innermost, step = step.tb_frame, step.tb_next
        if own:
            line = line_of(*own)
            failure.statement, failure.expression = line.statement, line.expression
            failure.variables = variables_of(line, *own)
        missing = missing_name(error, innermost, failure.statement, self._own_path)
        failure.missing, failure.owner, failure.suggestion = missing


def own_frames(frames: Iterable[Frame], folder: str, files: dict[str, bytes]) -> str:
    """Write the last few of a stack's frames that lie in the submission, each once."""
    own = []
    for name, number, function in dict.fromkeys(_within(frames, folder, files)):
        code = places.code_at(files, name, number)
        own.append(f"{places.place(files, name, number)}, in {function}\n    {code}")
    return "\n".join(own[-MAX_FRAMES:])


def last_own_line(
    frames: Iterable[Frame], folder: str, files: dict[str, bytes]
) -> tuple[str, int] | None:
    """Return the file and the line of a stack's innermost frame in the submission."""
    own = _within(frames, folder, files)
    return own[-1][:2] if own else None


def _within(frames: Iterable[Frame], folder: str, files: dict[str, bytes]) -> list[Frame]:
    """Keep the frames that lie in the submission, with their paths in it."""
    return [
        (name, number, function)
        for path, number, function in frames
        if (name := path.removeprefix(folder).replace(os.sep, "/")) in files
    ]
