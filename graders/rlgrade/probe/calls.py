"""Importing and calling a submission's code, in whichever process this runs."""

import contextlib
import importlib
import importlib.abc
import importlib.machinery
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from rlgrade.spec.check import Answer, Args, Failure, part_of, short
from rlgrade.judge.judges import agree
from rlgrade.common.locations import PARTS
from rlgrade.spec.answers import Breach, plain, unchanged

RESERVED = {"numpy", "torch", "core", "rlgrade", *sys.stdlib_module_names}
SMALL_CASE = 450  # Bytes. A case this small is cheap enough to call three times.
MAX_FRAMES = 6
MAX_ERROR = 600  # Characters of an exception's text.


class Folder(importlib.abc.MetaPathFinder):
    """A submission's modules. They win over installed ones, except for the reserved names."""

    def __init__(self, path: str, files: dict[str, bytes]) -> None:
        self.path = os.path.join(path, "")
        self.files = files
        sys.meta_path.insert(0, self)
        sys.path.append(path)  # Last, for folders of helpers that have no __init__.py.

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if path is not None or name in RESERVED:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, [self.path[:-1]])
        if spec and spec.loader:
            return spec
        if name in PARTS:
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
            message = f"{part_of(name)}.py does not define {short(name)}."
            from difflib import get_close_matches

            near = get_close_matches(short(name), list(vars(module)), n=1, cutoff=0.8)
            raise Failure("absent", message, label="".join(near))
        return getattr(module, short(name)) if short(name) else module

    def ask(self, probe: Any, name: str, blob: bytes, changes: Args) -> Any:
        """Run one case. Return its answer, and the type of each item, for a stand-in to copy."""
        target = self.load(name)

        def run() -> Any:
            answer = observe(probe, target, blob, changes)
            return plain(answer), [type(item).__name__ for item in answer.values()][:2]

        return self.guard(run)

    def job(self, function: Callable[..., Any], names: Sequence[str], args: Sequence[Any]) -> Any:
        """Run a function of the grader's on some of the submission's names."""
        objects = [self.load(name) for name in names]
        return self.guard(lambda: plain(function(*objects, *args)))

    def guard(self, function: Callable[..., Any], *args: Any) -> Any:
        try:
            return function(*args)
        except BaseException as error:
            raise self.explain(error) from None

    def explain(self, error: BaseException) -> Failure:
        """Describe an exception by the student's own frames."""
        *_, (last, _) = traceback.walk_tb(error.__traceback__)
        owner = f"{type(last.f_locals['self']).__name__}." if "self" in last.f_locals else ""
        where = (owner + last.f_code.co_name).removesuffix(".__init__")
        traceback.clear_frames(error.__traceback__)  # Whatever filled the memory can go.
        frames = [
            (frame.f_code.co_filename, line, frame.f_code.co_name)
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        text = str(error)
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "", error.lineno or 0, "<module>"))
            text = f"{error.msg} ({error.filename}, line {error.lineno})"
        trace = own_frames(frames, self.path, self.files)
        if isinstance(error, Breach):
            return Failure("breach", text, trace=trace)
        text = text.replace(self.path, "")[:MAX_ERROR]
        described = type(error).__name__ + (f": {text}" if text else "")
        if isinstance(error, NotImplementedError):
            return Failure("not started", label=where, error=described, trace=trace)
        return Failure("raised", error=described, trace=trace)


def own_frames(frames: Iterable[tuple[str, int, str]], folder: str, files: dict[str, bytes]) -> str:
    """Write the last few of a stack's frames that lie in the submission, each once."""
    own = []
    for path, number, function in dict.fromkeys(frames):
        name = path.removeprefix(folder).replace(os.sep, "/")
        if name in files:
            line = b"".join(files[name].splitlines()[number - 1 : number])
            code = line.decode("utf-8-sig", "replace").strip()[:200]
            own.append(f"{name}, line {number}, in {function}\n    {code}")
    return "\n".join(own[-MAX_FRAMES:])


def call(probe: Any, target: Any, args: Args) -> Answer:
    """Call the probe, or else the name itself."""
    return probe(target, **args) if probe else {"": target(*args.values())}


def observe(probe: Any, target: Any, blob: bytes, changes: Args) -> Answer:
    """Run a case on fresh arguments, and see that they survive."""
    args = pickle.loads(blob)
    answer = call(probe, target, args | changes)
    for key, before in pickle.loads(blob).items():
        if not unchanged(before, args[key]):
            raise Breach(f"The call changed its argument `{key}`.")
    if not probe and not changes and len(blob) < SMALL_CASE:
        _call_again(target, list(args.values()), answer[""])
    return answer


def _call_again(target: Any, args: list[Any], answer: Any) -> None:
    """See that the answer follows the arguments' contents, and that it is the caller's to keep."""
    arrays = [arg for arg in args if isinstance(arg, np.ndarray) and arg.ndim]
    if not arrays:
        return

    def turn_over() -> None:
        for each in arrays:
            each[:] = each[::-1].copy()

    before, later = repr(plain(answer)), []
    turn_over()
    with contextlib.redirect_stdout(None), contextlib.suppress(Exception):
        later = [plain(target(*given)) for given in (args, pickle.loads(pickle.dumps(args)))]
    turn_over()
    if later and repr(later[0]) != repr(later[1]) and not agree(*later):
        raise Breach(
            "Called again after an array had been changed in place, it gave a stale answer."
        )
    if repr(plain(answer)) != before:
        raise Breach("A later call overwrote the answer that this one had returned.")
