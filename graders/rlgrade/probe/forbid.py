"""Noticing that a submission calls something that its question rules out.

Only a call from the submission's own files counts, so libraries may use what they like.
"""

import builtins
import contextlib
import inspect
import pkgutil
import sys
from collections.abc import Callable, Collection, Iterator
from types import FrameType
from typing import Any, NamedTuple

from rlgrade.spec.failure import Breach

CAUSE = "this question is about doing that work yourself, so write it out without that call."
ABSENT = object()


class Forbidden(NamedTuple):
    name: str  # As the author wrote it, such as "sorted" or "numpy.linalg.solve".
    owner: Any  # The module or the class that holds it.
    attribute: str
    value: Any


def resolve(name: str) -> list[Forbidden]:
    """Find what a name stands for: a function, a class, a method, or all that is in a module."""
    path = f"builtins.{name}" if hasattr(builtins, name.partition(".")[0]) else name
    value = pkgutil.resolve_name(path)
    if inspect.ismodule(value):
        public = getattr(value, "__all__", [each for each in vars(value) if each[0] != "_"])
        members = [Forbidden(f"{name}.{key}", value, key, getattr(value, key)) for key in public]
        return [each for each in members if callable(each.value) and not _is_error(each.value)]
    owner, _, attribute = path.rpartition(".")
    return [Forbidden(name, pkgutil.resolve_name(owner), attribute, value)]


def _is_error(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


class Spy:
    """Stands in for a function or a class, and reports who calls it."""

    def __init__(self, real: Any, report: Callable[[FrameType], None]) -> None:
        self._real, self._report = real, report

    def __call__(self, *args: Any, **options: Any) -> Any:
        self._report(sys._getframe(1))
        return self._real(*args, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    # Naming a class in `isinstance` or in an annotation is no call of it.
    def __instancecheck__(self, value: Any) -> bool:
        return isinstance(value, self._real)

    def __getitem__(self, item: Any) -> Any:
        return self._real[item]

    def __or__(self, other: Any) -> Any:
        return self._real | other

    __ror__ = __or__


@contextlib.contextmanager
def forbidding(
    names: Collection[str],
    target: Any,
    own_files: Collection[str],
    place: Callable[[str, int], str],
) -> Iterator[None]:
    """Raise Breach at the end if code in `own_files` made such a call, even inside a `try`.

    `own_files` are full paths, and `place` words a line of one.
    """
    forbidden = _existing(names)
    calls: list[str] = []

    def report(name: str, caller: FrameType | None) -> None:
        if caller and not calls and caller.f_code.co_filename in own_files:
            where = place(caller.f_code.co_filename, caller.f_lineno)
            calls.append(f"This question rules out `{name}`, but {where} calls it.")

    for each in forbidden:
        if each.value is target:
            raise Breach(f"This question rules out `{each.name}`, but this is the same.", CAUSE)
    methods = [each for each in forbidden if inspect.isclass(each.owner)]
    functions = [each for each in forbidden if inspect.ismodule(each.owner)]
    try:
        with _spying(functions, own_files, report), _profiling(methods, report):
            yield
    finally:
        if calls:
            raise Breach(calls[0], CAUSE)


def _existing(names: Collection[str]) -> list[Forbidden]:
    found = []
    for name in names:
        with contextlib.suppress(Exception):  # The student may not have written it yet.
            found += resolve(name)
    return found


@contextlib.contextmanager
def _spying(
    functions: list[Forbidden], own_files: Collection[str], report: Callable[..., None]
) -> Iterator[None]:
    """Put a Spy wherever the submission could look a function up."""
    namespaces = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
    own = [namespace for namespace in namespaces if namespace.get("__file__") in own_files]
    replaced = []
    for each in functions:
        spy = Spy(each.value, lambda caller, name=each.name: report(name, caller))  # type: ignore[misc]
        places = [(space, key) for space in own for key in space if space[key] is each.value]
        if each.owner is builtins:  # Python's own stay as they are, for the libraries.
            places += [(space, each.attribute) for space in own if each.attribute not in space]
        else:
            places.append((vars(each.owner), each.attribute))
        for namespace, key in places:
            replaced.append((namespace, key, namespace.get(key, ABSENT)))
            namespace[key] = spy
    try:
        yield
    finally:
        for namespace, key, before in reversed(replaced):
            if before is ABSENT:
                namespace.pop(key, None)
            else:
                namespace[key] = before


@contextlib.contextmanager
def _profiling(methods: list[Forbidden], report: Callable[..., None]) -> Iterator[None]:
    """Watch every call, since a method such as `list.sort` cannot be replaced."""

    def on_event(frame: FrameType, event: str, called: Any) -> None:
        for each in methods:
            if event == "c_call" and called.__name__ == each.attribute:
                if called.__self__ is each.owner or isinstance(called.__self__, each.owner):
                    report(each.name, frame)
            elif event == "call" and frame.f_code is getattr(each.value, "__code__", None):
                report(each.name, frame.f_back)

    before = sys.getprofile()
    sys.setprofile(on_event if methods else before)
    try:
        yield
    finally:
        sys.setprofile(before)
